; The page is text. Scripts, event handlers and the bindings of templates are code.
(document) @string
(comment) @comment
(element (start_tag (attribute (attribute_name) @_id (quoted_attribute_value (attribute_value) @name @entry)))
  (#match? @_id "^(?i:id)$")) @definition.block
(script_element (start_tag) @_tag (raw_text) @inject
  (#not-match? @_tag "(?i)\\stype\\s*=\\s*(?![\"']?(module|[\"']|\\w+/(x-)?(javascript|ecmascript|babel|jsx)))[\"']?\\w")
  (#set! language "javascript"))
(attribute (attribute_name) @_event (quoted_attribute_value (attribute_value) @inject)
  (#match? @_event "^(?i:on[a-z]+$|[(\\[*@:]|(v|x|ng)-)") (#set! language "javascript") (#set! fragment "true"))

;; only if \{\{|@(?:if|for|switch) \(
([(text) (attribute_value)] @_text (#set! scan "(?:\\{\\{|@(?:if|for|switch|else if) (?=\\())(?P<code>[^{}]*)"))
([(text) (attribute_value)] @_text (#set! scan "(?P<string>'[^'{}\n]*'|\"[^\"{}\n]*\")|\\b(?P<call>\\w+)\\((?=[^{}]{0,200}\\}\\})"))
