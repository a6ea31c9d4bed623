; Each child of the root element goes by its name or id, or else its tag.
((document (element (content (element . [
  (STag (Attribute (Name) @_key (AttValue) @name))
  (EmptyElemTag (Attribute (Name) @_key (AttValue) @name))]) @definition.block)))
  (#match? @_key "(?i)^(\\w+:)?(name|id|key)$"))
((document (element (content (element . [(STag . (Name) @name) (EmptyElemTag . (Name) @name)] @_tag) @definition.block)))
  (#not-match? @_tag "(?i)\\s(\\w+:)?(name|id|key)\\s*="))

(Comment) @comment
[(document) (ERROR)] @string
