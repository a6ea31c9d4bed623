; The markup is text, apart from components, directives and expressions.
(document) @string
(comment) @comment
(script_element (start_tag) @_tag (raw_text) @inject (#match? @_tag "lang=.?t") (#set! language "typescript"))
(script_element (raw_text) @inject (#set! language "javascript"))
(snippet_statement (snippet_start_expr (snippet_name) @name)) @definition.function
(render_expr (snippet_name) @call @code)
([(start_tag (tag_name) @call @code) (self_closing_tag (tag_name) @call @code)] (#match? @call "^[A-Z]"))
((attribute_name) @code (#match? @code "^(use|transition|in|out|animate):"))
(attribute . (attribute_name) @_text . (#set! scan "(?:bind|class|style):(?P<code>\\w+)"))
((quoted_attribute_value) @_text (#set! scan "\\{(?P<code>[^{}]+)"))
([(raw_text_expr) (raw_text_each) (raw_text_await)] @inject (#set! language "javascript") (#set! fragment "true"))
