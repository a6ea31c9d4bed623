;; only if <mapper\s
; MyBatis
(element (STag (Attribute (Name) @_namespace (AttValue) @module))
  (content (element (STag . (Name) @_tag @site (Attribute (Name) @_id (AttValue) @label)) (content) @sql.any))
  (#eq? @_namespace "namespace") (#eq? @_id "id") (#any-of? @_tag "select" "insert" "update" "delete") (#set! literal "true"))
