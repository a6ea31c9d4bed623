; The page is text. Scripts, event handlers and the bindings of templates are code.
(document) @string
(comment) @comment
(element (start_tag (attribute (attribute_name) @_id (quoted_attribute_value (attribute_value) @name @entry)))
  (#match? @_id "^(?i:id)$")) @definition.block
(script_element (start_tag) @_tag (raw_text) @inject
  (#not-match? @_tag "(?i)\\stype\\s*=\\s*(?![\"']?(module|[\"']|\\w+/(x-)?(javascript|ecmascript|babel|jsx)))[\"']?\\w")
  (#set! language "javascript"))
(attribute (attribute_name) @_event (quoted_attribute_value (attribute_value) @inject)
  (#match? @_event "^(?i:on[a-z]+$|[(\\[@:]|(v|x|ng)-)") (#set! language "javascript") (#set! fragment "true"))
; Angular's `*ngFor="let a of b"` is no JavaScript.
(attribute (attribute_name) @_directive (quoted_attribute_value (attribute_value) @code) (#match? @_directive "^\\*"))

;; only if \s\*\w+="|@(?:if|for|case) ?\(
; The strings and the loop variables of Angular's control flow
(attribute (attribute_name) @_directive (quoted_attribute_value (attribute_value) @_text) (#match? @_directive "^\\*")
  (#set! scan "(?P<string>'[^']*')|\\blet (?P<local>\\w+) of "))
((document) @_text (#set! scan "(?P<string>'[^'{}\n]*')(?=[^{}\n]{0,300}\\) ?\\{)|@for ?\\((?P<local>\\w+) of "))

;; only if <\w+-\w|\s[\[*]?[a-z]+[A-Z]\w*[\]=\s>]
; A custom element or an Angular directive stands for the class that is registered under its name.
([(start_tag (tag_name) @call) (self_closing_tag (tag_name) @call)] (#match? @call "-"))
((attribute_name) @_text (#set! scan "(?<![\\w(.-])(?!ng[A-Z])(?P<call>[a-z]+[A-Z]\\w*)"))

;; only if \{[{%#]|[$*]\{|@(?:if|for|switch|let|defer) 
; The tags of Django, Jinja, Twig, Liquid, Handlebars, Go, Angular and Thymeleaf
((document) @_text (#set! scan "(?s)<!--.*?(?:-->|\\Z)|(?P<comment>\\{#[^\n{]*?#\\}|\\{#\\s.*?(?:#\\}|\\Z)|\\{\\{-? ?(?:/\\*|!).*?(?:\\}\\}|\\Z)|\\{%-? *(?:comment|verbatim|raw)\\b.*?(?:\\{%-? *end(?:comment|verbatim|raw)|\\Z))|\\{%-? *(?:block|load|end\\w+)\\b|(?:\\{[{%]|(?<=[\"' (|=\\[>])[$*]\\{|@(?:if|for|switch|case|defer|else if) ?(?=\\()|@let(?= \\w+ =))(?P<code>(?<=@let)[^{};]*|(?:[^{}\"']++|\"[^\"{\n]{0,80}(?<![%}])\"|[\"']|\\{(?![{%])[^{}]*+\\})*+)"))
((document) @_text (#set! scan "(?P<string>'[^'{}\n]*'|\"[^\"{}\n]*\")(?=[^{}]{0,300}[%}]\\})"))
((document) @_text (#set! scan "(?s)(?P<definition_function>\\{%-? *macro +(?P<name>\\w+).*?(?:endmacro|\\Z))"))
; Functions, filters and the tags of a library
((document) @_text (#set! scan "(?:(?<!\\|)\\| ?|\\{%-? *filter +|\\{%-? *(?!(?:if|el(?:if|se)|for|with|block|load|include|extends|set|url|end\\w+)\\b)|\\b(?=\\w++\\())(?P<call>[^\\W\\d]\\w*+)(?=[^{}]{0,300}[%}]\\})"))

;; only if ="[^"|]*\| ?\w
(attribute (attribute_name) @_binding (quoted_attribute_value) @_text (#match? @_binding "^[\\[*]")
  (#set! scan "(?<!\\|)\\| ?(?P<call>\\w+)"))
