(function_definition name: (_) @name) @definition.function
((function_definition name: (_) @entry) (#match? @entry "^fish_"))
((function_definition name: (_) @entry option: (word) @_option) (#match? @_option "^(--on-.*|-[evjps])$"))
((program (command name: (word) @_setter . argument: (word) @name) @definition.variable)
  (#eq? @_setter "set")
  (#match? @name "^\\w+$"))
((program (command name: (word) @_setter . argument: (word) @_flags . argument: (word) @name) @definition.variable)
  (#eq? @_setter "set")
  (#match? @_flags "^(-[gxUl]+|--(global|export|universal|local))$")
  (#match? @name "^\\w+$"))

(comment) @comment
[(single_quote_string) (double_quote_string)] @string
[(command_substitution) (variable_expansion)] @code
(function_definition option: (word) @ignore)
; A bare argument may name a function, but a flag, a path or printed text does not.
((command argument: (word) @string) (#match? @string "^-|/"))
((command name: (word) @_printer argument: (word) @string) (#any-of? @_printer "echo" "printf"))

((command name: (word) @call) (#match? @call "^[A-Za-z_]"))
((command name: (word) @_loader . argument: (_) @import.all) (#eq? @_loader "source"))
