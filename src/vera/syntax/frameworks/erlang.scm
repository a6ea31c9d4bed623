;; only if getenv
(call expr: (remote) @_reader args: (expr_args . (_) @env) (#eq? @_reader "os:getenv"))
