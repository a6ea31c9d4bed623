(let_binding pattern: [(value_name) @name (parenthesized_operator (_) @name)] . (parameter) body: (_) @body) @definition.function
(let_binding pattern: [(value_name) @name (parenthesized_operator (_) @name)] body: [(fun_expression) (function_expression)])
  @definition.function
(compilation_unit (value_definition (let_binding pattern: [(value_name) @name (parenthesized_operator (_) @name)]) @definition.constant))
(structure (value_definition (let_binding pattern: (value_name) @name) @definition.constant))
(method_definition (method_name) @name) @definition.method
(module_binding module_type: (module_type_path) @supertype)
(inheritance_definition class: [(class_path) @supertype (class_application . (class_path) @supertype)])

(application_expression function: (value_path (value_name) @call))
(method_invocation method: (method_name) @call)
((infix_expression operator: (_) @_pipe right: (value_path (value_name) @call)) (#eq? @_pipe "|>"))
((infix_expression left: (value_path (value_name) @call) operator: (_) @_applies) (#eq? @_applies "@@"))
