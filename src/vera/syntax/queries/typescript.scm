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

(formal_parameters (_ [(accessibility_modifier) "readonly"] pattern: (identifier) @field))
(public_field_definition name: (_) @field type: (_)? @body)
(property_signature name: (_) @field type: (_)? @body)

(extends_clause value: [(identifier) @supertype (member_expression) @supertype
  (call_expression arguments: (_ [(identifier) (member_expression)] @supertype))])
(implements_clause [(type_identifier) @supertype (nested_type_identifier) @supertype (generic_type name: (_) @supertype)])
(extends_type_clause type: [(type_identifier) @supertype (nested_type_identifier) @supertype (generic_type name: (_) @supertype)])
