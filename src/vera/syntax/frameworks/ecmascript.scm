;; only if \.env\b
(member_expression object: (_ property: (_) @_env) @_object property: (_) @env
  (#eq? @_env "env") (#match? @_object "^((globalThis\\??\\.)?process|import\\.meta|Bun)\\s*[?!]?\\.env$")
  (#not-eq? @env "hasOwnProperty"))
(subscript_expression object: (member_expression) @_object index: (_) @env
  (#match? @_object "^((globalThis\\??\\.)?process|import\\.meta|Bun)\\s*[?!]?\\.env$"))
(variable_declarator name: (object_pattern [
    (shorthand_property_identifier_pattern) @env (pair_pattern key: (_) @env) (object_assignment_pattern left: (_) @env)])
  value: (member_expression) @_object (#match? @_object "^((globalThis\\??\\.)?process|import\\.meta|Bun)\\s*[?!]?\\.env$"))
(binary_expression left: (string) @env "in" right: (member_expression) @_object (#eq? @_object "process.env"))
(assignment_expression left: [
  (_ object: (member_expression) property: (_) @unlisted)
  (_ object: (_ property: (_) @_env) index: (_) @unlisted)] (#eq? @_env "env"))
(unary_expression "delete" argument: [(_ property: (_) @unlisted) (_ index: (_) @unlisted)])
(call_expression function: (_ object: (member_expression) @_object property: (_) @site)
  arguments: (_ . (_) @env) (#eq? @site "get") (#any-of? @_object "Deno.env" "Netlify.env"))

;; only if \benv\s*(?::.*)?=\s*(?:process|import\.meta)\.env\b[^.\[]|\benv\b[^;]*\}\s*(?:from\s*|=\s*(?:require\()?)["']?(?:(?:node:)?process["');\n]|\$env/dynamic)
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

;; only if [cC]onfig\w*\.get(?:OrThrow)?\b|(?:clean|create)Env|\(process\.env\)|\benv: *["']|\$env/|\benv\.get\(
; Nest, env-var, envalid, T3, a schema that parses the environment, convict and SvelteKit
(call_expression function: (_ object: (_) @_source property: (_) @site) arguments: (_ . (string) @env)
  (#any-of? @site "get" "getOrThrow") (#match? @_source "(?i)(config(service)?|\\benv)$") (#match? @env "^.[A-Z][A-Z0-9_]+.$"))
(call_expression function: (identifier) @_reader arguments: (_ (object [
    (pair key: (_) @env) (pair key: (_) @_part value: (object (pair key: (_) @env)))]))
  (#any-of? @_reader "cleanEnv" "createEnv") (#not-match? @_part "(?i)runtime") (#match? @env "^[A-Z][A-Z0-9_]+$"))
(pair key: (_) @_key value: (string) @env (#eq? @_key "env") (#match? @env "^.[A-Z][A-Z0-9_]+.$"))
(import_statement (_ (named_imports (_ name: (_) @env))) source: (_) @_module (#match? @_module "^.\\$env/static/") (#set! literal "true"))

;; only if (?:[pP]arse|validate(?:Sync)?)\(process\.env\b
(call_expression function: (_ property: (_) @_schema) arguments: (_ . (object (pair key: (_) @env)))
  (#any-of? @_schema "object" "keys") (#match? @env "^[A-Z][A-Z0-9_]+$"))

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

;; only if \.(?:get|post|put|patch|delete|del|head|options|all|ws|route)(?:<.*>)?\(\s*(?:["'`\[]?[/*$]|[\w.]+\s*[+,]|["'][\w.-]+["'], ["']/)|(?:app|App|server|fastify|oute[rs]?)(?:\s*\.(?:get|post|put|patch|del|head|options|all|ws|on)|\[)|\.route\(\s*\{|ts-rest|\.on\(.*,\s*["'`]/|@(?:Get|Post|Put|Patch|Delete|Head|Options|All|Sse)\(|(?:function|const|as) (?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b|export (?:const )?\{[^}]*\b(?:GET|POST|PUT|DELETE)\b|\.resource\(|method:.*\s*(?:path|url):|(?:path|url):.*\s*method:
; Routes. A client's calls look the same, so a route needs something like a handler, a router's name or a known router.
(call_expression function: (_ object: (identifier) @router property: (_) @method @route)
  arguments: (_ . (string) @_name . (string) @path (_) @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete") (#match? @path "^./") (#match? @router "(?i)route|^api$|s$") (#not-match? @_name "/"))
(call_expression function: (_ object: (_) @router property: (_) @method @route)
  arguments: (_ . [(string) (template_string) (regex) (binary_expression)] @path
    [(arrow_function) @handler (function_expression) @handler [(identifier) (member_expression) (call_expression)] @handler @_named] .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "del" "head" "options" "all" "ws") (#match? @path "^(.[/*]|/|`\\$\\{[\\w.]+\\}/|[\\w.]+\\s*\\+\\s*./)")
  (#match? @_named "(?i:handler|controller|ctrl)|^\\w+\\((async )?\\((_?req|ctx|c)\\b|^(list|get|show|create|add|update|delete|remove|handle)[A-Z]\\w*$")
  (#not-match? @_named "(Dto|Data|Request|Payload|Body|Params|Input|Options|Config|Form)$")
  (#not-match? @router "^(this\\.)?(?i:\\$|jquery|\\$?https?|axios|got|ky|rest|cy|nock\\b.*|(super)?(agent|test)|request|\\w*(client|cache|redis|map|store|storage|db))(\\(|$)"))
(call_expression function: (_ object: (_) @router property: (_) @method @route)
  arguments: (_ . [(string) (template_string) (regex) (array) (identifier) (member_expression) (binary_expression) (subscript_expression) (call_expression)] @path
    [(identifier) (member_expression) (call_expression) (array) (arrow_function) (function_expression)] @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "del" "head" "options" "all" "ws")
  (#not-match? @path "^[A-Z][a-z]\\w*$") (#match? @router "^(this\\.)?(app|server|fastify|\\w*([rR]outer|[rR]outes?|App))(\\s*\\.(get|post|put|patch|delete|use)\\(|$)|^new (Hono|Elysia)\\b|^(express\\.)?Router\\(")
  (#not-match? @router "\\.route\\(\\s*[^,]*?\\)"))
(call_expression function: (_ object: [(identifier) (member_expression)] @router property: (_) @method @route.maybe)
  arguments: (_ . [(string) (template_string) (identifier) (member_expression) (binary_expression)] @path (_) @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "all"))
(call_expression function: (subscript_expression object: (_) @router index: (_) @method) @route arguments: (_ . (_) @path (_) @handler .)
  (#match? @router "^(this\\.)?(app|server|fastify|\\w*[rR]outer)$"))
(call_expression function: (_ object: (call_expression) @router property: (_) @method @route)
  arguments: (_ (_) @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "all")
  (#match? @router "^[\\w.]+\\s*\\.route\\(\\s*[^,()]+\\)"))
(call_expression function: (_ object: (identifier) @router property: (_) @_on @route)
  arguments: (_ . [(string) (array)] @method . (string) @path (_) @handler .)
  (#eq? @_on "on") (#match? @path "^./"))
; hapi, Fastify and ts-rest take an object of options.
((object (pair key: (_) @_method value: [(string) (array)])) @route @options ; a second pair would cost cubic time
  (#eq? @_method "method") (#match? @route "\\b(path|url)\\s*:") (#match? @route "\\b(handler|responses)\\b") (#set! framework "options_object"))
(call_expression function: (_ object: (identifier) @_router property: (_) @_resource) arguments: (_ . (string) @path . (_) @handler .)
  (#any-of? @_router "router" "Route") (#eq? @_resource "resource") (#set! framework "adonis") (#set! dotted "true")) @route.resource
(decorator (_ function: (identifier) @method arguments: (_ . (_)? @path))
  (#any-of? @method "Get" "Post" "Put" "Patch" "Delete" "Head" "Options" "All" "Sse") (#set! framework "nest")) @route
(class_declaration decorator: (decorator (_ function: (identifier) @_controller arguments: (_ . (_) @path)))
  (#match? @_controller "Controller$") (#set! framework "nest")) @route.group
(export_statement decorator: (decorator (_ function: (identifier) @_controller arguments: (_ . (_) @path)))
  (#match? @_controller "Controller$") (#set! framework "nest")) @route.group
; Exports that are named after a method, in a file whose path is the route's
(export_statement declaration: [
  (function_declaration name: (_) @method @handler)
  (lexical_declaration (variable_declarator name: (_) @method @handler value: [(arrow_function) (function_expression) (call_expression) (identifier)]))]
  (#any-of? @method "GET" "POST" "PUT" "PATCH" "DELETE" "HEAD" "OPTIONS") (#set! by_file "true")) @route
([(export_specifier name: (_) @handler alias: (_) @method) (export_specifier name: (_) @handler @method !alias)] @route
  (#any-of? @method "GET" "POST" "PUT" "PATCH" "DELETE" "HEAD" "OPTIONS") (#set! by_file "true"))
(export_statement declaration: (_ (variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @method @route) value: (_) @handler))
  (#any-of? @method "GET" "POST" "PUT" "PATCH" "DELETE" "HEAD" "OPTIONS") (#set! by_file "true"))

;; only if \.(?:use|route|register|mount|group|prefix|basePath|setGlobalPrefix)\(|Router\b|express|[fF]astify|Hono|Elysia|polka|restify
(call_expression function: (_ object: (_) @router property: (_) @_use)
  arguments: (_ . [(string) (template_string) (binary_expression) (array) (identifier) (member_expression)] @path (_) @target .)
  (#any-of? @_use "use" "route" "mount") (#match? @path "^[\"'`\\[]|[+|?]|(?i:path|prefix|base|url|root|api|version)\\w*$|(^|\\.)[A-Z][A-Z0-9_]+$")) @route.mount
(call_expression function: (_ object: (_) @router property: (_) @_use) arguments: (_ . (_) @path (_) @target .)
  (#eq? @_use "use") (#set! doubtful "true")) @route.mount
(call_expression function: (_ object: (_) @router property: (_) @_use) arguments: (_ . (_) @path (_) @target . (_))
  (#eq? @_use "use") (#match? @target "^[\\w.]*(?i:route)") (#set! doubtful "true")) @route.mount
(call_expression function: (_ object: (_) @router property: (_) @_use) arguments: (_ [(identifier) (member_expression) (call_expression)] @target .)
  (#eq? @_use "use")) @route.mount
(call_expression function: (_ object: (_) @router property: (_) @_register) arguments: (_ . (_) @target) @options
  (#eq? @_register "register")) @route.mount
(call_expression function: (call_expression function: (identifier) @_require) @target arguments: (_ . (identifier) @router)
  (#eq? @_require "require")) @route.mount
(expression_statement (call_expression function: (identifier) @target arguments: (_ . (identifier) @router .)) @route.mount
  (#match? @router "^(app|api|v\\d+|\\w*[rR]outer)$"))
(call_expression function: (_ object: (_) @router property: (_) @_group) arguments: (_ . (string) @path [(arrow_function) (function_expression)] @route.group .)
  (#eq? @_group "group"))
(call_expression function: (_ property: (_) @_group) arguments: (_ . (arrow_function) @route.group .) @options (#eq? @_group "group"))
(call_expression function: (_ object: (_) @router property: (_) @_base) arguments: (_ . (_) @path .)
  (#any-of? @_base "basePath" "route") (#not-match? @path "^[{\\[]")) @route.router
(expression_statement (call_expression function: (_ object: (identifier) @target property: (_) @_prefix) arguments: (_ . (_) @path .)) @route.mount
  (#eq? @_prefix "prefix"))
([(call_expression function: (_) @_class arguments: (_) @options) (new_expression constructor: (_) @_class arguments: (_) @options)] @route.router
  (#match? @_class "^((\\w+\\.)?\\w*Router|require\\(.express.\\)\\.Router)$") (#set! mountable "true"))
([(call_expression function: (_) @_class arguments: (_) @options) (new_expression constructor: (_) @_class arguments: (_) @options)] @route.router
  (#match? @_class "^(express|[fF]astify|\\w*Hono|Elysia|polka|restify\\.createServer|require\\(.(express|fastify).\\))$"))
(call_expression function: (_ property: (_) @_set) arguments: (_ . (_) @path) (#eq? @_set "setGlobalPrefix") (#set! framework "nest")) @route.base

;; only if @Module\(|RouterModule\.register
; Nest serves a module's controllers under the path that the module is registered with.
(pair key: (_) @_key value: (array) @target (#eq? @_key "controllers") (#set! framework "nest")) @route.mount
(object (pair key: (_) @_path value: (_) @path) (pair key: (_) @_key value: [(identifier) (array)] @target)
  (#eq? @_path "path") (#any-of? @_key "module" "children") (#set! framework "nest")) @route.mount

;; only if [pP]rocedure\b
; tRPC
(_ [key: (property_identifier) name: (identifier)] @handler @site value: (call_expression function: (_ object: (_) @_base property: (_) @_kind)) @route
  (#any-of? @_kind "query" "mutation" "subscription") (#match? @_base "^[\\w.\\s]*[pP]rocedure\\b") (#set! procedure "true") (#set! framework "trpc"))

;; only if fetchRequestHandler|createExpressMiddleware|trpcServer|createOpenApi
(call_expression function: (_) @_adapter arguments: (_ (object [(pair key: (_) @_key value: (_) @path) (shorthand_property_identifier) @_key @path] @route.base))
  (#eq? @_key "endpoint") (#match? @_adapter "fetchRequestHandler$|trpcServer$") (#set! framework "trpc"))
(call_expression function: (_) @_adapter arguments: (_ (object [(pair key: (_) @_key value: (_) @path) (shorthand_property_identifier) @_key @path] @route.base))
  (#eq? @_key "endpoint") (#match? @_adapter "createOpenApi\\w*$") (#set! framework "openapi"))
(arguments . (string) @path (call_expression function: (_) @_adapter) @route.base (#match? @_adapter "createExpressMiddleware$") (#set! framework "trpc"))
(arguments . (string) @path (call_expression function: (_) @_adapter) @route.base (#match? @_adapter "createOpenApi\\w*$") (#set! framework "openapi"))
