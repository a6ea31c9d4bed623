(document (object (pair key: (string) @name) @definition.block))

(comment) @comment
[(document) (ERROR)] @string
