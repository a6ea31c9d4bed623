; People run targets, so none needs a caller. The text comes first, as the grammar joins later conditionals to a recipe.
([(makefile) (ERROR)] @_text
  (#set! scan "(?m)^(?P<definition_function>(?P<entry>(?P<name>\\w[\\w./-]*)) *:(?![^\\n#;]*=).*(?:(?<=\\\\)\\n.*|(?:\\n(?:(?:if|else|endif|#).*)?){0,8}\\n\\t.*)*)"))
; Special targets, such as .PHONY, only describe others.
((rule (targets (word) @name @entry)) @definition.function (#not-match? @name "^\\.[A-Z_]+$"))
(define_directive name: (word) @name) @definition.function
(variable_assignment name: (word) @name operator: ["=" ":=" "::=" "?="]) @definition.variable
(shell_assignment name: (word) @name) @definition.variable

; The grammar gives up at what it does not know, such as Automake's conditionals.
([(makefile) (ERROR)] @_text
  (#set! scan "(?m)^(?P<definition_variable>(?P<name>\\w+) *[:?]?=(?:.*\\\\\\n)*.*)"))

(comment) @comment
[(recipe) (raw_text) (shell_command)] @string
[(variable_reference) (substitution_reference) (function_call)] @code
((raw_text) @_text (#set! scan "\\$[({](call\\s+)?(?P<code>[\\w-]+)"))
((shell_text) @_text (#set! scan "\\$[({]MAKE[)}] +(?P<code>(?P<call>\\w[\\w-]*))(?![\\w=-])"))
((rule (targets) @_special) @ignore (#eq? @_special ".PHONY"))

((rule (targets) @_targets (prerequisites (word) @call)) (#not-match? @_targets "^\\.[A-Z_]+$") (#match? @call "^[\\w-]+$"))
((function_call function: "call" (arguments) @_text) (#set! scan "(?P<call>[\\w-]+)(?s:.*)"))
(include_directive filenames: (list (word) @import.all))
