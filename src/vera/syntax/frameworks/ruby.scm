; Environment
;; only if \bENV\b
(element_reference object: [(constant) (scope_resolution)] @_env . (_) @env (#match? @_env "^(::)?ENV$"))
(call receiver: [(constant) (scope_resolution)] @_env method: (identifier) @_reader arguments: (_ . (_) @env)
  (#match? @_env "^(::)?ENV$") (#any-of? @_reader "fetch" "key?" "has_key?" "include?" "member?" "values_at" "slice")) @site
(assignment left: (element_reference) @unlisted)

; SQL: Active Record, Sequel, pg, mysql2 and sqlite3
;; only if <sql>|<<[~-]|%[qQ]?[({\[]|_by_sql|exec_(?:query|params)|select_(?:all|rows)
(_ method: (identifier) @site
  arguments: (_ . [
    (string) @sql (chained_string) @sql (heredoc_beginning) @sql (identifier) @sql (constant) @sql (binary) @sql
    (array . (_) @sql)
    (_ receiver: [(string) (heredoc_beginning)] @sql)
    (_ arguments: (_ . [(string) @sql (array . (string) @sql)]))])
  (#match? @site "^((async_|sync_)?exec|query|select_|(find|count)_by_sql$|with_sql|get_first_|send_query|(prepare|run|fetch|insert|update|delete)$)"))
(_ method: (identifier) @site arguments: (_ . (string . (string_content) @sql) @_literal)
  (#match? @site "^(exec|query|select_|find_by_sql$|run$)") (#match? @_literal "^%"))
(_ method: (identifier) @site arguments: (_ . (identifier) @sql.any)
  (#any-of? @site "find_by_sql" "count_by_sql" "exec_query" "exec_params" "select_all" "select_rows"))
(_ method: (identifier) @site arguments: (_ . (_) . [(string) (heredoc_beginning)] @sql) (#eq? @site "prepare"))
(element_reference object: (_) @_database . [(string) (heredoc_beginning)] @sql (#match? @_database "^@?(?i:db|database)$"))

; Routes. A test's `get "/x"` has neither a target nor a block.
;; only if (?m:^[ \t]*(?:app\.|r\.)?(?:get|post|put|patch|delete|head|options|match|root|resources?|mount)\b[ (])|\.draw\b
(call !receiver method: (identifier) @_verb arguments: (_ . [(string) (simple_symbol)] @path) @_text
  (#eq? @_verb "match") (#match? @_text "\\bvia:\\s*\\S")
  (#set! scan "(?s)(?:(?=.*?\\bto:\\s*(?P<handler>[^,\\s)]+)))?.*?\\bvia:\\s*(?P<method>[^\\s\\[]+|\\[[^\\]]*).*")) @route
(call !receiver method: (identifier) @method
  arguments: (_ . [(string) (simple_symbol)] @path (_ key: (_) @_key value: (_) @handler))
  (#match? @method "^(get|post|put|patch|delete|options|match)$") (#match? @_key "^:?(to|action)$")) @route
(call !receiver method: (identifier) @method arguments: (_ . (_ key: (string) @path value: (_) @handler))
  (#match? @method "^(get|post|put|patch|delete|options|match)$")) @route
(call !receiver method: (identifier) @method arguments: (_ . [(string) (simple_symbol) (regex)] @path) block: (_) @handler
  (#match? @method "^(get|post|put|patch|delete|head|options)$") (#not-match? @path "://")) @route
(call !receiver !arguments method: (identifier) @method block: (do_block !parameters) @handler
  (#match? @method "^(get|post|put|patch|delete)$")) @route
(_ receiver: (identifier) @_app method: (identifier) @method arguments: (_ . (string) @path) block: (_) @handler
  (#match? @method "^(get|post|put|patch|delete)$") (#any-of? @_app "app" "r")) @route
(call !receiver method: (identifier) @method arguments: (_ . [(string) (simple_symbol)] @path (_ key: (hash_key_symbol) @_key))
  (#match? @method "^(get|post|put|patch|delete|match)$") (#any-of? @_key "on" "via" "controller")) @route
(_ method: (identifier) @_block block: (_ body: (_
    (_ !receiver method: (identifier) @method arguments: (_ . [(string) (simple_symbol)] @path)) @route))
  (#match? @_block "^(draw|namespace|scope|resources?|member|collection|constraints|concern|controller)$")
  (#match? @method "^(get|post|put|patch|delete|match)$"))
(call !receiver method: (identifier) @_name arguments: (_ . [(string) @handler (_ value: (_) @handler)])
  (#eq? @_name "root") (#match? @handler "#\\w|^redirect") (#set! method "GET")) @route
(_ method: (identifier) @_block block: (_ body: (_
    (_ !receiver method: (identifier) @_name arguments: (_ . (simple_symbol) @path @handler)) @route))
  (#match? @_block "^(draw|namespace|scope|resources?|member|collection|constraints|concern|shallow|defaults|authenticated?)$")
  (#any-of? @_name "resources" "resource")
  (#not-match? @route "\\n\\s*(desc\\s|params do|route_param|(get|post|put|patch|delete)\\b.*\\bdo\\n)"))
(call !receiver !block method: (identifier) @_name arguments: (_ . (simple_symbol) @path @handler) (#eq? @_name "resources")) @route
(call !receiver method: (identifier) @_name arguments: (_ . [
    (_ key: [(constant) (scope_resolution)] @handler value: (string) @path)
    ([(constant) (scope_resolution)] @handler . (_ value: (string) @path))])
  (#eq? @_name "mount")) @route
(call !receiver method: (identifier) @_name arguments: (_ . [(string) (simple_symbol)] @path) block: (_) @route.group
  (#match? @_name "^(namespace|scope|resources?|group|segment)$"))
(call !receiver method: (identifier) @_name arguments: (_ . (_ key: (_) @_key value: (_) @path)) block: (_) @route.group
  (#eq? @_name "scope") (#eq? @_key "path"))
((string_content) @code (#match? @code "^[a-z_/]+#\\w+$"))
; What stands for one record is shown as `:id`.
(_ method: (identifier) @_name block: (_) @route.group (#eq? @_name "route_param") (#set! path ":id"))
(_ method: (identifier) @_name block: (_ body: (_ (call) @route.group)) (#eq? @_name "resources")
  (#match? @route.group "^(member\\b|resources?\\s|(get|post|put|patch|delete)\\s(?!.*(:collection|\\bdo\\b)))") (#set! path ":id"))
