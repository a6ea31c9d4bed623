; Definitions
(class_definition name: (identifier) @name body: (_) @body) @definition.class
(function_definition name: (identifier) @name body: (_) @body) @definition.function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type_alias
(module (assignment left: (identifier) @name type: (type) @_type (#match? @_type "TypeAlias$")) @definition.type_alias)
(module (assignment left: (identifier) @name right: (lambda)) @definition.function)
((assignment left: (identifier) @name) @definition.constant (#match? @name "^_*[A-Z][A-Z0-9_]*$"))
(module (assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @definition.variable)
(module [
  (if_statement consequence: (_ (assignment left: (identifier) @name) @definition.variable))
  (try_statement body: (_ (assignment left: (identifier) @name) @definition.variable))])

((function_definition name: (identifier) @entry)
  (#match? @entry "^(__\\w+__|main|lambda_handler|pytest_\\w+|visit_\\w+|do_[A-Z]+|(setUp|tearDown)\\w*|(setup|teardown)_(method|class|module|function))$"))
((function_definition name: (identifier) @test) (#match? @test "^test(_|[A-Z]|$)"))
((class_definition name: (identifier) @entry) (#match? @entry "^(Meta|Config|Media|Migration|Command|Test[A-Z_]\\w*)$"))
(module (assignment left: (identifier) @entry (#match? @entry "^(__\\w+__|urlpatterns|app_name|application|pytestmark|pytest_plugins)$")))
(decorator) @decorator
((decorator) @modifier
  (#match? @modifier "^@(\\w+\\.)?(staticmethod|classmethod|property|cached_property|dataclass|cache|lru_cache|(async)?contextmanager|final|overload|setter|deleter)\\b"))

; Text
(comment) @comment
(module . (string) @comment)
(class_definition body: (_ . (string) @comment))
(function_definition body: (_ . (string) @comment))
(string) @string
(interpolation) @code
(type_conversion) @string
(format_specifier) @string
(format_expression) @code
(keyword_argument name: (identifier) @ignore)
(keyword_pattern . (identifier) @ignore)

; A quoted annotation is a type, unless it is a literal's value or metadata.
(typed_parameter type: (_ (string (string_content) @code)))
(typed_default_parameter type: (_ (string (string_content) @code)))
(function_definition return_type: (_ (string (string_content) @code)))
(assignment type: (_ (string (string_content) @code)))
(generic_type (identifier) @_generic (type_parameter (_ (string (string_content) @code)))
  (#not-match? @_generic "^(Literal|Annotated)$"))

; Calls. The grammar sometimes binds a star tighter than the call, as in `[*f()]`.
(call function: [
  (identifier) @call
  (_ attribute: (identifier) @call)
  (list_splat [(identifier) @call (_ attribute: (identifier) @call)])])
; `type(x).name = value` parses as an alias.
(type_alias_statement "type" @call left: (_ (attribute)))
(decorator [(identifier) @call (_ attribute: (identifier) @call)])

; Imports
(import_statement name: [(dotted_name) @import.module (aliased_import name: (_) @import.module alias: (_) @alias)])
(import_from_statement module_name: (_) @module
  name: [(dotted_name) @import (aliased_import name: (_) @import alias: (_) @alias)])
(import_from_statement module_name: (_) @import.all (wildcard_import))

; Variables and fields
[(function_definition) (lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @locals
(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)
(parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(default_parameter name: (identifier) @local)
(typed_parameter . (identifier) @local type: (type) @type)
(typed_default_parameter name: (identifier) @local type: (type) @type)
(list_splat_pattern (identifier) @local)
(dictionary_splat_pattern (identifier) @local)
(pattern_list (identifier) @local)
(tuple_pattern (identifier) @local)
(for_statement left: (identifier) @local)
(for_in_clause left: (identifier) @local)
(named_expression name: (identifier) @local)
(as_pattern_target (identifier) @local)
(as_pattern . (_ function: (_) @type) alias: (as_pattern_target (identifier) @local)
  (#match? @type "^([\\w.]+\\.)?_?[A-Z]\\w*$"))
(except_clause (as_pattern . [(identifier) (attribute)] @type alias: (as_pattern_target (identifier) @local)))
(assignment left: [(identifier) @local (_ object: (identifier) @_self attribute: (identifier) @field)]
  type: (type) @type (#eq? @_self "self"))
(assignment left: [(identifier) @local (_ object: (identifier) @_self attribute: (identifier) @field)]
  right: (_ function: (_) @type) (#eq? @_self "self") (#match? @type "^([\\w.]+\\.)?_?[A-Z]\\w*$"))
(assignment left: (_ object: (identifier) @_self attribute: (identifier) @field) right: (identifier) @value
  (#eq? @_self "self"))
(assignment left: (identifier) @local right: [
  (string) @value
  (concatenated_string) @value
  (parenthesized_expression [(string) (concatenated_string) (binary_operator)] @value)
  (binary_operator) @value
  (_ function: (_ object: (string) @value))])
(assignment left: (identifier) @local)
(class_definition body: (_ (assignment left: (identifier) @field type: (type)? @type)))
(class_definition body: (_ (assignment left: (identifier) @field right: (_ function: (_) @type)))
  (#match? @type "^([\\w.]+\\.)?_?[A-Z]\\w*$"))

(class_definition superclasses: (argument_list [(identifier) @supertype (attribute) @supertype (subscript value: (_) @supertype)]))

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
