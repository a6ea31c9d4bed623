; Definitions
(class_declaration name: (identifier) @name body: (_) @body) @definition.class
(record_declaration name: (identifier) @name body: (_) @body) @definition.class
(interface_declaration name: (identifier) @name body: (_) @body) @definition.interface
(annotation_type_declaration name: (identifier) @name body: (_) @body) @definition.interface
(enum_declaration name: (identifier) @name body: (_) @body) @definition.enum
(method_declaration name: (identifier) @name body: (block)? @body) @definition.method
(annotation_type_element_declaration name: (identifier) @name @entry) @definition.method
(constructor_declaration name: (identifier) @name @entry body: (_) @body) @definition.method
(compact_constructor_declaration name: (identifier) @name @entry body: (_) @body) @definition.method
(enum_constant name: (identifier) @name) @definition.constant
(constant_declaration declarator: (variable_declarator name: (identifier) @name)) @definition.constant
(field_declaration (modifiers) @_modifiers declarator: (variable_declarator name: (identifier) @name)
  (#match? @_modifiers "\\bstatic\\b") (#match? @_modifiers "\\bfinal\\b")
  (#not-eq? @name "serialVersionUID")) @definition.constant
(module_declaration name: (_) @name @entry) @definition.module

(method_declaration name: (identifier) @entry
  (#match? @entry "^(main|premain|(read|write)Object|readResolve|writeReplace|toString|equals|hashCode)$"))
(method_declaration (modifiers (marker_annotation name: (identifier) @_mark)) name: (identifier) @override
  (#eq? @_mark "Override"))
(method_declaration (modifiers (marker_annotation name: (identifier) @_mark)) name: (identifier) @test
  (#match? @_mark "Test$"))

; Text
[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(string_interpolation) @code
(package_declaration [(identifier) (scoped_identifier)] @package) @ignore
(element_value_pair key: (identifier) @ignore)
(labeled_statement . (identifier) @ignore)
(break_statement (identifier) @ignore)
(continue_statement (identifier) @ignore)

; Calls
(method_invocation name: (identifier) @call)
(object_creation_expression type: [
  (type_identifier) @call
  (scoped_type_identifier (type_identifier) @call .)
  (generic_type . [(type_identifier) @call (scoped_type_identifier (type_identifier) @call .)])])
(marker_annotation name: [(identifier) @call (scoped_identifier name: (identifier) @call)]) @decorator
(annotation name: [(identifier) @call (scoped_identifier name: (identifier) @call)]) @decorator
(marker_annotation name: (identifier) @_name (#any-of? @_name "Deprecated" "SafeVarargs" "FunctionalInterface" "Nullable" "NonNull" "Nonnull" "NotNull")) @modifier
(annotation name: (identifier) @_name (#any-of? @_name "Deprecated" "SuppressWarnings")) @modifier

; Imports and fields
(import_declaration (scoped_identifier scope: (_) @module name: (identifier) @import) .)
(import_declaration (_) @import.all . (asterisk))
(field_declaration declarator: (variable_declarator name: (identifier) @field))
(record_declaration parameters: (formal_parameters (formal_parameter name: (identifier) @field)))

; Supertypes
(superclass (_) @supertype)
(super_interfaces (type_list (_) @supertype))
(extends_interfaces (type_list (_) @supertype))
(object_creation_expression type: (_) @supertype @name (class_body))
