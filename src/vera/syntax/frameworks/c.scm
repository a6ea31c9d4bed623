;; only if getenv|dupenv|EnvironmentVariable|systemEnvironment
((call_expression function: (_) @site arguments: (_ . (_) @env))
  (#match? @site "^(?:(?:std)?::)?(?:(?:\\w*_|_w|q)?getenv|GetEnvironmentVariable[AW]?|qEnvironmentVariable\\w*)$|systemEnvironment\\(\\)\\.value$"))
((call_expression function: (identifier) @site arguments: (_ (_) @env .)) (#match? @site "^_?w?(?:get|dup)env_s$"))
((preproc_arg) @_text (#set! scan "\\bgetenv\\((?P<env>[^()]+)\\)"))

;; only if \b(?:sqlite3_|PQ(?:exec|send|prepare)|mysql_|SQL(?:ExecDirect|Prepare))
; SQLite, libpq, MySQL and ODBC take the statement after a handle, or after a handle and a name.
((call_expression function: (_) @site arguments: (_ . (_) . (_) . (_) @sql.any)) (#match? @site "^(?:::)?PQ(?:prepare|sendPrepare)$"))
((call_expression function: (_) @site arguments: (_ . (_) . (_) @sql.any))
  (#match? @site "^(?:::)?(?:sqlite3_(?:exec|get_table|prepare(?:16)?(?:_v[23])?)|PQ(?:exec|sendQuery)(?:Params)?|mysql_(?:query|real_query|stmt_prepare)|SQL(?:ExecDirect|Prepare)[AW]?)$"))
