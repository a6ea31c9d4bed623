(create_type (object_reference name: (_) @name) (keyword_enum)) @definition.enum
(create_type (object_reference name: (_) @name)) @definition.type_alias
(create_table [(keyword_table) (keyword_exists)] . (object_reference name: (_) @name)) @definition.struct
(create_view (object_reference name: (_) @name)) @definition.struct
(create_materialized_view (object_reference name: (_) @name)) @definition.struct
(create_function (keyword_function) . (object_reference name: (_) @name)) @definition.function
(create_trigger [(keyword_trigger) (keyword_exists)] . (object_reference name: (_) @name @entry)) @definition.function
(create_index column: (_) @name) @definition.block
(create_sequence [(keyword_sequence) (keyword_exists)] . (object_reference name: (_) @name)) @definition.block
(create_schema [(keyword_schema) (keyword_exists)] . (identifier) @name) @definition.module

; The grammar knows no procedures and few dialects, so what it misses is read from the text.
([(program) (ERROR)] @_text
  (#set! scan "(?im)/\\*(?!!)(?s:.*?)(?:\\*/|\\Z)|--.*|^[ \\t]*CREATE\\s+(?:(?!AS\\s)[\\w=@`'%.]+\\s+){0,5}?(?:(?P<definition_struct>TABLE|VIEW)|(?P<definition_block>TYPE|DOMAIN|INDEX|SEQUENCE|POLICY))\\s+(?:IF\\s+NOT\\s+EXISTS\\s+|CONCURRENTLY\\s+)*(?:[\\w\"`\\[\\]]+\\.)*(?!ON\\s)\\[?(?P<name>\"[^\"\\n]+\"|`[^`\\n]+`|'\\w+'|[\\w$#]+)")
  (#set! until "(?i);|^GO\\b|(?=^CREATE\\s)|\\Z"))
([(program) (ERROR)] @_text
  (#set! scan "(?im)/\\*(?!!)(?s:.*?)(?:\\*/|\\Z)|--.*|^[ \\t]*CREATE\\s+(?:(?!AS\\s)[\\w=@`'%.]+\\s+){0,5}?(?:(?P<definition_function>FUNCTION|PROCEDURE|PROC|TRIGGER|AGGREGATE)|(?P<definition_module>PACKAGE(?:\\s+BODY)?))\\s+(?:IF\\s+NOT\\s+EXISTS\\s+|CONCURRENTLY\\s+)*(?:[\\w\"`\\[\\]]+\\.)*(?!ON\\s)\\[?(?P<name>\"[^\"\\n]+\"|`[^`\\n]+`|'\\w+'|[\\w$#]+)")
  (#set! until "(?i)^GO\\b|^/$|^\\$\\w*\\$.*;|(?=^(?:CREATE|ALTER|GRANT|DELIMITER)\\s)|\\Z"))

[(comment) (marginalia)] @comment
((literal) @string (#match? @string "'$"))
(column_definition name: (_) @ignore)

(invocation (object_reference name: (_) @call))
(create_trigger [(keyword_function) (keyword_procedure)] . (object_reference name: (_) @call))
