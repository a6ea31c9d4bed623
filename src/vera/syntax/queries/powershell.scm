((function_statement (function_name) @_text) @definition.function (#set! scan "(\\w+:)?(?P<name>.+)"))
; Where the grammar loses its way, a function is still plain to see.
([(program) (ERROR)] @_text
  (#set! scan "(?ms)<#.*?(?:#>|\\Z)|^(?P<definition_function>(?i:function) +(?:\\w+:)?(?P<name>[\\w-]+))")
  (#set! until "^\\}|(?=^(?i:function) )|\\Z"))
(class_statement . (simple_name) @name) @definition.class
(class_method_definition (simple_name) @name) @definition.method
(enum_statement . (simple_name) @name) @definition.enum
((program (statement_list (pipeline (assignment_expression (left_assignment_expression) @_text)) @definition.variable))
  (#match? @_text "(?i)^(\\[[\\w.\\[\\]]+\\]\\s*)?\\$((script|global):)?\\w+\\s*$")
  (#set! scan "\\$(\\w+:)?(?P<name>\\w+)"))
((class_statement . (simple_name) @_class (class_method_definition (simple_name) @entry)) (#eq? @_class @entry))
(class_statement [":" ","] . (simple_name) @supertype)

(comment) @comment
[(string_literal) (generic_token)] @string
[(sub_expression) (variable)] @code
[(command_parameter) (enum_member)] @ignore
(key_expression (simple_name) @ignore)
(class_property_definition (variable) @ignore)

(command command_name: (command_name) @call)
(invokation_expression (member_name (simple_name) @call))
((command command_name: (command_name) @_loader command_elements: (command_elements . (command_argument_sep) . (generic_token) @import.all))
  (#match? @_loader "(?i)^Import-Module$"))
((command (command_invokation_operator) @_operator command_name: (_) @import.all) (#eq? @_operator "."))

((script_parameter (variable) @_text) (#set! scan "(?P<local>\\w+)"))
((class_method_parameter (variable) @_text) (#set! scan "(?P<local>\\w+)"))
