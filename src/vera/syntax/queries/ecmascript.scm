; What JavaScript and TypeScript share.

; Definitions
(function_declaration name: (_) @name body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name body: (_) @body) @definition.function
(class_declaration name: (_) @name body: (_) @body) @definition.class
(method_definition name: (_) @name body: (_) @body) @definition.method
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @definition.class
(variable_declarator name: (identifier) @name value: [
  (_ body: (_) @body)
  (parenthesized_expression [(arrow_function) (function_expression)])]) @definition.function
(variable_declarator name: (identifier) @name
  value: (_ function: (_) @_wrapper arguments: (_ . [(arrow_function) (function_expression)]))
  (#match? @_wrapper "^(\\w+\\.)?(memo|forwardRef|useCallback|observer|debounce|throttle|once|memoize|cache|asyncHandler)$")) @definition.function
(pair key: [(property_identifier) (string)] @name
  value: (_ body: (_) @body)) @definition.method
(assignment_expression left: (_ property: (_) @name) right: (class !name body: (_) @body)
  (#not-eq? @name "exports")) @definition.class
(assignment_expression
  left: (_
    object: (_ object: (_) @owner property: (_) @_prototype) property: (_) @name)
  right: (_ body: (_) @body)
  (#eq? @_prototype "prototype")) @definition.method
(assignment_expression left: [(identifier) @name (_ property: (_) @name)]
  right: (_ body: (_) @body)
  (#not-eq? @name "exports")) @definition.function
(function_expression name: (_) @name @entry @ignore body: (_) @body) @definition.function
(class name: (_) @name body: (_) @body) @definition.class
(program (lexical_declaration "const" (variable_declarator name: (identifier) @name) @definition.constant))
(program [
  (lexical_declaration "let" (variable_declarator name: (identifier) @name) @definition.variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable)])
(export_statement declaration: (lexical_declaration "const" (variable_declarator name: [
  (identifier) @name (object_pattern (shorthand_property_identifier_pattern) @name)]) @definition.constant))
(export_statement declaration: [
  (lexical_declaration "let" (variable_declarator name: (identifier) @name) @definition.variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable)])

(decorator) @decorator
((method_definition name: (_) @entry)
  (#match? @entry "^(constructor$|\\[|(toString|toJSON|valueOf|render|then|shouldComponentUpdate)$|component(Did|Will)|getDerived|ng[A-Z]|on(Module|Application)|\\w+edCallback$)"))
; What an object literal holds is called by whoever receives the object.
(object [(method_definition name: (_) @override) (pair key: (_) @override value: [(arrow_function) (function_expression)])])
(assignment_expression left: (_ property: (_) @entry) right: [(arrow_function) (function_expression)]
  (#match? @entry "^(on[a-z]+|handler|toString|toJSON)$"))
(export_statement "default" declaration: (_ name: (_) @entry))
(export_statement declaration: [(function_declaration name: (_) @entry) (lexical_declaration (variable_declarator name: (_) @entry))]
  (#match? @entry "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|handler|middleware|loader|action|load|metadata|generate(Metadata|StaticParams)|get(ServerSide|Static)(Props|Paths)|activate|deactivate)$"))

; Text
[(comment) (hash_bang_line)] @comment
[(string) (template_string) (regex)] @string
(template_substitution) @code
(pair key: (property_identifier) @ignore)
(statement_identifier) @ignore

; Calls. With type arguments the grammar binds `await` tighter than the call.
(call_expression function: [
  (identifier) @call
  (_ property: (_) @call)
  (await_expression [(identifier) @call (_ property: (_) @call)])])
(new_expression constructor: [(identifier) @call (_ property: (_) @call)])
(decorator [(identifier) @call (_ property: (_) @call)])

; Imports. A default import is taken to have the name that it was exported under.
(import_statement (import_clause [
  (identifier) @import
  (named_imports (import_specifier name: (_) @import alias: (_)? @alias))]) source: (_) @module)
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (_) @import.module)
(import_statement . source: (_) @import.module)
(export_statement (export_clause (export_specifier name: (_) @import alias: (_)? @alias)) source: (_) @module)
(export_statement "*" source: (_) @import.all)
(export_statement (namespace_export (identifier) @alias) source: (_) @import.module)

; An export under another name is an import from no module.
(export_statement "default" @alias [value: (identifier) @import declaration: (_ name: (_) @import)])
(export_statement (export_clause (export_specifier name: (_) @import alias: (_)? @alias)) !source)
(assignment_expression left: (member_expression) @_exports right: [(identifier) @import (_ name: (_) @import)]
  (#eq? @_exports "module.exports") (#set! alias "default"))
(assignment_expression left: (_ object: (_) @_exports property: (_) @alias) right: (identifier) @import
  (#any-of? @_exports "exports" "module.exports") (#not-eq? @alias @import))

; Variables and fields
[(statement_block) (arrow_function) (function_declaration) (function_expression) (generator_function) (generator_function_declaration)
  (method_definition) (for_statement) (for_in_statement) (catch_clause)] @locals
(variable_declarator name: (identifier) @local value: [
  (_ constructor: [(identifier) (member_expression)] @type)
  (string) @value (template_string) @value (binary_expression) @value])
(variable_declarator name: (identifier) @local)
(arrow_function parameter: (identifier) @local)
(catch_clause parameter: (identifier) @local)
(for_in_statement left: (identifier) @local)
(shorthand_property_identifier_pattern) @local
(pair_pattern value: (identifier) @local)
(array_pattern (identifier) @local)
(rest_pattern (identifier) @local)
(assignment_pattern left: (identifier) @local)
(assignment_expression left: (_ object: (this) property: (_) @field)
  right: [(_ constructor: [(identifier) (member_expression)] @type) (identifier) @value])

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

;; only if require\(|await import\(
(variable_declarator name: (identifier) @alias value: [
  (_ function: (identifier) @_require arguments: (_ . (string) @import.module))
  (await_expression (_ function: (import) arguments: (_ . (string) @import.module)))]
  (#eq? @_require "require"))
(variable_declarator
  name: (object_pattern [(shorthand_property_identifier_pattern) @import (pair_pattern key: (_) @import value: (identifier) @alias)])
  value: [
    (_ function: (identifier) @_require arguments: (_ . (string) @module))
    (await_expression (_ function: (import) arguments: (_ . (string) @module)))]
  (#eq? @_require "require"))
(variable_declarator name: (identifier) @alias
  value: (_
    object: (_ function: (identifier) @_require arguments: (_ . (string) @module))
    property: (_) @import)
  (#eq? @_require "require"))

;; only if inherits\(|setPrototypeOf\(|prototype = Object\.create
(call_expression function: (_) @_inherits arguments: (_ . (identifier) @name . [(identifier) (member_expression)] @supertype)
  (#match? @_inherits "^(\\w+\\.)?inherits$"))
(call_expression function: (_) @_function
  arguments: (_ . (_ object: (_) @name property: (_) @_prototype) . (_ object: (_) @supertype property: (_) @_prototype))
  (#eq? @_function "Object.setPrototypeOf") (#eq? @_prototype "prototype"))
(assignment_expression left: (_ object: (_) @name property: (_) @_prototype)
  right: (_ function: (_) @_function arguments: (_ . (_ object: (_) @supertype property: (_) @_prototype)))
  (#eq? @_function "Object.create") (#eq? @_prototype "prototype"))
