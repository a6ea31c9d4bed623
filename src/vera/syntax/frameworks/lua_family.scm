;; only if getenv
((function_call name: (dot_index_expression) @_reader arguments: (arguments . (_) @env))
  (#match? @_reader "^(os\\.|vim\\.(fn\\.|(uv|loop)\\.os_))getenv$"))
