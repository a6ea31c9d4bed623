;; only if \.env\b
(member_expression object: (_ property: (_) @_env) @_object property: (_) @env
  (#eq? @_env "env") (#any-of? @_object "process.env" "import.meta.env" "Bun.env" "globalThis.process.env" "process?.env")
  (#not-eq? @env "hasOwnProperty"))
(subscript_expression object: (member_expression) @_object index: (_) @env
  (#any-of? @_object "process.env" "import.meta.env" "Bun.env"))
(variable_declarator name: (object_pattern [
    (shorthand_property_identifier_pattern) @env (pair_pattern key: (_) @env) (object_assignment_pattern left: (_) @env)])
  value: (member_expression) @_object (#any-of? @_object "process.env" "import.meta.env" "Bun.env"))
(binary_expression left: (string) @env "in" right: (member_expression) @_object (#eq? @_object "process.env"))
(assignment_expression left: [
  (_ object: (member_expression) property: (_) @unlisted)
  (_ object: (_ property: (_) @_env) index: (_) @unlisted)] (#eq? @_env "env"))
(unary_expression "delete" argument: [(_ property: (_) @unlisted) (_ index: (_) @unlisted)])
(call_expression function: (_ object: (member_expression) @_object property: (_) @site)
  arguments: (_ . (_) @env) (#eq? @site "get") (#any-of? @_object "Deno.env" "Netlify.env"))

;; only if \benv\s*(?::.*)?=\s*(?:process|import\.meta)\.env\b[^.\[]|\benv\b[^;]*\}\s*(?:from\s*|=\s*(?:require\()?)["']?(?:node:)?process["');\n]
; The file has given the environment the name `env`.
(member_expression object: (identifier) @_env property: (_) @env (#eq? @_env "env"))
(subscript_expression object: (identifier) @_env index: (_) @env (#eq? @_env "env"))
(assignment_expression left: (_ object: (identifier) @_env) @unlisted (#eq? @_env "env"))

;; only if process\.env as\s
(member_expression object: (parenthesized_expression) @_object property: (_) @env (#match? @_object "^\\(process\\.env as\\s"))
(subscript_expression object: (parenthesized_expression) @_object index: (_) @env (#match? @_object "^\\(process\\.env as\\s"))
(assignment_expression left: (_ object: (parenthesized_expression)) @unlisted)
(variable_declarator name: (object_pattern [
    (shorthand_property_identifier_pattern) @env (pair_pattern key: (_) @env) (object_assignment_pattern left: (_) @env)])
  value: (_) @_object (#match? @_object "^process\\.env as\\s"))

;; only if <sql>
; SQL
(call_expression
  function: [(identifier) @site (_ property: (_) @site) (await_expression (_ property: (_) @site))]
  arguments: [
    (template_string) @sql
    (arguments . [(string) (template_string) (identifier) (binary_expression) (member_expression)] @sql)
    (arguments . (object (_ key: (_) @_key value: (_) @sql)))]
  (#match? @site "^(\\$?(query|execute)(Raw)?(Unsafe|Sql|Async)?|query(Array|Object|One|Row)|exec|sql|SQL|raw|unsafe|prepare|run|all|get|get(All|First|Each)(Async|Sync)|(run|exec|prepare)(Async|Sync)|each|any|one|many|none|(one|many)OrNone)$")
  (#any-of? @_key "text" "sql"))

;; only if \.(?:get|post|put|patch|delete|del|head|options|all|ws|route)(?:<.*>)?\(\s*["'`\[]?[/*$]|(?:app|App|server|fastify|oute[rs]?)\s*\.(?:get|post|put|patch|del|head|options|all|ws|on)|\.route\(\s*\{|\.on\(.*,\s*["'`]/|@(?:Get|Post|Put|Patch|Delete|Head|Options|All|Sse)\(|(?:function|const|as) (?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b|method:.*\s*(?:path|url):|(?:path|url):.*\s*method:
; Routes. A client's calls look the same, so a route needs something like a handler, a router's name or a known router.
(call_expression function: (_ object: (_) @name property: (_) @method @route)
  arguments: (_ . [(string) (template_string) (regex)] @path
    [(arrow_function) @handler (function_expression) @handler [(identifier) (member_expression) (call_expression)] @handler @_named] .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "del" "head" "options" "all" "ws") (#match? @path "^(.[/*]|/|`\\$\\{\\w+\\}/)")
  (#match? @_named "(?i:handler|controller|ctrl)|^\\w+\\((async )?\\((_?req|ctx|c)\\b|^(list|get|show|create|add|update|delete|remove|handle)[A-Z]\\w*$")
  (#not-match? @_named "(Dto|Data|Request|Payload|Body|Params|Input|Options|Config|Form)$")
  (#not-match? @name "^(this\\.)?(?i:\\$|jquery|\\$?https?|axios|got|ky|rest|cy|nock\\b.*|(super)?(agent|test)|request|\\w*(client|cache|redis|map|store|storage|db))(\\(|$)"))
(call_expression function: (_ object: (_) @name property: (_) @method @route)
  arguments: (_ . [(string) (template_string) (regex) (array) (identifier)] @path
    [(identifier) (member_expression) (call_expression) (array) (arrow_function) (function_expression)] @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "del" "head" "options" "all" "ws")
  (#not-match? @path "^[A-Z][a-z]") (#match? @name "^(this\\.)?(app|server|fastify|\\w*([rR]outer|[rR]outes?|App))(\\s*\\.(get|post|put|patch|delete|use)\\(|$)"))
(call_expression function: (_ object: (identifier) @name property: (_) @method @route.maybe)
  arguments: (_ . [(string) (template_string)] @path (_) @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "all"))
(call_expression function: (_ object: (call_expression) @path property: (_) @method @route)
  arguments: (_ (_) @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "all")
  (#match? @path "^[\\w.]+\\s*\\.route\\(\\s*[\"'`][^\"'`]*[\"'`]\\s*\\)"))
(call_expression function: (_ object: (identifier) @name property: (_) @_on @route)
  arguments: (_ . [(string) (array)] @method . (string) @path (_) @handler .)
  (#eq? @_on "on") (#match? @path "^./"))
; hapi and Fastify take an object of options.
(object . (_ key: (_) @_first value: [(string) (array)] @method) . (_ key: (_) @_second value: (string) @path)
  [(_ key: (_) @_handler value: (_) @handler) (method_definition name: (_) @_handler @handler) (shorthand_property_identifier) @_handler @handler]
  (#eq? @_first "method") (#any-of? @_second "path" "url") (#any-of? @_handler "handler" "options" "config") (#match? @path "^./")) @route
(object . (_ key: (_) @_first value: (string) @path) . (_ key: (_) @_second value: [(string) (array)] @method)
  [(_ key: (_) @_handler value: (_) @handler) (method_definition name: (_) @_handler @handler) (shorthand_property_identifier) @_handler @handler]
  (#any-of? @_first "path" "url") (#eq? @_second "method") (#any-of? @_handler "handler" "options" "config") (#match? @path "^./")) @route
(call_expression function: (_ property: (_) @_route) arguments: (_ . (object
    (_ key: (_) @_first value: [(string) (array)] @method) (_ key: (_) @_second value: (string) @path)) @route .)
  (#eq? @_route "route") (#eq? @_first "method") (#eq? @_second "url") (#match? @route "\\bhandler\\b"))
(decorator (_ function: (identifier) @method arguments: (_ . (_)? @path))
  (#any-of? @method "Get" "Post" "Put" "Patch" "Delete" "Head" "Options" "All" "Sse")) @route
(export_statement declaration: [
  (function_declaration name: (_) @method @handler)
  (lexical_declaration (variable_declarator name: (_) @method @handler value: [(arrow_function) (function_expression) (call_expression) (identifier)]))]
  (#any-of? @method "GET" "POST" "PUT" "PATCH" "DELETE" "HEAD" "OPTIONS")) @route
(export_specifier name: (_) @handler alias: (_) @method
  (#any-of? @method "GET" "POST" "PUT" "PATCH" "DELETE" "HEAD" "OPTIONS")) @route

(call_expression function: (_ object: (identifier) @owner property: (_) @_use)
  arguments: (_ . (string) @path (identifier) @name .) (#any-of? @_use "use" "route") (#match? @path "^./")) @route.group
(variable_declarator name: (identifier) @name
  value: (_ constructor: (identifier) @_router arguments: (_ (object (_ key: (_) @_key value: (string) @path))))
  (#match? @_router "Router$|^Elysia$") (#eq? @_key "prefix")) @route.group
(variable_declarator name: (identifier) @name
  value: (_ function: (_ property: (_) @_base) arguments: (_ . (string) @path))
  (#eq? @_base "basePath")) @route.group
(variable_declarator name: (identifier) @name value: [(_ function: (_) @_router) (_ constructor: (_) @_router)]
  (#match? @_router "^((\\w+\\.)?\\w*Router|express|[fF]astify|\\w*Hono|Elysia|polka|restify\\.createServer|require\\(.(express|fastify).\\)(\\.Router)?)$")) @route.group
(class_declaration decorator: (decorator (_ function: (identifier) @_controller arguments: (_ . (_) @path)))
  (#match? @_controller "Controller$")) @route.group
(export_statement decorator: (decorator (_ function: (identifier) @_controller arguments: (_ . (_) @path)))
  (#match? @_controller "Controller$")) @route.group
