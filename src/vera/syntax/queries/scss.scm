(mixin_statement name: (identifier) @name (block) @body) @definition.function
(function_statement name: (identifier) @name (block) @body) @definition.function
((stylesheet (declaration (property_name) @_text) @definition.variable) (#set! scan "\\$(?P<name>[\\w-]+)"))

(interpolation) @code
(include_statement . (identifier) @call)
(use_statement (string_value) @import.module)
(import_statement (string_value) @import.all)
((parameter . (variable) @_text) (#set! scan "(?P<local>[\\w-]+)"))
