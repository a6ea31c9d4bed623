; The markup is text, apart from components and expressions.
(document) @string
(comment) @comment
((frontmatter_js_block) @inject (#set! language "typescript"))
(script_element (start_tag) @_tag (raw_text) @inject (#not-match? @_tag "json") (#set! language "typescript"))
([(start_tag (tag_name) @call @code) (self_closing_tag (tag_name) @call @code)] (#match? @call "^[A-Z]"))
([(attribute_js_expr) (attribute_backtick_string) (permissible_text)] @inject (#set! language "typescript") (#set! fragment "true"))
