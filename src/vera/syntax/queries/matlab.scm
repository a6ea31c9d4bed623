(class_definition name: (identifier) @name) @definition.class
(function_definition name: (_) @name) @definition.function
(function_definition ["get." "set."] name: (_) @override)
((class_definition name: (identifier) @_class (methods (function_definition name: (identifier) @entry))) (#eq? @_class @entry))
(superclasses (property_name) @supertype)

(comment) @comment
[(string) (command_argument) (line_continuation)] @string
(property name: (_) @ignore)
(arguments (identifier) @ignore . "=")

; Indexing reads like a call, and the grammar cannot tell them apart.
(function_call name: (identifier) @call)
(command_name) @call
