;; only if GetEnvironmentVariable
(application_expression . [(long_identifier_or_op) (dot_expression)] @_reader . (_) @env (#match? @_reader "\\bGetEnvironmentVariable$"))
