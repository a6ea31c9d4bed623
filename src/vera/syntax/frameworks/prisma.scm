;; only if env\(
((apply_function name: (identifier) @_reader argument: (string) @env) (#eq? @_reader "env"))
