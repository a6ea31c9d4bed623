;; only if getenv|System\.env|<sql>
(func . (identifier) @_reader (arg_block . (string) @env) (#eq? @_reader "getenv"))
(unit (identifier) @_system . (identifier) @_env . (identifier) @env (#eq? @_system "System") (#eq? @_env "env"))
(func . (identifier) @_method (arg_block . (string) @sql) (#match? @_method "^(execute\\w*|query|rows|eachRow|firstRow)$"))
