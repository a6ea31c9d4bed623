(function_def (function_command (argument_list . (argument) @name))) @definition.function
(macro_def (macro_command (argument_list . (argument) @name))) @definition.function
((normal_command (identifier) @_command (argument_list . (argument) @name)) @definition.block
  (#match? @_command "(?i)^(project|add_executable|add_library|add_custom_target)$")
  (#not-match? @name "\\$"))
((normal_command (identifier) @_command (argument_list . (argument) @name)) @definition.variable
  (#match? @_command "(?i)^option$")
  (#not-match? @name "\\$"))
((source_file (normal_command (identifier) @_command (argument_list . (argument) @name)) @definition.variable)
  (#match? @_command "(?i)^set$")
  (#not-match? @name "[${]"))

[(line_comment) (bracket_comment)] @comment
[(quoted_argument) (bracket_argument)] @string
(variable_ref) @code

(normal_command (identifier) @call)
((normal_command (identifier) @_command (argument_list . (argument) @import.all)) (#match? @_command "(?i)^include$"))
