((binary_operator lhs: [(identifier) (string)] @name operator: ["<-" "<<-" "="] rhs: (function_definition body: (_) @body))
  @definition.function)
(binary_operator lhs: (extract_operator lhs: (identifier) @owner rhs: (identifier) @name) operator: ["<-" "="]
  rhs: (function_definition body: (_) @body)) @definition.function
((binary_operator lhs: (identifier) @name rhs: (call function: (_) @_maker)) @definition.class
  (#match? @_maker "(^|::)(R6Class|setRefClass|setClass|ggproto|new_class)$"))
((program (call function: (identifier) @_maker arguments: (arguments . (argument value: (string) @name))) @definition.class)
  (#any-of? @_maker "setClass" "setRefClass"))
((call function: (identifier) @_maker arguments: (arguments . (argument value: (string) @name))) @definition.function
  (#any-of? @_maker "setGeneric" "setMethod"))
; A function in a named list is a method; one passed by name to anything else is only an argument.
((call function: (identifier) @_holder
  arguments: (arguments (argument name: (identifier) @name value: (function_definition body: (_) @body)) @definition.function))
  (#any-of? @_holder "list" "ggproto"))
((program (binary_operator lhs: (identifier) @name operator: ["<-" "="]) @definition.constant) (#match? @name "^[A-Z][A-Z0-9_.]+$"))
(program (binary_operator lhs: (identifier) @name operator: ["<-" "="]) @definition.variable)
((binary_operator lhs: (identifier) @override rhs: (function_definition))
  (#match? @override "^(\\.on(Load|Attach|Unload)$|(print|format|summary|plot|predict|toString|length|as\\.\\w+)\\.)"))
((argument name: (identifier) @override) (#any-of? @override "initialize" "finalize"))
((argument name: (identifier) @_label value: [(identifier) (string)] @supertype) (#any-of? @_label "inherit" "contains"))

(comment) @comment
(string) @string
(argument name: (_) @ignore)

(call function: [(identifier) @call (namespace_operator rhs: (identifier) @call) (extract_operator rhs: (identifier) @call)])
((call function: (identifier) @_loader arguments: (arguments . (argument value: [(identifier) (string)] @import.all)))
  (#any-of? @_loader "library" "require" "source"))
