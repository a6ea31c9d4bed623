; Definitions. A function's body is the sibling of its signature.
(class_definition name: (identifier) @name body: (_) @body) @definition.class
(mixin_declaration (identifier) @name) @definition.trait
(enum_declaration name: (identifier) @name) @definition.enum
(extension_type_declaration name: (identifier) @name) @definition.class
(extension_declaration class: (type_identifier) @name) @scope
(type_alias "typedef" . (type_identifier) @name . (type_parameters)? . "=") @definition.type_alias
(type_alias (type_identifier) @name . (formal_parameter_list)) @definition.type_alias
((method_signature [
  (function_signature name: (identifier) @name)
  (getter_signature name: (identifier) @name)
  (setter_signature name: (identifier) @name)
  (constructor_signature (identifier) @name @entry . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))
  (operator_signature (binary_operator) @name @entry)]) @definition.method . (function_body) @body @end)
([(function_signature name: (identifier) @name) (getter_signature name: (identifier) @name) (setter_signature name: (identifier) @name)]
  @definition.function . (function_body) @body @end)
(declaration [
  (function_signature name: (identifier) @name)
  (getter_signature name: (identifier) @name)
  (constructor_signature (identifier) @name @entry . (formal_parameter_list))
  (constant_constructor_signature (identifier) @name @entry . (formal_parameter_list))
  (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))]) @definition.method
(static_final_declaration . (identifier) @name) @definition.constant
(program (initialized_identifier_list (_ . (identifier) @name) @definition.variable))

((function_signature name: (identifier) @entry) (#eq? @entry "main"))
((annotation) @_annotation . (method_signature (_ name: (identifier) @override)) (#eq? @_annotation "@override"))
(annotation) @modifier

[(comment) (documentation_comment)] @comment
(string_literal) @string
(template_substitution) @code
(label) @ignore
(enum_constant name: (identifier) @ignore)
(initialized_identifier . (identifier) @ignore)

; A call is a name followed by a sibling that holds its arguments.
((identifier) @call . (selector (argument_part)))
((selector (_ (identifier) @call)) . (selector (argument_part)))
(cascade_section (_ (identifier) @call) . (argument_part))
(new_expression (type_identifier) @call)
(const_object_expression (type_identifier) @call)
; `open<int>(path)` is parsed as two comparisons.
(relational_expression (relational_expression . (identifier) @call . (relational_operator)) (parenthesized_expression))

(import_specification (configurable_uri) @import.module (identifier) @alias)
(import_specification (configurable_uri) @import.all .)

(declaration (initialized_identifier_list (_ . (identifier) @field)))

(superclass (type_identifier) @supertype)
(mixins (type_identifier) @supertype)
; A lower-case name is an import's prefix.
((interfaces (type_identifier) @supertype) (#not-match? @supertype "^[a-z]"))
