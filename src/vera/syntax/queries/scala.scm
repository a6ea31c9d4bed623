; Definitions
(class_definition name: (_) @name body: (_)? @body) @definition.class
(object_definition name: (_) @name body: (_)? @body) @definition.class
(trait_definition name: (_) @name body: (_)? @body) @definition.trait
(enum_definition name: (_) @name body: (_)? @body) @definition.enum
(package_object name: (_) @name @entry) @definition.module
(function_definition name: (_) @name body: (_) @body) @definition.function
(function_declaration name: (_) @name) @definition.function
(type_definition name: (_) @name) @definition.type_alias
(given_definition name: (_) @name @entry) @definition.constant
(simple_enum_case name: (_) @name) @definition.constant
(full_enum_case name: (_) @name) @definition.class
(template_body [
  (val_definition pattern: (identifier) @name) @definition.constant
  (var_definition pattern: (identifier) @name) @definition.variable])
(compilation_unit (val_definition pattern: (identifier) @name) @definition.constant)
(val_declaration name: (identifier) @name) @definition.constant

(function_definition name: (identifier) @entry (#any-of? @entry "main" "apply" "unapply" "unapplySeq" "this" "run"))
(function_definition (modifiers ["override" "implicit"]) name: (_) @override)
(val_definition (modifiers ["override" "implicit"]) pattern: (identifier) @override)

; Text
[(comment) (block_comment)] @comment
[(string) (interpolated_string) (character_literal)] @string
(interpolation) @code
(package_identifier) @ignore @package
(arguments (assignment_expression left: (identifier) @ignore))

; Calls
(call_expression function: [(identifier) @call (field_expression field: (identifier) @call)])
(generic_function function: [(identifier) @call (field_expression field: (identifier) @call)])
(infix_expression operator: (identifier) @call)
(instance_expression [(type_identifier) @call (generic_type type: (type_identifier) @call) (stable_type_identifier (type_identifier) @call)])
(annotation name: (_) @call) @decorator

; Imports and fields
((import_declaration) @_text (#set! scan "\\bimport\\s+(?:(?P<import_all>[\\w.]+)\\.[_*]|(?P<module>[\\w.]+)\\.(?P<import>\\w+))\\Z"))
(import_declaration [
  (as_renamed_identifier name: (identifier) @import alias: (identifier) @alias)
  (namespace_selectors [(identifier) @import (_ name: (identifier) @import alias: (identifier) @alias)])]
  (#set! scan "\\bimport\\s+(?P<module>[\\w.]+)\\.")) @_text
(class_parameter name: (identifier) @field)

; Supertypes
(extends_clause [(type_identifier) (generic_type) (stable_type_identifier)] @supertype)
(instance_expression [(type_identifier) (generic_type)] @supertype @name (template_body))
(given_definition return_type: [(type_identifier) (generic_type)] @supertype @name (with_template_body))
