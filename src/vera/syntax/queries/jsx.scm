(jsx_text) @string
(jsx_attribute . (property_identifier) @ignore)
(jsx_closing_element) @ignore
; A lower-case tag is an element of the page, not a name.
([(jsx_opening_element name: (identifier) @ignore) (jsx_self_closing_element name: (identifier) @ignore)]
  (#match? @ignore "^[a-z]"))
(jsx_opening_element name: [(identifier) @call (_ property: (_) @call)])
(jsx_self_closing_element name: [(identifier) @call (_ property: (_) @call)])
