; Environment
;; only if getenv|env(?:ironment)?\.get
(method_invocation name: (identifier) @site arguments: (argument_list . (_) @env) (#eq? @site "getenv"))
(method_invocation object: [(method_invocation) (identifier)] @_source name: (identifier) @site
  arguments: (argument_list . [(string_literal) (identifier) (field_access)] @env)
  (#any-of? @site "get" "getOrDefault" "containsKey") (#match? @_source "^((System\\.)?getenv\\(\\)|dotenv)$"))
(method_invocation object: (identifier) @_source name: (identifier) @site arguments: (argument_list . (string_literal) @env)
  (#any-of? @site "get" "getOrDefault") (#any-of? @_source "env" "environment") (#match? @env "^\"[A-Z][A-Z0-9_]*\"$"))

; Where the whole environment is kept in a variable, an upper-case key is read from it.
;; only if =\s*System\.getenv\(\);
(method_invocation object: (identifier) name: (identifier) @site arguments: (argument_list . (string_literal) @env)
  (#any-of? @site "get" "getOrDefault") (#match? @env "^\"[A-Z][A-Z0-9_]*\"$"))

;; only if @Value\(
(annotation name: (identifier) @_name arguments: (_) @_text (#eq? @_name "Value") (#set! scan "\\$\\{(?P<env>[A-Z][A-Z0-9_]+)[:}]"))

; SQL
;; only if <sql>|@Query|create\w*Query|execute(?:Query|\w*Update)|prepare(?:Statement|Call|dQuery)|queryFor|execSQL|rawQuery
(method_invocation name: (identifier) @site arguments: (argument_list . (_) @sql.any)
  (#match? @site "^(execute(Query|(Large)?Update)|prepare(Statement|Call)|create(Native|SQL)Query|queryFor(Object|List|Map|RowSet|Stream)|execSQL|rawQuery|preparedQuery)$"))
(method_invocation name: (identifier) @site arguments: (argument_list . (_) @sql)
  (#match? @site "^(exec|query|prepare|fetch|select|batch|(update|insert|delete|sql|resultQuery|addBatch)$|(create|compile)\\w*(Query|Update|Statement|Call|Script)$)"))
(method_invocation name: (identifier) @site arguments: (argument_list . (identifier) . (string_literal) @sql)
  (#any-of? @site "query" "update" "insert" "execute" "batch"))
(method_invocation name: (identifier) @site arguments: (argument_list . (string_literal) @sql.any)
  (#eq? @site "createQuery"))
(annotation name: (identifier) @site
  arguments: (annotation_argument_list [
    (string_literal) @sql (binary_expression) @sql (identifier) @sql (field_access) @sql
    (element_value_array_initializer . (_) @sql)
    (element_value_pair value: (_) @sql)])
  (#match? @site "Query$|^(Select|Insert|Update|Delete|Subselect|DatabaseView|Sql(Update|Batch|Call)?|SQL[A-Z]\\w+)$"))
(annotation name: (identifier) @site arguments: (annotation_argument_list . (string_literal) @sql.any)
  (#eq? @site "Query") (#match? @sql.any "^\"+\\s*(?i:from)\\s"))

; Routes by annotation: Spring, Micronaut, JAX-RS and servlets. One annotation gives the method, and any gives a part of the path.
;; only if @[\w.]*(?:Mapping|WebServlet|ServerEndpoint|\b(?i:get|post|put|patch|delete|head|options))\b
(method_declaration (modifiers
  (annotation name: (identifier) @_name arguments: (annotation_argument_list (element_value_pair key: (identifier) @_key value: (_) @method))) @route)
  (#eq? @_name "RequestMapping") (#eq? @_key "method"))
(method_declaration (modifiers [(annotation name: (_) @method) (marker_annotation name: (_) @method)] @route)
  (#match? @method "(^|\\.)(Get|Post|Put|Patch|Delete|Request)Mapping$"))
(method_declaration (modifiers (marker_annotation name: (_) @method) @route)
  (#match? @method "(^|\\.)(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$"))
(method_declaration (modifiers [(annotation name: (identifier) @method) (marker_annotation name: (identifier) @method)] @route) body: (_)
  (#match? @method "^(Get|Post|Put|Patch|Delete|Head|Options)$"))
(class_declaration (modifiers (annotation name: (identifier) @_name) @route) name: (identifier) @handler
  (#any-of? @_name "WebServlet" "ServerEndpoint"))
(modifiers (annotation name: (_) @_name arguments: (annotation_argument_list [
    (string_literal) @path (identifier) @path (field_access) @path (binary_expression) @path
    (element_value_array_initializer) @path
    (element_value_pair key: (identifier) @_key
      value: [(string_literal) @path (identifier) @path (field_access) @path (binary_expression) @path (element_value_array_initializer) @path])]))
  (#match? @_name "(^|\\.)(\\w+Mapping|Path|Get|Post|Put|Patch|Delete|Head|Options|WebServlet|ServerEndpoint)$")
  (#match? @_key "^(value|path|uris?|urlPatterns)$") (#set! member "true")) @route.group
(_ (modifiers (annotation name: (identifier) @_name arguments: (annotation_argument_list [
    (string_literal) @path (identifier) @path (field_access) @path (binary_expression) @path
    (element_value_array_initializer) @path
    (element_value_pair key: (identifier) @_key
      value: [(string_literal) @path (identifier) @path (field_access) @path (binary_expression) @path (element_value_array_initializer) @path])])))
  body: [(class_body) (interface_body)] @route.group
  (#any-of? @_name "RequestMapping" "Path") (#match? @_key "^(value|path)$"))
(class_declaration (modifiers (annotation name: (identifier) @_name arguments: (annotation_argument_list . (string_literal) @path)))
  body: (_) @route.group
  (#eq? @_name "Controller") (#match? @path "^\"/"))
(interface_declaration (modifiers (_ name: (identifier) @_name)) (#match? @_name "Client$")) @unlisted

;; only if @ApplicationPath
(annotation name: (identifier) @_name arguments: (_ . (_) @path) (#eq? @_name "ApplicationPath")) @route.base

; Routes by call: Javalin, Spark, Helidon, Spring's router functions, Vert.x and the JDK's server
;; only if "[/{]|[jJ]avalin|[sS]park|[rR]outer|createContext
(method_invocation object: (_) @_router name: (identifier) @method @site
  arguments: (argument_list . (string_literal) @path . [(lambda_expression) (method_reference)] @handler)
  (#match? @method "^((?i:get|post|put|patch|delete|head|options)|ws|sse|any)$") (#match? @path "^\"/")
  (#not-match? @_router "^[\\w.]*(?i:client|cache|map|handlers|routes|template|http|store|registry)\\w*(\\(\\))?$")) @route
(method_invocation object: (_) @_router name: (identifier) @method @site
  arguments: (argument_list . [(string_literal) (identifier) (field_access) (binary_expression)] @path .
    [(lambda_expression) (method_reference) (identifier) (field_access) (object_creation_expression) (method_invocation)] @handler)
  (#match? @method "^((?i:get|post|put|patch|delete|head|options)|ws|sse|createContext)$")
  (#match? @_router "^((this\\.)?(app|\\w*[sS]erver|\\w*[rR]outer|routing|rules|javalin|\\w+\\.routes)$|(Spark|Javalin|RouterFunctions)\\b|route\\(\\))")) @route
(method_invocation !object name: (identifier) @method
  arguments: (argument_list . (string_literal) @path [(lambda_expression) (method_reference)] @handler)
  (#match? @method "^(get|post|put|patch|delete|head|options|ws|sse)$")) @route
(expression_statement (method_invocation !object name: (identifier) @method
  arguments: (argument_list . (string_literal) @path . [(identifier) (field_access) (object_creation_expression)] @handler .)) @route
  (#match? @method "^(get|post|put|patch|delete|head|options|crud)$") (#match? @path "^\"[/{]")
  (#match? @handler "(?i)controller|handler|route"))
(expression_statement (method_invocation !object name: (identifier) @method
  arguments: (argument_list . [(lambda_expression) (method_reference)] @handler .)) @route
  (#match? @method "^(get|post|put|patch|delete)$") (#match? @handler "^\\(?(ctx|context)\\b|(Controller|Handler|Api)::"))
(argument_list . (method_invocation name: (identifier) @method arguments: (argument_list . (string_literal) @path .)) @route .
  [(lambda_expression) (method_reference)] @handler
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$"))
(method_invocation
  object: (method_invocation name: (identifier) @method arguments: (argument_list . (string_literal) @path .)) @route
  name: (identifier) @_name arguments: (argument_list . (_) @handler)
  (#any-of? @_name "handler" "blockingHandler" "respond") (#match? @method "^(get|post|put|patch|delete|head|options|route)$"))
(method_invocation object: (identifier) @_router name: (identifier) @method
  arguments: (argument_list . (string_literal) @path .)
  (#match? @method "^(get|post|put|patch|delete|head|options|route)$") (#match? @_router "[rR]outer$") (#match? @path "^\"/")) @route
(method_invocation object: (identifier) @_router name: (identifier) @_name
  arguments: (argument_list . (field_access) @method . (string_literal) @path)
  (#any-of? @_name "route" "addHttpHandler") (#match? @_router "(?i)router$|app$")) @route
(method_invocation name: (identifier) @_name arguments: (argument_list . (string_literal) @path . (lambda_expression) @route.group)
  (#eq? @_name "path"))
