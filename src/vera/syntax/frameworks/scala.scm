; Environment and SQL
;; only if sys\.env|getenv|envOr|sql|SQL|execute|prepareStatement
(call_expression function: (field_expression) @_reader arguments: (arguments . (_) @env)
  (#match? @_reader "^(sys\\.env(\\.(get|getOrElse|contains))?|System\\.getenv|([\\w.]+\\.)?Properties\\.envOr(Else|None))$"))
(interpolated_string_expression interpolator: (identifier) @_tag (interpolated_string) @sql (#any-of? @_tag "sql" "sqlu" "SQL"))
(call_expression function: [(identifier) @site (field_expression field: (identifier) @site)] arguments: (arguments . (_) @sql)
  (#match? @site "^(execute\\w*|prepareStatement|sql|SQL)$"))
