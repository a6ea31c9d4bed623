; The grammar gives a table the comments above the next one, so it is cut after its last line that is no comment.
([(table . [(bare_key) (dotted_key) (quoted_key)] @name) (table_array_element . [(bare_key) (dotted_key) (quoted_key)] @name)] @_text
  (#set! scan "(?m)(?P<definition_block>(?s:.*)^[ \\t]*[^#\\s].*|(?s:.+))(?s:.*)"))
(document (pair . [(bare_key) (dotted_key) (quoted_key)] @name) @definition.block)

(comment) @comment
[(document) (ERROR)] @string
