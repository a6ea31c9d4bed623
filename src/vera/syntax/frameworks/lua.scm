;; only if vim\.env\.
((dot_index_expression table: (dot_index_expression) @_table field: (identifier) @env) (#eq? @_table "vim.env"))
((variable_list name: (dot_index_expression) @unlisted) (#match? @unlisted "^vim\\.env\\."))
