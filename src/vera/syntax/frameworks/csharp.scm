; Environment
;; only if GetEnvironmentVariable|Env\.Get
(invocation_expression function: (_) @_reader arguments: (_ . (_ (_) @env .))
  (#match? @_reader "^([\\w.:]*\\.)?(GetEnvironmentVariable|Env\\.Get(String|Int|Bool))$"))
(element_access_expression expression: (invocation_expression) @_reader subscript: (bracketed_argument_list (argument) @env)
  (#match? @_reader "GetEnvironmentVariables\\(\\)$"))

;; only if [cC]onfig\w*(?:\["[A-Z]|\.GetValue<)
; A key of the configuration in upper case is a variable's name.
(element_access_expression expression: (_) @_source subscript: (_ (_ (string_literal) @env))
  (#match? @_source "(?i)config(uration)?$") (#match? @env "^.[A-Z][A-Z0-9_]+.$"))
(invocation_expression function: (_) @_reader arguments: (_ . (_ (string_literal) @env))
  (#match? @_reader "(?i)config(uration)?\\.GetValue<") (#match? @env "^.[A-Z][A-Z0-9_]+.$"))

; SQL: Dapper, EF Core and ADO.NET
;; only if <sql>|FromSql|ExecuteSql|(?i:SqlQuery)|Command(?:Text|\()
(invocation_expression function: (_ name: (_) @site) arguments: (_ . (_ (_) @sql.any .))
  (#match? @site "^(FromSql|ExecuteSql|SqlQuery|CreateSQLQuery)"))
(invocation_expression
  function: [(_ name: (_) @site) (identifier) @site]
  arguments: (_ . (_ (_) @sql .))
  (#match? @site "^(Query|Execute|Sql$|Fetch|Create(Command|Query)$)"))
(object_creation_expression type: (_) @site arguments: (_ . (_ (_) @sql .))
  (#match? @site "(Command|DataAdapter|CommandDefinition)$"))
(object_creation_expression type: (_) @site arguments: (_ . (argument . (identifier) @sql.any) . (argument))
  (#match? @site "(?i)(sql|sqlite|oracle|odbc|oledb)Command$"))
(implicit_object_creation_expression (argument_list . (_ (_) @sql .) . (argument) @_connection) (#match? @_connection "(?i)^_?(\\w*conn|con$|cn$)")) @site
(assignment_expression left: [(identifier) @site (_ name: (identifier) @site)] right: (_) @sql.any
  (#eq? @site "CommandText"))

; Routes by attribute. One attribute gives the method, and any gives a part of the path.
;; only if [\[,]\s*(?:(?:[\w.]+\.)?Http[A-Z]|Route\b)
(method_declaration (attribute_list (attribute name: [(identifier) @method (qualified_name name: (_) @method)]
    (attribute_argument_list . (attribute_argument !name (_) @path))?) @route) name: (identifier) @handler
  (#match? @method "^Http(Get|Post|Put|Patch|Delete|Head|Options)(Attribute)?$") (#set! absolute "true"))
(method_declaration (attribute_list (attribute name: (identifier) @_name (attribute_argument_list) @method) @route) name: (identifier) @handler
  (#eq? @_name "AcceptVerbs"))
((method_declaration (attribute_list (attribute name: (identifier) @_name) @route) name: (identifier) @handler) @_method
  (#eq? @_name "Route") (#not-match? @_method "[\\[,]\\s*(AcceptVerbs|Http(Get|Post|Put|Patch|Delete|Head|Options))\\b"))
(method_declaration (attribute_list (attribute name: (identifier) @_name (attribute_argument_list . (attribute_argument (_) @path))))
  (#eq? @_name "Route") (#set! member "true") (#set! absolute "true")) @route.group
(class_declaration (attribute_list (attribute name: (identifier) @_name (attribute_argument_list . (attribute_argument (_) @path))))
  (#any-of? @_name "Route" "RoutePrefix")) @route.group

;; only if \bclass \w+Controller\w*\b
; The project's own attribute may extend one of those.
(class_declaration (attribute_list (attribute name: (_) @_name) @options)
  (#not-match? @_name "^(Route|RoutePrefix|ApiController|Authorize)$") (#set! subclass "true")) @route.group
(method_declaration (attribute_list (attribute name: (_) @_name) @route @options) name: (identifier) @handler
  (#not-match? @_name "^(Route|AcceptVerbs|Http(Get|Post|Put|Patch|Delete|Head|Options)|Produces\\w*|Authorize)$") (#set! subclass "true"))

;; only if \[action\]
; Under such a prefix, a public method needs no attribute.
(class_declaration (attribute_list) @_prefix body: (_ (method_declaration name: (identifier) @handler @route) @_method)
  (#match? @_prefix "\\[action\\]") (#match? @_method "^(\\[.*\\]\\s*)*public (?!static|override)")
  (#not-match? @_method "[\\[,]\\s*(Http[A-Z]|Route|AcceptVerbs|NonAction)"))

; Routes by call: minimal APIs
;; only if \.Map(?:Get|Post|Put|Patch|Delete|Methods|HealthChecks|Hub|Group|\w*Route|\(\s*")
(invocation_expression function: (_ expression: (_) @router name: (identifier) @method @site)
  arguments: (_ . (argument) @path . (argument) @handler .)
  (#match? @method "^Map(Get|Post|Put|Patch|Delete)$")) @route
(invocation_expression function: (_ expression: (_) @router name: (identifier) @site)
  arguments: (_ . (argument (string_literal) @path) . (argument)? @method . (argument) @handler .)
  (#any-of? @site "Map" "MapMethods") (#match? @path "^\"/")) @route
(invocation_expression function: (_ expression: (_) @router name: (_) @site)
  arguments: (_ . (argument (string_literal) @path))
  (#match? @site "^Map(HealthChecks$|Hub<)")) @route
(invocation_expression function: (_ name: (identifier) @site)
  arguments: (_ . (argument) . (argument (string_literal) @path))
  (#any-of? @site "MapControllerRoute" "MapRoute" "MapHttpRoute")) @route
(invocation_expression function: (_ expression: (_) @router name: (identifier) @_name) arguments: (_ . (argument) @path)
  (#eq? @_name "MapGroup")) @route.router
