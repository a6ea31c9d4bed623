; The template is text, apart from components, directives and interpolations.
[(template_element) (style_element) (script_element)] @string
(comment) @comment
(script_element (start_tag) @_tag (raw_text) @inject (#match? @_tag "lang=.?tsx") (#set! language "tsx"))
(script_element (start_tag) @_tag (raw_text) @inject (#match? @_tag "lang=.?t") (#set! language "typescript"))
(script_element (raw_text) @inject (#set! language "javascript"))
([(start_tag (tag_name) @call @code) (self_closing_tag (tag_name) @call @code)] (#match? @call "^[A-Z]"))
([(start_tag (tag_name) @call) (self_closing_tag (tag_name) @call)] (#match? @call "^[a-z]\\w*-") (#set! call "{Name}"))
((directive_name) @call (#not-match? @call "^(\\W|v-(if|else|else-if|for|show|on|bind|model|slot|pre|once|memo|cloak|html|text)$)") (#set! call "{camel}"))
(style_element (raw_text) @_text (#set! scan "(?s)/\\*.*?\\*/|\\bv-bind\\(\\s*[\"']?(?P<code>[^\"')]+)"))
((directive_attribute) @_text (#set! scan "(?<![^\\s])[\\w:@#-]+\\[(?P<code>\\w+)\\](?=[.=])"))
; `:title` alone stands for `:title="title"`.
((directive_attribute (directive_value) @call .) @_attribute (#match? @_attribute "^(:|v-bind:)") (#set! call "{camel}"))
(attribute (attribute_name) @_name (quoted_attribute_value (attribute_value) @code) (#eq? @_name "ref"))
(interpolation (raw_text) @inject (#set! language "javascript") (#set! fragment "true"))
(directive_attribute (quoted_attribute_value (attribute_value) @inject) (#set! language "javascript") (#set! fragment "true"))
