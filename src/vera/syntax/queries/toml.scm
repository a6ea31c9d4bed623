(table . [(bare_key) (dotted_key) (quoted_key)] @name) @definition.block
(table_array_element . [(bare_key) (dotted_key) (quoted_key)] @name) @definition.block
(document (pair . [(bare_key) (dotted_key) (quoted_key)] @name) @definition.block)

(comment) @comment
(document) @string
