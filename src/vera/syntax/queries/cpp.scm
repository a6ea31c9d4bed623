; What C++ adds to c.scm. An inner `(_ name: ...)` stands for a qualified name or a template.

; A macro with a body, such as `TEST(Suite, Name) { ... }`, declares a function named by its second or only argument.
((function_definition !type declarator: (_) @_text body: (_) @body) @definition.function
  (#match? @_text "^(?:TEST|[A-Z]+_[A-Z0-9_]+)\\(")
  (#set! scan "\\((?:\\s*\\w+,)?\\s*(?P<name>(?P<test>\\w+))\\s*[,)]"))
(declaration_list
  (expression_statement (_ arguments: (_ . (string_literal) @name @test))) @definition.function . (compound_statement) @end)

; Definitions
(function_definition declarator: [
  (_ declarator: [
    (field_identifier) @name (operator_name) @name @entry (destructor_name) @name @entry
    (_ !scope name: [(identifier) (field_identifier)] @name)])
  (_ (function_declarator declarator: [(identifier) @name (field_identifier) @name (operator_name) @name @entry]))
  (_ (_ (function_declarator declarator: (field_identifier) @name)))]) @definition.function
((function_definition declarator: [
  (_ declarator: (qualified_identifier) @_text)
  (_ (function_declarator declarator: (qualified_identifier) @_text))
  (_ (_ (function_declarator declarator: (qualified_identifier) @_text)))]) @definition.function
  (#set! scan "(?s)(?P<owner>.+)::\\s*(?P<name>(?P<entry>~\\w+|operator\\b.+)|\\w+)(?:<.*>)?$"))
((function_definition declarator: [(operator_cast) @_text (_ scope: (_) @owner name: (operator_cast) @_text)]) @definition.function
  (#set! scan "(?P<name>(?P<entry>operator[^(]+))"))
; A constructor
((function_definition !type declarator: (_ declarator: [(identifier) @name @entry (_ name: (identifier) @entry)])) @definition.function
  (#not-match? @entry "^(?:TEST|[A-Z]+_[A-Z0-9_]+)$"))
; A pure virtual method
(field_declaration_list (_
  declarator: [(_ declarator: (field_identifier) @name parameters: (_)) (_ (_ declarator: (field_identifier) @name parameters: (_)))]
  default_value: (number_literal)) @definition.method)
(class_specifier name: [
  (type_identifier) @name (_ name: (type_identifier) @name arguments: (_))
  (_ scope: (_) @owner name: [(type_identifier) @name (_ name: (type_identifier) @name)])]
  body: (_) @body) @definition.class
(struct_specifier name: [
  (_ name: (type_identifier) @name arguments: (_))
  (_ scope: (_) @owner name: [(type_identifier) @name (_ name: (type_identifier) @name)])]
  body: (_) @body) @definition.struct
(alias_declaration name: (type_identifier) @name) @definition.type_alias
(concept_definition name: (identifier) @name) @definition.interface
(namespace_definition name: [
  (namespace_identifier) @name
  (_ (namespace_identifier) @owner [(namespace_identifier) @name (_ (namespace_identifier) @owner (namespace_identifier) @name)])]) @definition.module
(declaration_list (_ declarator: (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)] value: (_))) @definition.variable)
(field_declaration_list (_ (storage_class_specifier) declarator: (field_identifier) @name default_value: (_)) @definition.constant)

(function_declarator declarator: [(field_identifier) (destructor_name)] @ignore)
(function_declarator declarator: (field_identifier) @override (virtual_specifier))
(raw_string_literal) @string
["template" (template_parameter_list)] @modifier

; Calls
(call_expression function: [
  (_ field: [(_ name: (field_identifier) @call) (_ (_ name: (field_identifier) @call))])
  (_ name: [(identifier) @call (_ name: [(identifier) @call (_ name: [(identifier) @call (_ name: (identifier) @call)])])])])
(new_expression type: [(type_identifier) @call (_ name: [(type_identifier) @call (_ name: (type_identifier) @call)])])
(declaration type: [(type_identifier) @call (_ name: (type_identifier) @call)] declarator: (_ value: (argument_list)))
(using_declaration (_ scope: (_) @module name: (identifier) @import))

; Variables
(field_declaration_list (_ declarator: (reference_declarator (field_identifier) @field)))

(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @supertype)

(using_declaration "namespace" . (_) @import.all)
(namespace_alias_definition name: (_) @alias (_) @import.module .)
