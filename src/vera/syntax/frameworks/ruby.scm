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
(call !receiver method: (identifier) @method arguments: (_ . (pair key: [(string) (simple_symbol)] @path value: (_) @handler)) @options
  (#match? @method "^(get|post|put|patch|delete|options|match)$") (#match? @options "^\\(?(?!:(to|action|controller|via|as|on)\\b)")) @route
(call !receiver method: (identifier) @method arguments: (_ . [(string) (simple_symbol) (identifier) (constant) (binary)] @path (_ key: (_) @_key))
  (#match? @method "^(get|post|put|patch|delete|options|match)$") (#match? @_key "^:?(to|action|on|via|controller)$")) @route
(call !receiver method: (identifier) @method arguments: (_ . [(string) (simple_symbol) (regex) (binary) (constant)] @path) block: (_) @handler
  (#match? @method "^(get|post|put|patch|delete|head|options)$") (#not-match? @path "://")) @route
(call !receiver !arguments method: (identifier) @method block: (do_block !parameters) @handler
  (#match? @method "^(get|post|put|patch|delete)$")) @route
(_ receiver: (identifier) @_app method: (identifier) @method arguments: (_ . (string) @path) block: (_) @handler
  (#match? @method "^(get|post|put|patch|delete)$") (#any-of? @_app "app" "r")) @route
(_ method: (identifier) @_block block: (_ body: (_
    (_ !receiver method: (identifier) @method arguments: (_ . [(string) (simple_symbol)] @path)) @route))
  (#match? @_block "^(draw|namespace|scope|resources?|member|collection|new|constraints|concern|controller|defaults|shallow|authenticated?)$")
  (#match? @method "^(get|post|put|patch|delete|match)$"))
(call !receiver method: (identifier) @_name arguments: (_ . [(string) @handler (pair)]) @options
  (#eq? @_name "root") (#match? @options "#\\w|redirect|action") (#set! method "GET") (#set! name "root")) @route
; Grape's `resource` is only a prefix.
((call !receiver method: (identifier) @_name arguments: (_ . [(simple_symbol) (string)] @path) block: (_) @route.group) @_call
  (#any-of? @_name "resource" "resources") (#match? @_call "\\n\\s*(desc\\s|params do|route_param|(get|post|put|patch|delete)\\b.*\\bdo\\n)"))
((call !receiver method: (identifier) @_name arguments: (_ [(simple_symbol) (string) (identifier)] @path) @options) @route.resource
  (#eq? @_name "resources") (#not-match? @route.resource "\\n\\s*(desc\\s|params do|route_param|(get|post|put|patch|delete)\\b.*\\bdo\\n)"))
((call !receiver method: (identifier) @_name arguments: (_ . (simple_symbol) @path)) @route.resource
  (#eq? @_name "resource") (#not-match? @route.resource "\\n\\s*(desc\\s|params do|route_param|(get|post|put|patch|delete)\\b.*\\bdo\\n)")
  (#set! singular "true"))
(call !receiver method: (identifier) @_name arguments: (_ . [
    (_ key: [(constant) (scope_resolution)] @handler value: (string) @path)
    ([(constant) (scope_resolution)] @handler . (_ value: (string) @path))])
  (#eq? @_name "mount") (#set! framework "plain")) @route
(call !receiver method: (identifier) @_name arguments: (_ . [
    (_ key: [(constant) (scope_resolution)] @target value: (string) @path)
    ([(constant) (scope_resolution)] @target . (_ value: (string) @path)?)])
  (#eq? @_name "mount")) @route.mount
(call !receiver method: (identifier) @_name arguments: (_ . [(string) (simple_symbol) (identifier) (constant)] @path) block: (_) @route.group
  (#eq? @_name "namespace") (#set! namespace "true"))
(call !receiver method: (identifier) @_name arguments: (_ . [(string) (simple_symbol) (identifier) (constant)] @path) block: (_) @route.group
  (#any-of? @_name "scope" "group" "segment"))
(call !receiver method: (identifier) @_name arguments: (_) @options block: (_) @route.group (#any-of? @_name "scope" "defaults" "with_options"))
(call !receiver method: (identifier) @_name arguments: (_ . (_) @handler) block: (_) @route.group (#eq? @_name "controller"))
(call !receiver method: (identifier) @_name block: (_) @route.group (#eq? @_name "member") (#set! on "member"))
(call !receiver method: (identifier) @_name block: (_) @route.group (#eq? @_name "collection") (#set! on "collection"))
(call !receiver method: (identifier) @_name block: (_) @route.group (#eq? @_name "new") (#set! on "new"))
(call !receiver method: (identifier) @_name block: (_) @route.group (#eq? @_name "shallow") (#set! shallow "true"))
(_ method: (identifier) @_name block: (_) @route.group (#eq? @_name "route_param") (#set! path ":id"))
(call !receiver method: (identifier) @_name arguments: (_ . (simple_symbol) @label) block: (_) @route.group (#eq? @_name "concern"))
(_ receiver: (_ receiver: (scope_resolution) @label) method: (identifier) @_name block: (_) @route.group (#eq? @_name "draw"))
(call !receiver method: (identifier) @_name arguments: (_ [(simple_symbol) (array) (symbol_array)] @target)
  (#eq? @_name "concerns") (#set! labelled "true")) @route.mount
(pair key: (_) @_name value: (_) @target (#match? @_name "^:?concerns$") (#set! labelled "true")) @route.mount
(call !receiver method: (identifier) @_name arguments: (_ . [(simple_symbol) (string)] @target .) (#eq? @_name "draw")) @route.mount

;; only if (?m:^\S*\.routes\.draw\b)
; In a file of routes every such call is one, under any condition or block.
(call !receiver method: (identifier) @method arguments: (_ . [(string) (simple_symbol)] @path)
  (#match? @method "^(get|post|put|patch|delete)$")) @route
