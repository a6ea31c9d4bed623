;; only if <sql>|R"\w+\(
; Qt, libpqxx, Connector/C++, SQLiteCpp, SOCI and nanodbc
((call_expression
  function: [(identifier) @site (_ field: [(field_identifier) @site (_ name: (field_identifier) @site)]) (_ name: (identifier) @site)]
  arguments: (_ [
    (string_literal) @sql (raw_string_literal) @sql (concatenated_string) @sql (binary_expression) @sql (identifier) @sql
    (_ function: (_ argument: (identifier) @sql))
    (_ arguments: (_ . [(string_literal) (raw_string_literal) (concatenated_string)] @sql))]))
  (#match? @site "^(?:(?:exec|query|prepare)(?:[\\d_]\\w*)?|execute(?:Query|Update)?|prepareStatement|setQuery|execAndGet|execSql\\w+|stream|sql)$"))
((declaration type: (_) @_type declarator: (_ declarator: (identifier) @site value: (_ (_) @sql)))
  (#match? @_type "(?:QSqlQuery|[Ss]tatement)$"))
((binary_expression left: (identifier) @site operator: "<<" right: [(string_literal) (raw_string_literal) (concatenated_string)] @sql)
  (#any-of? @site "sql" "db" "session" "database"))
