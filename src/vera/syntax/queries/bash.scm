(function_definition name: (word) @name body: (_) @body) @definition.function
((function_definition name: (word) @entry)
  (#match? @entry "^(main|(setup|teardown)(_file|_suite)?|precmd|preexec|chpwd|zshexit|TRAP[A-Z]+|command_not_found_handler?)$"))

(program (declaration_command "readonly" (variable_assignment name: (variable_name) @name)) @definition.constant)
(program (declaration_command . (word) @_flags (variable_assignment name: (variable_name) @name)) @definition.constant
  (#match? @_flags "^-\\w*r"))
(program (declaration_command (variable_assignment name: (variable_name) @name)) @definition.variable)
(program (variable_assignment name: (variable_name) @name) @definition.variable)

; Where the grammar loses its way, a function is still plain to see.
([(program) (ERROR)] @_text
  (#set! scan "(?m)<<-? *[\"'\\\\]?(?P<_closer>[A-Z]\\w*)(?s:.*?)(?:^\\t*(?P=_closer)$|\\Z)|^(?P<definition_function>(?:function +|(?=[\\w:.+-]+ *\\(\\)))(?P<name>[\\w:.+-]+)(?: *\\(\\))?\\s*\\{)")
  (#set! until "^\\}|(?=^function |^[\\w:.+-]+ *\\(\\))|\\Z"))

(comment) @comment
[(string) (raw_string) (ansi_c_string) (heredoc_body) (heredoc_start) (heredoc_end) (regex)] @string
[(command_substitution) (simple_expansion) (expansion) (arithmetic_expansion)] @code
(expansion (word) @string)
; A bare argument may name a function (`trap`, `run`, `complete -F`), but a flag, a path or printed text does not.
((command argument: (word) @string) (#match? @string "^-|/"))
((command name: (command_name) @_printer argument: (word) @string) (#any-of? @_printer "echo" "printf" "print"))
; These run their quoted argument.
((command name: (command_name) @_runner argument: [(string) (raw_string) (concatenation)] @_text)
  (#any-of? @_runner "trap" "eval" "alias")
  (#set! scan "(?:[\"']|[;&|] *)(?P<code>(?P<call>[A-Za-z_][\\w:-]*))"))

((command_name (word) @call) (#match? @call "^[A-Za-z_]"))
((command name: (command_name) @_runner . argument: (word) @call)
  (#any-of? @_runner "run" "trap" "time" "exec")
  (#match? @call "^[A-Za-z_]"))
((command name: (command_name) @_loader . argument: (_) @import.all) (#any-of? @_loader "source" "." "load"))

;; only if @test 
; The grammar reads a bats test as a command whose last argument is `{`.
((command name: (command_name) @_keyword @ignore . argument: [(string) (raw_string) (word)] @name @test) @definition.function
  (#eq? @_keyword "@test")
  (#set! until "^\\}|(?=^@test )|\\Z"))
