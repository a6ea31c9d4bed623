(model_block . (identifier) @name) @definition.struct
(enum_block . (identifier) @name) @definition.enum
(key_value_block . (identifier) @name) @definition.block
; The grammar predates composite types and views.
((source_file) @_text (#set! scan "(?m)^(?P<definition_struct>(type|view)[ \\t]+(?P<name>\\w+)[ \\t]*\\{[^{}]*\\})"))

[(comment) (document_comment)] @comment
(string) @string
[(key) (attribute_specifier)] @ignore
(model_field field_name: (_) @field (field_type) @type)
(model_single_attribute label: (_) @ignore)

(apply_function name: (identifier) @call)
