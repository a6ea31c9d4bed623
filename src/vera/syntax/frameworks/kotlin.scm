; Environment
;; only if getenv|dotenv|environmentVariable|\benv\[
(call_expression . (_) @_reader (call_suffix (value_arguments . (value_argument . (_) @env)))
  (#match? @_reader "^((java\\.lang\\.)?System\\.getenv(\\(\\)\\s*\\.(get|getOrDefault|getOrElse|getValue|containsKey))?|getenv|dotenv\\.get|providers\\.environmentVariable)$"))
(indexing_expression . (_) @_reader (indexing_suffix (_) @env) (#match? @_reader "^(System\\.getenv\\(\\)|dotenv)$"))
(indexing_expression . (simple_identifier) @_reader (indexing_suffix (string_literal) @env)
  (#eq? @_reader "env") (#match? @env "^\"[A-Z][A-Z0-9_]*\"$"))

;; only if @Value\(
((constructor_invocation (user_type) @_name (value_arguments) @_text) (#eq? @_name "Value") (#set! scan "\\$\\{(?P<env>[A-Z][A-Z0-9_]+)[:}]"))

; SQL
;; only if <sql>|createNativeQuery|execute(?:Query|Update)|prepare(?:Statement|Call)|queryFor|execSQL|rawQuery
(call_expression . [(simple_identifier) @site (navigation_expression (navigation_suffix (simple_identifier) @site))]
  (call_suffix (value_arguments . (value_argument [(string_literal) @sql (simple_identifier) @sql (additive_expression) @sql (navigation_expression) @sql
    (call_expression (navigation_expression . (_) @sql))] .)))
  (#match? @site "^(exec|query|prepare|fetch|select|batch|rawQuery|(update|insert|delete|sql|addBatch|SimpleSQLiteQuery)$|(create|compile)\\w*(Query|Update|Statement)$)"))
(call_expression . (navigation_expression (navigation_suffix (simple_identifier) @site))
  (call_suffix (value_arguments . (value_argument . (simple_identifier) @sql.any .)))
  (#match? @site "^(execute(Query|Update)|prepareCall|prepareStatement|createNativeQuery|queryFor(Object|List|Map)|execSQL|rawQuery)$"))
(constructor_invocation (user_type) @site (value_arguments (value_argument (_) @sql .))
  (#match? @site "Query$|^(Select|Insert|Update|Delete|DatabaseView|Sql(Update|Batch|Call))$"))

; Routes by annotation: Spring, Micronaut and JAX-RS. One annotation gives the method, and any gives a part of the path.
;; only if @(?i:get|post|put|patch|delete|head|options|RequestMapping)
(function_declaration (modifiers
  (annotation (constructor_invocation (user_type) @_name (value_arguments (value_argument . (simple_identifier) @_key . (_) @method)))) @route)
  (#eq? @_name "RequestMapping") (#eq? @_key "method"))
(function_declaration (modifiers (annotation [(user_type) @method (constructor_invocation (user_type) @method)]) @route)
  (#match? @method "^(Get|Post|Put|Patch|Delete|Request)Mapping$"))
(function_declaration (modifiers (annotation (user_type) @method) @route)
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$"))
(function_declaration (modifiers (annotation [(user_type) @method (constructor_invocation (user_type) @method)]) @route) (function_body)
  (#match? @method "^(Get|Post|Put|Patch|Delete|Head|Options)$"))
(modifiers (annotation (constructor_invocation (user_type) @_name (value_arguments) @path))
  (#match? @_name "Mapping$") (#match? @path "^\\((\\s*\"[^\"]*\"\\s*,?){2,}\\s*\\)$")) @route.group
(modifiers (annotation (constructor_invocation (user_type) @_name
    (value_arguments (value_argument [(string_literal) @path (collection_literal) @path (simple_identifier) @path (navigation_expression) @path (additive_expression) @path] .) @_argument)))
  (#match? @_name "^(\\w+Mapping|Path|Get|Post|Put|Patch|Delete|Head|Options)$")
  (#match? @_argument "^([\"\\[]|[\\w.]+\\s*($|\\+)|(value|path|uris?)\\s*=)") (#set! member "true")) @route.group
(class_declaration (modifiers (annotation (constructor_invocation (user_type) @_name
    (value_arguments (value_argument [(string_literal) @path (collection_literal) @path (simple_identifier) @path (navigation_expression) @path (additive_expression) @path] .) @_argument))))
  (class_body) @route.group
  (#any-of? @_name "RequestMapping" "Path" "Controller") (#match? @_argument "^([\"\\[]|[\\w.]+\\s*($|\\+)|(value|path)\\s*=)"))
; The grammar often reads a top-level `@Name("...")` as an expression that stands before the class or function.
(source_file (prefix_expression . (annotation (user_type) @method) . (parenthesized_expression (string_literal) @path)) @route
  . (function_declaration (simple_identifier) @handler) (#match? @method "^(Get|Post|Put|Patch|Delete|Request)Mapping$"))
(source_file (prefix_expression) @_text . (class_declaration (class_body) @route.group)
  (#set! scan "@(?:RequestMapping|Path|Controller)\\(\\s*(?:(?:value|path)\\s*=\\s*)?\\[?(?P<path>(?:(?:\"[^\"]*\"|[A-Z][\\w.]*)(?: \\+ )?)+)"))
(source_file (prefix_expression . (annotation)) @_text @route.group
  (#set! scan "(?m)^@(?:RequestMapping|Path|Controller)\\(\\s*(?:(?:value|path)\\s*=\\s*)?\\[?(?P<path>(?:(?:\"[^\"]*\"|[A-Z][\\w.]*)(?: \\+ )?)+)"))
(source_file (prefix_expression . (annotation)) @unlisted (#match? @unlisted "(?m)^@\\w*Client\\b"))
(source_file (prefix_expression) @_annotations . (class_declaration "interface") @unlisted (#match? @_annotations "@\\w*Client\\b"))
(class_declaration (modifiers) @_modifiers "interface" (#match? @_modifiers "@\\w*Client\\b")) @unlisted

; Routes by call: Ktor, Spring's router DSL, Javalin and Vert.x
;; only if \b(?:(?i:get|post|put|patch|delete|head|options)|webSocket|ws|sse|route)(?:\(\s*["A-Z]|(?:<.*>)?\s*\{|<)
((call_expression . (simple_identifier) @method
  (call_suffix (value_arguments . (value_argument [(string_literal) (call_expression)] @path .) .) (annotated_lambda) @handler)) @route
  (#match? @method "^((?i:get|post|put|patch|delete|head|options)|webSocket|sse)$") (#match? @path "^(\"(?!\\w+://)|Regex)")
  (#not-match? @route "^put\\(\"\\w(?s:(?!.*\\bcall\\b))"))
(call_expression . (simple_identifier) @method
  (call_suffix (value_arguments . (value_argument . [(simple_identifier) (navigation_expression)] @path .) .) (annotated_lambda) @handler)
  (#match? @method "^(get|post|put|patch|delete|head|options)$") (#match? @handler "\\bcall\\.")) @route
(statements (call_expression . (simple_identifier) @method (call_suffix . (type_arguments)? . (annotated_lambda) @handler)) @route
  (#match? @method "^(get|post|put|patch|delete|head|options|webSocket|sse)$") (#match? @handler "\\bcall\\b|\\bincoming\\b|\\bsend\\("))
(call_expression . (simple_identifier) @_name (call_suffix (annotated_lambda (lambda_literal (statements
    (call_expression . (simple_identifier) @method (call_suffix . (type_arguments)? . (annotated_lambda) @handler)) @route))))
  (#any-of? @_name "route" "routing" "authenticate") (#match? @method "^(get|post|put|patch|delete|head|options|webSocket|sse)$"))
(call_expression . (simple_identifier) @method
  (call_suffix (value_arguments . (value_argument (string_literal) @path) . (value_argument) @handler .))
  (#match? @method "^(?i:get|post|put|patch|delete|head|options)$") (#match? @handler "::\\w+$")) @route
(call_expression . (navigation_expression . (_) @_router (navigation_suffix (simple_identifier) @method @site))
  (call_suffix (value_arguments . (value_argument . (string_literal) @path) (value_argument)? @handler))
  (#match? @method "^(get|post|put|patch|delete|head|options|ws)$") (#match? @path "^\"/")
  (#match? @_router "^((app|\\w*[rR]outer|routing|route|javalin|\\w+\\.routes)$|(Javalin|Spark)\\.)")) @route
(call_expression . (simple_identifier) @_name
  (call_suffix (value_arguments . (value_argument (string_literal) @path) . (value_argument) @method) (annotated_lambda))
  (#eq? @_name "route") (#match? @method "^HttpMethod\\.")) @route
(call_expression . (simple_identifier) @_name
  (call_suffix (value_arguments . (value_argument) @path .) (annotated_lambda) @route.group)
  (#any-of? @_name "route" "path"))
; A function that is called in a group declares its routes there.
(call_expression . (simple_identifier) @_name (call_suffix (annotated_lambda (lambda_literal (statements
    (call_expression . (simple_identifier) @target (call_suffix (value_arguments) .)) @route.mount))))
  (#any-of? @_name "route" "authenticate"))
(call_expression . (navigation_expression . (string_literal) @path (navigation_suffix (simple_identifier) @_name))
  (call_suffix (annotated_lambda) @route.group)
  (#eq? @_name "nest"))
