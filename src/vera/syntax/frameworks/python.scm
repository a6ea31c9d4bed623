;; only if \.environ|getenv|\b(?:env(?:\.\w+)?|config)\(\s*["']|from os import
; A bare `environ` comes below: in most files it is a web request's.
(subscript value: (attribute) @_environ subscript: (_) @env (#match? @_environ "^_?os\\.environb?$"))
(comparison_operator . (_) @env . (attribute) @_environ (#match? @_environ "^_?os\\.environb?$"))
(assignment left: (subscript value: (_) @_environ subscript: (_) @unlisted) (#match? @_environ "environb?$"))
(delete_statement (subscript subscript: (_) @unlisted))
(call function: (_) @_function @site arguments: (_ . [(string) @env (identifier) @env (attribute) @env (binary_operator) @env (call) @env (keyword_argument value: (_) @env)])
  (#match? @_function "^((\\w+\\.)?getenvb?|_?os\\.environb?\\.get)$"))
(call function: (_) @_function @site arguments: (_ . (string) @env)
  (#match? @_function "^((decouple\\.)?config|env|env\\.(?!set|pop|read_env)[a-z_]+)$")
  (#match? @env "^.[A-Z][A-Z0-9_]+.$"))

;; only if \benv\.db(?:_url)?\((?:\)|default)|dj_database_url\.config
(call function: (attribute) @env arguments: (_) @_arguments
  (#any-of? @env "env.db" "env.db_url" "dj_database_url.config") (#not-match? @_arguments "^\\(\\s*[\"']|\\benv=") (#set! variable "DATABASE_URL"))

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

;; only if BaseSettings|class \w+\(\w*Settings\):
; pydantic reads a variable for each field, under its alias or else its name.
(class_definition superclasses: (_) @_bases body: (_ (assignment left: (identifier) @target @site
    right: (call arguments: (_ (_ name: (identifier) @_key value: [(string) @env (call arguments: (_ . (string) @env))])))))
  (#any-of? @_key "alias" "validation_alias" "env") (#set! base "BaseSettings") (#set! prefix "around"))
(class_definition superclasses: (_) @_bases body: (_ (assignment left: (identifier) @env type: (_) @_type))
  (#set! base "BaseSettings") (#not-match? @env "^(_|model_config$)") (#not-match? @_type "^ClassVar")
  (#set! literal "true") (#set! spelling "upper") (#set! library "pydantic") (#set! prefix "around"))
((class_definition) @_text @env.prefix (#set! library "pydantic") (#set! scan "\\benv_prefix[\"']?\\s*[=:]\\s*(?P<path>[\"']\\w*[\"'])"))

;; only if envvar\s*=
(keyword_argument name: (identifier) @_key value: (string) @env (#eq? @_key "envvar"))

;; only if @(?:[\w.]+\.)?(?:get|post|put|patch|delete|head|options|trace|view)\(\s*(?:path=)?\w?["'][/"'{]|@[\w.]*(?i:app|api|router|routes|bp|blueprint)\.|@[\w.]*(?:websocket|action)\(|[rR]oute\(|add_(?:get|post|put|patch|delete|head|options|view|url_rule|resource)\(|web\.(?:get|post|put|patch|delete|head|options|view)\(|(?:\b(?:re_)?path|\burl|URLSpec|router\w*\.register)\(\s*[rf]?["']|urlpatterns|\(\s*r?["']\^?/.*(?:Handler|Socket|View|Page)
(decorator (call
  function: [(identifier) @method (_ object: (_) @router attribute: (identifier) @method)]
  arguments: (_ . [(string) @path (keyword_argument value: (string) @path)])) @route
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "trace" "websocket" "websocket_route" "view")
  (#not-match? @router "^(responses|respx|\\w*mock\\w*|cache)$") (#match? @path "^\\w?[\"'](/|[\"']|\\{[\\w.]+\\}/)"))
(decorator (call
  function: (_ object: (_) @router attribute: (identifier) @method)
  arguments: (_ . (_) @path)) @route
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "websocket")
  (#match? @router "(?i)(app|api|router|routes|bp|blueprint)$"))
(decorator (call
  function: [(identifier) @_verb (_ object: (_) @router attribute: (identifier) @_verb)]
  arguments: (_ . (_) @path)) @route
  (#any-of? @_verb "route" "api_route") (#set! method "GET"))
; A REST framework action is served under its own name, unless it gives another.
(decorated_definition (decorator (call function: (_) @_action arguments: (_) @options)) @route definition: (_ name: (_) @path @handler)
  (#match? @_action "(^|\\.)action$") (#match? @options "\\bdetail\\s*=")
  (#set! framework "rest_framework") (#set! method "GET") (#set! literal "true") (#set! suffix "/"))
((call function: (_ object: (_) @router attribute: (identifier) @_register @site)
  arguments: (_ . (string) @path . [(identifier) (attribute)] @handler @target)) @route.resource
  (#eq? @_register "register") (#match? @route.resource "(?i)^[\\w.]*router|viewset") (#set! framework "rest_framework"))

; Routes: tables and registration calls
(call function: (_ object: (_) @router attribute: (identifier) @route)
  arguments: (_ . (string) @method . (string) @path . (_) @handler)
  (#any-of? @route "add_route" "route") (#match? @path "^\\w?./") (#match? @method "^.([A-Z]+|\\*).$"))
(call function: (_ object: (_) @router attribute: (identifier) @route)
  arguments: (_ . [(identifier) (attribute) (call)] @handler . (string) @path)
  (#any-of? @route "add_route" "add_resource") (#match? @path "^\\w?./"))
(call function: (_ object: (_) @router attribute: (identifier) @_add)
  arguments: (_ . [(identifier) (attribute)] @handler . (string) (string) @path @route) (#eq? @_add "add_resource"))
(call function: (_ object: (_) @router attribute: (identifier) @route)
  arguments: (_ . (_) @path . (string)? . [(identifier) (attribute) (call) (lambda) (keyword_argument)] @handler)
  (#eq? @route "add_url_rule"))
(call function: [(identifier) @route @method (_ object: (_) @router attribute: (identifier) @route @method)] @_function
  arguments: (_ . [(string) (keyword_argument)] @path . [(identifier) (attribute) (call) (lambda) (keyword_argument)] @handler)
  (#match? @_function "^((\\w+\\.)*(add_(get|post|put|patch|delete|head|options|view|(api_)?(websocket_)?route)|(API|WebSocket)?Route)|web\\.(get|post|put|patch|delete|head|options|view))$")
  (#match? @path "^(path=)?\\w?.([/{]|.$)"))
(call function: (_ object: (_) @router attribute: (_) @method @route) @_function
  arguments: (_ . [(identifier) (attribute) (binary_operator)] @path . (_) @handler)
  (#match? @_function "router\\.add_(get|post|put|patch|delete|head|options|view|api_route)$"))
(call function: [(identifier) @route (_ attribute: (identifier) @route)] @_function
  arguments: (_ . [(string) (binary_operator) (identifier) (attribute) (keyword_argument)] @path . [(identifier) (attribute) (call) (lambda) (keyword_argument)] @handler)
  (#match? @_function "^((urls\\.)?(re_)?path|((tornado\\.)?web\\.)?(url|URLSpec))$")
  (#not-match? @handler "^(\\w+\\.)?include\\(|^(?!view\\b)\\w+\\s*="))
(list (tuple . (string) @path . [(identifier) (attribute)] @handler) @route
  (#match? @path "^r?.\\^?/") (#match? @handler "Handler$|(Socket|View|Page)$"))

;; only if (?:Router|Blueprint|Namespace|Api)\(|include(?:_router)?\(|register_blueprint|[mM]ount\(|add_(?:router|subapp|namespace)|\.blueprint\(|\.urls\b
(call function: (_) @_class arguments: (_) @options (#match? @_class "(^|\\.)(APIRouter|Router|Blueprint)$") (#set! mountable "true")) @route.router
(call function: (identifier) @_class arguments: (_ . [(identifier) (attribute)] @router) @options (#eq? @_class "Api")) @route.router
(call function: (_) @_class arguments: (_ . (string) @path) (#match? @_class "^(\\w+\\.namespace|Namespace)$")) @route.router
(call function: (_) @_function arguments: (_ . (_) @path . (_ function: (_) @_include arguments: (_ . (_) @target)))
  (#match? @_function "(^|\\.)(path|re_path|url)$") (#match? @_include "(^|\\.)include$")) @route.mount
(call function: (_) @_function arguments: (_ . (_) @path . (attribute attribute: (_) @_urls) @target)
  (#match? @_function "(^|\\.)(path|re_path|url)$") (#eq? @_urls "urls")) @route.mount
(call function: (identifier) @_function arguments: (_ . (_) @path . (_) @target) (#eq? @_function "Mount")) @route.mount
(call function: (_ object: (_) @router attribute: (_) @_function) arguments: (_ . (_) @path . (_) @target)
  (#any-of? @_function "mount" "add_router" "add_subapp")) @route.mount
(call function: (_ object: (_) @router attribute: (_) @_function) arguments: (_ . (_) @target) @options
  (#eq? @_function "include_router")) @route.mount
(call function: (_ object: (_) @router attribute: (_) @_function) arguments: (_ . (_) @target) @options
  (#any-of? @_function "register_blueprint" "blueprint" "add_namespace") (#set! replaces "true")) @route.mount

;; only if from litestar\b
(decorator (call function: (identifier) @method arguments: (_ . [(identifier) (attribute)]? @path)) @route
  (#any-of? @method "get" "post" "put" "patch" "delete" "head"))
(class_definition body: (_ (assignment left: (identifier) @_name right: (_) @path)) @route.group (#eq? @_name "path"))
(call function: (identifier) @_class arguments: (_ (keyword_argument name: (_) @_key value: (_) @target)) @options
  (#eq? @_class "Router") (#eq? @_key "route_handlers")) @route.mount
