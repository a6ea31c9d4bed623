;; only if getenv
((function_call name: (identifier) @_reader (arguments . (_) @env)) (#eq? @_reader "getenv"))
