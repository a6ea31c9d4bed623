;; only if \bENV\b
((call_expression . (identifier) @_reader (argument_list . (identifier) @_table . (_) @env))
  (#any-of? @_reader "get" "haskey")
  (#eq? @_table "ENV"))
((index_expression . (identifier) @_table (vector_expression . (_) @env)) (#eq? @_table "ENV"))
(assignment . (index_expression) @unlisted)
