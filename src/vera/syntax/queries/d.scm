; Definitions
(class_declaration (identifier) @name (aggregate_body) @body) @definition.class
(interface_declaration (identifier) @name) @definition.interface
(struct_declaration (identifier) @name) @definition.struct
(union_declaration (identifier) @name) @definition.struct
(enum_declaration (identifier) @name) @definition.enum
(template_declaration (template) . (identifier) @name) @definition.module
(function_declaration (identifier) @name (function_body) @body) @definition.function
(constructor (this) @name @entry) @definition.method
(destructor (this) @name @entry) @definition.method
(alias_initializer . (identifier) @name) @definition.type_alias
(alias_declaration (type) . (identifier) @name) @definition.type_alias
(manifest_declarator . (identifier) @name) @definition.constant
(declarator . (identifier) @name) @definition.variable
(auto_declaration variable: (identifier) @name) @definition.variable

((function_declaration (identifier) @entry) (#match? @entry "^(?:main$|op[A-Z])"))
(function_declaration (override) (identifier) @override)
(at_attribute) @modifier

(comment) @comment
[(string_literal) (char_literal)] @string
(module_declaration) @ignore
(enum_member . (identifier) @ignore)

; The grammar reads `a.b.c` before a parenthesis as a type.
(call_expression . [
  (identifier) @call
  (template_instance . (identifier) @call)
  (type [(identifier) @call (template_instance . (identifier) @call)] .)
  (property_expression [(identifier) @call (template_instance . (identifier) @call)] .)])
(new_expression (_ [(identifier) @call (template_instance . (identifier) @call)] .))

(import_declaration (imported) @module (import_bind (identifier) @import .))
(import_declaration (imported) @import.all .)

(aggregate_body (_ (type) (declarator . (identifier) @field)))

(base_class [(identifier) @supertype (template_instance . (identifier) @supertype)] .)
