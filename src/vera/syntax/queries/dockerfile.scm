; A stage runs to the next FROM, less the comments above that.
((from_instruction as: (image_alias) @name) @definition.block (#set! until "(?=(^#.*\\n){0,20}^(?i:FROM)\\s)|\\Z"))
((from_instruction (image_spec name: (image_name) @name) !as) @definition.block (#set! until "(?=(^#.*\\n){0,20}^(?i:FROM)\\s)|\\Z"))
(arg_instruction name: (_) @name) @definition.variable
(env_pair name: (_) @name) @definition.variable

(comment) @comment
[(source_file) (ERROR)] @string
[(expansion) (image_name)] @code
((param) @code (#match? @code "^--from="))
((shell_fragment) @_text (#set! scan "\\$\\{?(?P<code>\\w+)"))
