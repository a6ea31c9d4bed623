;; only if \.environ|getenv|\b(?:env(?:\.\w+)?|config)\(\s*["']|from os import
; A bare `environ` comes below: in most files it is a web request's.
(subscript value: (attribute) @_environ subscript: (_) @env (#match? @_environ "^_?os\\.environb?$"))
(comparison_operator . (_) @env . (attribute) @_environ (#match? @_environ "^_?os\\.environb?$"))
(assignment left: (subscript value: (_) @_environ subscript: (_) @unlisted) (#match? @_environ "environb?$"))
(delete_statement (subscript subscript: (_) @unlisted))
(call function: (_) @_function @site arguments: (_ . [(string) @env (identifier) @env (attribute) @env (binary_operator) @env (call) @env (keyword_argument value: (_) @env)])
  (#match? @_function "^((\\w+\\.)?getenvb?|_?os\\.environb?\\.get)$"))
(call function: (_) @_function @site arguments: (_ . (string) @env)
  (#match? @_function "^(config|env|env\\.(str|bool|int|float|list|json|url|db|path))$")
  (#match? @env "^.[A-Z][A-Z0-9_]+.$"))

;; only if from os import (?:\*|(?:\([^)]*|.*)\benviron)|environ = os\.environ
(subscript value: (identifier) @_environ subscript: (_) @env (#any-of? @_environ "environ" "environb"))
(comparison_operator . (_) @env . (identifier) @_environ (#eq? @_environ "environ"))
(call function: (attribute) @_function @site arguments: (_ . (_) @env) (#eq? @_function "environ.get"))

;; only if import os as |\b(?:environ|getenv) as |= os\.(?:environ|getenv)\s*\n
; The file has given the environment, or its module, another name.
(subscript value: (_) @_environ subscript: (string) @env
  (#match? @_environ "^(_?(?i:env(iron)?)|(?!self\\.|req)\\w+\\.environ)$") (#match? @env "^.[A-Z][A-Z0-9_]*.$"))
(assignment left: (subscript subscript: (_) @unlisted))
(delete_statement (subscript subscript: (_) @unlisted))
(call function: (_) @_function @site arguments: (_ . (string) @env)
  (#match? @_function "^((_?(?i:env(iron)?)|(?!self\\.|req)\\w+\\.environ)\\.get|_?(get_?)?env)$") (#match? @env "^.[A-Z][A-Z0-9_]*.$"))

;; only if <sql>|cur(?:s|sor)?\.execute
; SQL
(call function: [(identifier) @site (_ attribute: (identifier) @site)]
  arguments: (_ [(string) @sql (identifier) @sql (concatenated_string) @sql (binary_operator) @sql (call) @sql (attribute) @sql
    (parenthesized_expression (_) @sql) (keyword_argument value: (_) @sql)])
  (#match? @site "^_?(exec(ute)?(_?(many|script|batch|values|sql|query|driver_sql|fetchall|insert))?|fetch(_?(row|val|one|all|many))?|(raw_?|run_)?query|raw|text|sql|SQL|RawSQL|RunSQL|prepare|mogrify|copy_expert|read_sql(_query)?)$"))
(call function: (_ object: (_) @_cursor attribute: (identifier) @site)
  arguments: (_ . [(identifier) (string) (attribute)] @sql.any)
  (#any-of? @site "execute" "executemany" "executescript") (#match? @_cursor "^(self\\.)?_?(cur|curs|cursor)$"))

;; only if @(?:[\w.]+\.)?(?:get|post|put|patch|delete|head|options|trace|view)\(\s*(?:path=)?\w?["'][/"'{]|@[\w.]*(?i:app|api|router|routes|bp|blueprint)\.|@[\w.]*(?:websocket|action)\(|[rR]oute\(|add_(?:get|post|put|patch|delete|head|options|view|url_rule|resource)\(|web\.(?:get|post|put|patch|delete|head|options|view)\(|(?:\b(?:re_)?path|\burl|URLSpec|router\.register)\(\s*r?["']|\(\s*r?["']\^?/.*(?:Handler|Socket|View|Page)
(decorator (call
  function: [(identifier) @_verb (_ object: (_) @name attribute: (identifier) @_verb)]
  arguments: (_ . (_) @path (_ name: (identifier) @_key value: (_) @method))) @route
  (#any-of? @_verb "route" "api_route") (#any-of? @_key "methods" "method"))
(decorator (call
  function: [(identifier) @method (_ object: (_) @name attribute: (identifier) @method)]
  arguments: (_ . [(string) @path (keyword_argument value: (string) @path)])) @route
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "trace" "websocket" "websocket_route" "view")
  (#not-match? @name "^(responses|respx|\\w*mock\\w*|cache)$") (#match? @path "^\\w?[\"'](/|[\"']|\\{\\w+\\}/)"))
(decorator (call
  function: (_ object: (_) @name attribute: (identifier) @method)
  arguments: (_ . (_) @path)) @route
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "websocket")
  (#match? @name "(?i)(app|api|router|routes|bp|blueprint)$"))
(decorator (call
  function: [(identifier) @_verb (_ object: (_) @name attribute: (identifier) @_verb)]
  arguments: (_ . (_) @path)) @route
  (#any-of? @_verb "route" "api_route") (#set! method "GET"))
; A REST framework action is served under its own name, unless it gives another.
(decorated_definition (decorator (call function: (identifier) @_action arguments: (_) @_text)) @route
  definition: (_ name: (_) @path) (#eq? @_action "action") (#match? @_text "\\bdetail\\s*=") (#set! method "GET")
  (#set! scan "(?s)\\((?=(?:.*?\\bmethods\\s*=\\s*(?P<method>.[^\\])]*))?)(?:.*?\\burl_path\\s*=\\s*r?.(?P<path>[^\"']*))?.*"))

; Routes: tables and registration calls
(call function: [(identifier) @route (_ object: (_) @name attribute: (identifier) @route)]
  arguments: (_ . (string) @path . (string)? . [(identifier) @handler (attribute) @handler (call) @handler (keyword_argument value: (_) @handler)]
    (_ name: (identifier) @_key value: (_) @method))
  (#eq? @_key "methods") (#match? @route "(Route|add_(api_)?route|add_url_rule)$"))
(call function: (_ object: (_) @name attribute: (identifier) @route)
  arguments: (_ . (string) @method . (string) @path . (_) @handler)
  (#any-of? @route "add_route" "route") (#match? @path "^\\w?./") (#match? @method "^.([A-Z]+|\\*).$"))
(call function: (_ object: (_) @name attribute: (identifier) @route)
  arguments: (_ . [(identifier) (attribute) (call)] @handler . (string) @path)
  (#eq? @route "add_route") (#match? @path "^\\w?./"))
(call function: (_ object: (_) @name attribute: (identifier) @route)
  arguments: (_ . (_) @path (_ name: (identifier) @_key value: (_) @handler))
  (#eq? @route "add_url_rule") (#eq? @_key "view_func"))
(call function: (_ object: (_) @name attribute: (identifier) @route)
  arguments: (_ . (string) @path . (string)? . [(identifier) (attribute) (call) (lambda)] @handler)
  (#any-of? @route "add_url_rule"))
(call function: [(identifier) @route (_ object: (_) @name attribute: (identifier) @route)] @method
  arguments: (_ . (string) @path . [
    (identifier) @handler (attribute) @handler (call) @handler (lambda) @handler
    (_ name: (identifier) @_key value: (_) @handler)])
  (#match? @method "^((\\w+\\.)*(add_(get|post|put|patch|delete|head|options|view|(api_)?(websocket_)?route)|(API|WebSocket)?Route)|web\\.(get|post|put|patch|delete|head|options|view))$")
  (#any-of? @_key "endpoint" "handler") (#match? @path "^\\w?.(/|.$)"))
(call function: (_) @method @route arguments: (_ . [(identifier) (attribute) (binary_operator)] @path . (_) @handler)
  (#match? @method "router\\.add_(get|post|put|patch|delete|head|options|view|api_route)$"))
(call function: (_) @_function
  arguments: (_ . (_ name: (_) @_first value: (_) @path) . (_ name: (_) @_second value: (_) @handler))
  (#match? @_function "(Route|add_(api_)?route)$") (#eq? @_first "path") (#eq? @_second "endpoint")) @route
(call function: [(identifier) @route (_ attribute: (identifier) @route)] @_function
  arguments: (_ . (string) @path . [
    (identifier) @handler (attribute) @handler (call) @handler (lambda) @handler
    (_ name: (identifier) @_key value: (_) @handler)])
  (#match? @_function "^((urls\\.)?(re_)?path|((tornado\\.)?web\\.)?(url|URLSpec)|\\w*router\\.register)$")
  (#any-of? @_key "view" "viewset") (#not-match? @handler "^include\\("))
(call function: (_ attribute: (identifier) @route)
  arguments: (_ . (identifier) @handler . (string) @path)
  (#eq? @route "add_resource") (#match? @path "^\\w?./"))
(list (tuple . (string) @path . [(identifier) (attribute)] @handler) @route
  (#match? @path "^r?.\\^?/") (#match? @handler "Handler$|(Socket|View|Page)$"))

(assignment left: (identifier) @name
  right: (call arguments: (_ (_ name: (identifier) @_key value: (string) @path)))
  (#any-of? @_key "prefix" "url_prefix")) @route.group
(call function: (identifier) @_function arguments: (_ . (string) @path)
  (#eq? @_function "Mount")) @route.group
(call function: (identifier) @_function arguments: (_ . (string) @path . (_ function: (identifier) @_include) @route.group)
  (#any-of? @_function "path" "re_path") (#eq? @_include "include"))
(call function: (_ object: (_) @owner attribute: (_) @_function)
  arguments: (_ . (identifier) @name (_ name: (identifier) @_key value: (string) @path))
  (#any-of? @_function "include_router" "register_blueprint") (#any-of? @_key "prefix" "url_prefix")) @route.group
