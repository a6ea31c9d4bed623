;; only if getenv
((call function: (identifier) @_reader arguments: (arguments . (argument value: (_) @env))) (#eq? @_reader "Sys.getenv"))
