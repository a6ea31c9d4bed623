; What CSS and SCSS share. A rule with one plain class or id goes by that word, so that it can be looked up.
(rule_set (selectors . [(class_selector . (class_name) @name) (id_selector . (id_name) @name)] .)) @definition.block
((rule_set (selectors) @name) @definition.block (#not-match? @name "^[.#][\\w-]+$"))
(keyframes_statement (keyframes_name) @name) @definition.block
((media_statement) @definition.block @_text (#set! scan "(?P<name>@media[^{]*)(?s:.*)"))
((declaration (property_name) @name) @definition.variable (#match? @name "^--"))

[(comment) (js_comment)] @comment
[(string_value) (color_value) (unit)] @string
((call_expression (function_name) @_function (arguments) @string) (#eq? @_function "url"))
(property_name) @ignore

(call_expression (function_name) @call)
