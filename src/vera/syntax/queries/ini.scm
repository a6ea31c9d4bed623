(section (section_name (text) @name)) @definition.block
(document (setting (setting_name) @name) @definition.block)

(comment) @comment
[(document) (ERROR)] @string
