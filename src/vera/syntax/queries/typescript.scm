(abstract_class_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(type_alias_declaration name: (_) @name) @definition.type_alias
(internal_module name: (_) @name body: (_) @body) @definition.module
(module name: (_) @name @entry body: (_) @body) @definition.module
(function_signature name: (_) @name) @definition.function
(method_signature name: (_) @name) @definition.method
(abstract_method_signature name: (_) @name) @definition.method
(interface_body (property_signature name: (_) @name type: (type_annotation (function_type))) @definition.method)
(public_field_definition name: (_) @name
  value: (_ body: (_) @body)) @definition.method
(enum_body [name: (_) @name @entry @definition.constant (enum_assignment name: (_) @name @entry) @definition.constant])
(ambient_declaration [
  (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant)
  (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable)])
(method_definition (override_modifier) name: (_) @override)

(template_literal_type) @string
(template_type) @code
(call_expression function: (non_null_expression [(identifier) @call (_ property: (_) @call)]))
(import_require_clause (identifier) @alias source: (_) @import.module)

(export_statement "=" . (identifier) @import (#set! alias "default"))

[(function_type) (constructor_type) (method_signature) (function_signature) (call_signature) (construct_signature)
  (abstract_method_signature) (type_alias_declaration) (interface_declaration) (class_declaration) (abstract_class_declaration)] @locals
(required_parameter pattern: (identifier) @local type: (_ (_) @type)?)
(optional_parameter pattern: (identifier) @local type: (_ (_) @type)?)
(formal_parameters (_ [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_ (_) @type)?))
(variable_declarator name: (identifier) @local [type: (_ (_) @type) value: (as_expression (_) (_) @type)])
(type_parameter name: (_) @local)
(public_field_definition name: (_) @field type: (_ (_) @type)?)
(public_field_definition name: (_) @field !type value: (_ constructor: [(identifier) (member_expression)] @type))
(property_signature name: (_) @field type: (_ (_) @type)?)

(extends_clause value: [(identifier) @supertype (member_expression) @supertype
  (call_expression arguments: (_ [(identifier) (member_expression)] @supertype))])
(implements_clause [(type_identifier) @supertype (nested_type_identifier) @supertype (generic_type name: (_) @supertype)])
(extends_type_clause type: [(type_identifier) @supertype (nested_type_identifier) @supertype (generic_type name: (_) @supertype)])

;; only if useState<
(variable_declarator name: (array_pattern . (identifier) @local) value: (_ function: (_) @_hook type_arguments: (_ (_) @type))
  (#match? @_hook "\\buseState$"))
