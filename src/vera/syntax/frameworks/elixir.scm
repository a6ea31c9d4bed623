; Environment
;; only if get_?env|fetch_env
(_ target: (dot) @site (arguments . (_) @env) (#match? @site "^(System\\.(get_env|fetch_env!?)|:os\\.getenv)$"))
(binary_operator left: (string) @env operator: "|>" right: (_ target: (dot) @site) @_reader
  (#match? @_reader "^System\\.(get_env|fetch_env!?)(\\(\\))?$"))

; SQL: Ecto's raw queries and migrations, Postgrex, MyXQL and Exqlite
;; only if <sql>|~[sS]
(_ target: [(identifier) @site (_ right: (identifier) @site)] (arguments [(string) @sql (sigil (quoted_content) @sql) (identifier) @sql (unary_operator) @sql (binary_operator) @sql])
  (#match? @site "^(query(_many)?|execute|prepare(_execute)?|stream)!?$"))
(binary_operator left: [(string) (sigil)] @sql operator: "|>" right: (_ target: (_ right: (identifier) @site))
  (#match? @site "^query!?$"))

; Routes: Phoenix and Plug.Router
;; only if \b(?:get|post|put|patch|delete|head|options|resources|forward|live|match)[ (]\s*[":]
(_ target: (identifier) @method (arguments . (string) @path . (alias) @handler . (atom)? @handler)
  (#match? @method "^(get|post|put|patch|delete|head|options|forward)$")) @route
(_ target: (identifier) @_keyword (arguments . (string) @path . (alias) @handler) (#eq? @_keyword "resources")) @route.resource
(_ target: (identifier) @_keyword (arguments . (string) @path . (alias) @handler . (atom)? @handler)
  (#eq? @_keyword "live") (#set! method "GET")) @route
(_ target: (identifier) @_keyword (arguments . (atom) @method . (string) @path . (alias) @handler . (atom) @handler)
  (#eq? @_keyword "match")) @route
(_ target: (identifier) @method (arguments . [(string) @path (_ left: (string) @path operator: "when")]) (do_block) @handler
  (#match? @method "^(get|post|put|patch|delete|head|options|match)$")) @route
(_ target: (identifier) @method (arguments . (string) @path . (keywords (pair key: (keyword) @_key value: (_) @handler)))
  (#match? @method "^(get|post|put|patch|delete|head|options|match|forward)$") (#match? @_key "^(to|do):")) @route
(_ target: (identifier) @_keyword (arguments . (string) @path . (alias) @module) (do_block) @route.group (#eq? @_keyword "scope"))
(_ target: (identifier) @_keyword (arguments . [(string) @path (keywords . (pair value: (string) @path))]) (do_block) @route.group
  (#eq? @_keyword "scope"))
