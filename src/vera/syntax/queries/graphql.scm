(object_type_definition (name) @name) @definition.struct
(object_type_extension (name) @name) @definition.struct
(input_object_type_definition (name) @name) @definition.struct
(interface_type_definition (name) @name) @definition.interface
(enum_type_definition (name) @name) @definition.enum
(union_type_definition (name) @name) @definition.type_alias
(scalar_type_definition (name) @name) @definition.type_alias
(directive_definition (name) @name) @definition.function
(operation_definition (name) @name @entry) @definition.function
(fragment_definition (fragment_name) @name) @definition.function
; Clients select fields, so none needs a caller here.
(field_definition (name) @name @entry) @definition.method
(implements_interfaces (named_type) @supertype)

[(comment) (description)] @comment
(string_value) @string
(input_value_definition (name) @ignore)
(enum_value_definition (enum_value) @ignore)
(argument (name) @ignore)
(object_field (name) @ignore)
(alias) @ignore

(fragment_spread (fragment_name) @call)
(directive (name) @call)
