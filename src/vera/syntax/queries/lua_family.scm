; What Lua and Luau share.
(function_declaration
  name: [
    (identifier) @name
    (dot_index_expression table: (_) @owner field: (identifier) @name)
    (method_index_expression table: (_) @owner method: (identifier) @name)]
  body: (_)? @body) @definition.function
(assignment_statement
  (variable_list . name: [
    (identifier) @name
    (dot_index_expression table: (_) @owner field: (identifier) @name)
    (bracket_index_expression table: (_) @owner field: (string) @name)])
  (expression_list . value: (function_definition body: (_)? @body))) @definition.function
(field name: [(identifier) (string)] @name value: (function_definition body: (_)? @body)) @definition.function

; The runtime calls metamethods.
((function_declaration name: [(dot_index_expression field: (_) @override) (method_index_expression method: (_) @override)])
  (#match? @override "^__"))
((variable_list name: (dot_index_expression field: (_) @override)) (#match? @override "^__"))
((field name: (identifier) @override) (#match? @override "^__"))

(chunk (variable_declaration (assignment_statement (variable_list name: (identifier) @name))) @definition.constant
  (#match? @name "^[A-Z][A-Z0-9_]+$"))
(chunk (variable_declaration (assignment_statement
  (variable_list . name: (identifier) @name)
  (expression_list . value: (_) @_value))) @definition.variable
  (#not-match? @_value "^require\\b"))
(chunk (assignment_statement
  (variable_list . name: [(identifier) @name (dot_index_expression table: (identifier) @owner field: (identifier) @name)])
  (expression_list . value: (table_constructor))) @definition.variable)

(comment) @comment
[(string) (hash_bang_line)] @string
(field . name: (identifier) @ignore . "=")

(function_call name: [
  (identifier) @call
  (dot_index_expression field: (identifier) @call)
  (method_index_expression method: (identifier) @call)])

((assignment_statement
  (variable_list . name: (identifier) @alias)
  (expression_list . value: [
    (function_call name: (identifier) @_require arguments: (arguments . (_) @import.module))
    (dot_index_expression
      table: (function_call name: (identifier) @_require arguments: (arguments . (_) @module))
      field: (identifier) @import)]))
  (#eq? @_require "require"))
((function_call name: (identifier) @_require arguments: (arguments . (string) @import.module))
  (#eq? @_require "require"))
