(value_specification [(value_name) @name (parenthesized_operator (_) @name)] type: (function_type)) @definition.function
(value_specification (value_name) @name) @definition.constant
(external (value_name) @name) @definition.function
(type_binding name: (type_constructor) @name body: (variant_declaration)) @definition.enum
(type_binding name: (type_constructor) @name body: (record_declaration)) @definition.struct
(type_binding name: (type_constructor) @name) @definition.type_alias
(exception_definition (constructor_declaration . (constructor_name) @name)) @definition.struct
(module_type_definition (module_type_name) @name) @definition.interface
((module_binding . (module_name) @name) @definition.module (#not-match? @definition.module "^\\w+\\s*=\\s*[\\w.]+$"))
(class_binding (class_name) @name) @definition.class
(class_type_binding (class_type_name) @name) @definition.interface
(method_specification (method_name) @name) @definition.method

(comment) @comment
[(string) (quoted_string) (character)] @string
(label_name) @ignore
(constructor_declaration . (constructor_name) @ignore)
(field_declaration (field_name) @ignore)

(open_module module: (module_path) @import.all)
(module_binding . (module_name) @alias body: (module_path) @import.module)
