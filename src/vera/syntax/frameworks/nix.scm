;; only if getEnv
((apply_expression function: (select_expression) @_reader argument: (_) @env) (#eq? @_reader "builtins.getEnv"))
