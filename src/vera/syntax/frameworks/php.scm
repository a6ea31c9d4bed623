; Environment. `$_SERVER` also holds the request, under well-known keys.
;; only if env\s*\(|Env::|_ENV|_SERVER
(function_call_expression function: (_) @site arguments: (arguments . (argument (_) @env .)) (#match? @site "^\\\\?(getenv|env)$"))
(scoped_call_expression scope: (name) @_env name: (name) @site arguments: (arguments . (argument (_) @env .))
  (#eq? @_env "Env") (#any-of? @site "get" "getOrFail"))
(subscript_expression . (variable_name) @_env . (_) @env (#eq? @_env "$_ENV"))
(subscript_expression . (variable_name) @_env . [(string) (encapsed_string)] @env
  (#eq? @_env "$_SERVER") (#match? @env "^.[A-Z][A-Z0-9_]*.$")
  (#not-match? @env "^.(HTTPS?|REQUEST|SERVER|REMOTE|SCRIPT|PHP|QUERY|CONTENT|DOCUMENT|GATEWAY|REDIRECT|ORIG|PATH_INFO|PATH_TRANSLATED|AUTH_TYPE)(_|.$)"))
(assignment_expression left: (subscript_expression) @unlisted)
(unset_statement) @unlisted

; SQL: PDO, mysqli, Doctrine, Laravel and WordPress
;; only if <sql>|<<<|DB::|->(?:query|prepare|exec|executeQuery|executeStatement)\(\s*\$
(member_call_expression name: (name) @site arguments: (arguments . (argument (_) @sql .))
  (#match? @site "^(?i:exec|\\w*query$|prepare|fetch|iterate|select|get_(results|row|var|col)$|(insert|update|delete|statement|unprepared|addSql|run)$)"))
(nullsafe_member_call_expression name: (name) @site arguments: (arguments . (argument (_) @sql .))
  (#any-of? @site "query" "prepare" "exec"))
(member_call_expression object: (_) @_database name: (name) @site arguments: (arguments . (argument (variable_name) @sql.any))
  (#any-of? @site "query" "prepare" "exec" "executeQuery" "executeStatement")
  (#match? @_database "(?i)[$>](pdo|dbh?|mysqli|conn|connection|wpdb)$"))
(scoped_call_expression scope: (_) @_facade name: (name) @site arguments: (arguments . (argument (_) @sql.any .))
  (#match? @_facade "\\bDB$")
  (#match? @site "^(select\\w*|insert|update|delete|statement|affectingStatement|unprepared|scalar|cursor)$"))
(function_call_expression function: (_) @site arguments: (arguments (argument (_) @sql .))
  (#match? @site "^\\\\?(mysqli?|pg|sqlsrv|sqlite|oci|odbc|db)_\\w*(query|prepare|parse|exec)"))

; Routes by attribute: Symfony
;; only if (?:#\[|,)\s*[\w\\]*\b(?:Route|Get|Post|Put|Patch|Delete|Prefix)\s*[(\]]|@Route
(method_declaration (attribute_list (attribute_group
  (attribute . (_) @_name (arguments (argument name: (name) @_key (_) @method .))) @route)) name: (name) @handler
  (#match? @_name "\\bRoute$") (#eq? @_key "methods"))
(method_declaration (attribute_list (attribute_group (attribute . (name) @method) @route)) name: (name) @handler
  (#match? @method "^(Route|Get|Post|Put|Patch|Delete)$"))
(attribute . (_) @_name (arguments (argument [(string) (encapsed_string) (class_constant_access_expression) (binary_expression)] @path) @_argument)
  (#match? @_name "\\b(Route|Get|Post|Put|Patch|Delete)$")
  (#match? @_argument "^(path\\b|['\"]|\\w+::)")) @route.group
(class_declaration (attribute_list (attribute_group (attribute . (_) @_name (arguments . (argument [(string) (encapsed_string) (class_constant_access_expression) (binary_expression)] @path) @_argument))))
  body: (_) @route.group
  (#match? @_name "\\b(Route|Prefix)$") (#match? @_argument "^(path\\b|['\"]|\\w+::)"))
((class_declaration (attribute_list (attribute_group (attribute . (name) @_name (arguments (argument name: (name) @_key (_) @method .)?)) @route))
  name: (name) @handler body: (_) @_body)
  (#eq? @_name "Route") (#eq? @_key "methods") (#match? @_body "function __invoke") (#not-match? @_body "#\\[Route"))
(declaration_list (comment) @_text . (method_declaration name: (name) @handler)
  (#set! scan "(?P<route>@Route)\\([\\s*]*(?:path\\s*=\\s*)?(?P<path>\"[^\"]*\")(?:[^@]*?methods\\s*=\\s*(?P<method>\\{[^}]*|\"\\w+))?"))
(program (comment) @_text . (class_declaration) @route.group (#set! scan "@Route\\(\\s*(?P<path>\"[^\"]*\")"))

; Routes by call: Laravel, Lumen and Slim
;; only if Router?(?:Facade)?::|withRouting|(?:::|->)(?:(?:apiR|r)esources?|group|addGroup|addRoute)\(|\$(?:this->)?(?:app|\w*[rR]outer|routes?|group|r)\s*->(?:get|post|put|patch|delete|options|any|add)\(|->(?:get|post|put|patch|delete|options|any)\(\s*['"][/'"]|->(?:map|match)\(\s*\[?\s*['"]
(scoped_call_expression scope: (_) @_router name: (name) @method arguments: (arguments . (argument) @path . (argument)? @handler)
  (#match? @_router "Router?(Facade)?$")
  (#match? @method "^(get|post|put|patch|delete|options|any)$")) @route
(scoped_call_expression scope: (_) @_router name: (name) @_name arguments: (arguments . (argument) @path)
  (#match? @_router "Router?(Facade)?$") (#any-of? @_name "view" "redirect" "permanentRedirect" "inertia") (#set! method "GET")) @route
(_ name: (name) @_name @site arguments: (arguments . (argument) @path . (argument) @handler) @options
  (#eq? @_name "resource") (#match? @handler "::class$|Controller") (#set! dotted "true")) @route.resource
(_ name: (name) @_name @site arguments: (arguments . (argument) @path . (argument) @handler) @options
  (#eq? @_name "apiResource") (#set! dotted "true") (#set! without "create edit")) @route.resource
(scoped_call_expression scope: (_) @_router name: (name) @_name @site arguments: (arguments . (argument) @path . (argument) @handler) @options
  (#eq? @_router "Route") (#eq? @_name "singleton") (#set! dotted "true") (#set! singular "true") (#set! without "create store destroy")) @route.resource
(_ name: (name) @_name arguments: (arguments . (argument (_ (array_element_initializer . (_) @path . (_) @handler) @route.resource)))
  (#eq? @_name "resources") (#match? @handler "::class$") (#set! dotted "true"))
(_ name: (name) @_name arguments: (arguments . (argument (_ (array_element_initializer . (_) @path . (_) @handler) @route.resource)))
  (#eq? @_name "apiResources") (#set! dotted "true") (#set! without "create edit"))
(scoped_call_expression scope: (_) @_router name: (name) @_name arguments: (arguments . (argument) @method . (argument) @path . (argument) @handler)
  (#match? @_router "Router?(Facade)?$") (#eq? @_name "match")) @route
(member_call_expression object: (_) @_router name: (name) @method @site arguments: (arguments . (argument) @path . (argument) @handler .)
  (#match? @method "^(get|post|put|patch|delete|options|any)$")
  (#match? @_router "^(\\\\?Router?::|\\$(this->)?(app|\\w*[rR]outer|routes?|group|r)$)")
  (#not-match? @handler "^\\[\\s*(\\]|['\"][^,]*=>(?!.*@))")) @route
(member_call_expression object: (variable_name) name: (name) @method @site
  arguments: (arguments . (argument [(string) (encapsed_string)] @path) . (argument [(anonymous_function) (arrow_function)] @handler) .)
  (#match? @method "^(get|post|put|patch|delete|options|any)$") (#match? @path "^.(/|.$)") (#match? @handler "^[^)]*\\$(req|res)")) @route
(member_call_expression object: (_) @_router name: (name) @site arguments: (arguments . (argument) @method . (argument) @path . (argument) @handler)
  (#any-of? @site "map" "match" "addRoute") (#match? @method "^\\[?\\s*['\"](?i:get|post|put|patch|delete|options|head)['\"]")) @route
(member_call_expression object: (variable_name) @_router name: (name) @_name arguments: (arguments . (argument) . (argument) @path .)
  (#eq? @_router "$routes") (#eq? @_name "add") (#match? @path "^./")) @route
(member_call_expression name: (name) @_name arguments: (arguments . (argument [(string) (encapsed_string)] @path) . (argument) @route.group)
  (#any-of? @_name "group" "addGroup"))
(_ name: (name) @_name arguments: (arguments . (argument (array_creation_expression)) @options . (argument) @target) (#eq? @_name "group")) @route.mount
(member_call_expression object: (_) @options name: (name) @_name arguments: (arguments . (argument) @target .) (#eq? @_name "group")) @route.mount
([(require_expression (_) @target) (require_once_expression (_) @target) (include_expression (_) @target)] @route.mount)
(arguments (argument name: (name) @_name (_) @target .) @route.mount (#eq? @_name "api") (#set! path "api")) @options

;; only if \\Route as
; The file has given the facade another name.
(scoped_call_expression scope: (name) @_facade name: (name) @method arguments: (arguments . (argument) @path . (argument) @handler .)
  (#match? @method "^(get|post|put|patch|delete|options|any)$") (#not-match? @_facade "^(Cache|Config|Cookie|DB|Http|Lang|Redis|Request|Session|Storage|Arr)$")) @route
