;; only if getenv
(list_lit . (sym_lit) @_reader . (_) @env (#eq? @_reader "System/getenv"))
