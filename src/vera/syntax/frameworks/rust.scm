;; only if \b(?:env|dotenvy?)::|env!|\benv = "
((call_expression function: (scoped_identifier) @site arguments: (_ . (_) @env .)) (#match? @site "\\b(?:env|dotenvy?)::var(?:_os)?$"))
((call_expression function: (identifier) @site arguments: (_ . (string_literal) @env .)) (#any-of? @site "var" "var_os"))
((macro_invocation macro: (_) @site (token_tree . (string_literal) @env))
  (#match? @site "^(?:\\w+::)?(?:env|option_env|dotenv)$"))
((token_tree (identifier) @_module . (identifier) @site . (token_tree . (_) @env .))
  (#any-of? @_module "env" "dotenv" "dotenvy") (#any-of? @site "var" "var_os"))
((token_tree (identifier) @site . "!" . (token_tree . (string_literal) @env)) (#any-of? @site "env" "option_env"))
((attribute (identifier) @_name arguments: (_ (identifier) @site . "=" . (string_literal) @env))
  (#any-of? @_name "arg" "clap" "structopt") (#eq? @site "env"))

;; only if \benvy::
((struct_item body: (_ (field_declaration name: (_) @env))) @_struct
  (#match? @_struct "^(?:pub\\S* )?struct \\w*(?:Config|Env|Settings)\\w*") (#set! literal "true") (#set! spelling "upper") (#set! library "envy"))
((call_expression function: (_) @env.prefix arguments: (_ . (_) @path)) (#eq? @env.prefix "envy::prefixed") (#set! library "envy"))

;; only if <sql>|\bsqlx::query|\b(?:sql_query|query_row|query_map|execute_batch|batch_execute)\(
; sqlx, rusqlite, diesel, postgres, mysql, tiberius and SeaORM
((call_expression function: [(identifier) (scoped_identifier) (generic_function)] @site arguments: (_ . (_) @sql.any .))
  (#match? @site "^(?:sqlx::(?:query(?:_as|_scalar)?|raw_sql)|(?:diesel::)?sql_query)(?:$|::<)"))
((call_expression function: (_ field: (field_identifier) @site) arguments: (_ . (_) @sql.any))
  (#any-of? @site "execute_batch" "batch_execute"))
((call_expression
  function: [
    (identifier) @site (_ name: (identifier) @site) (_ field: (field_identifier) @site)
    (_ function: [(identifier) @site (_ name: (identifier) @site) (_ field: (field_identifier) @site)])]
  arguments: (_ . (_) @sql))
  (#match? @site "^(?:(?:query|exec|execute|prepare|fetch)(?:_\\w+)?|simple_query|(?:raw_)?sql|prep|copy_in|copy_out)$"))
((call_expression function: (scoped_identifier) @site arguments: (_ (_) @sql))
  (#match? @site "\\b(?:QueryBuilder|Query)(?:::<.*>)?::new$|\\bStatement::from_(?:string|sql_and_values)$"))
((macro_invocation macro: (_) @site (token_tree [(string_literal) (raw_string_literal)] @sql))
  (#match? @site "(?:^|::)(?:query(?:_as|_scalar)?(?:_unchecked)?|sql)$"))
((token_tree (identifier) @site . (token_tree . [(string_literal) (raw_string_literal)] @sql))
  (#match? @site "^(?:query|exec|execute|prepare)(?:_\\w+)?$"))

;; only if #\[(?:\w+::)*(?:get|post|put|patch|delete|head|options|route|oai)\(|\.(?:api_route|route|route_service)\(|\.at\(\s*"|\b(?:resource|with_path)\("|warp::path
; Routes as attributes: actix, rocket and poem-openapi
((attribute [(identifier) @method (_ name: (identifier) @method)]
  arguments: (token_tree . (string_literal) @path)) @route
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options") (#not-match? @path "^\"https?:"))
((attribute [(identifier) (scoped_identifier)] @_name arguments: (_) @_text) @route
  (#match? @_name "(?:^|::)(?:route|oai)$")
  (#set! scan "(?P<path>\"/[^\"]*\")(?P<method>(?:,\\s*method\\s*=\\s*\"\\w+\")*)"))

; `.route("/", get(a).post(b))` in axum and poem, one route a verb, and `.route("/", web::get().to(a))` in actix
((call_expression function: (_ field: (field_identifier) @site)
  arguments: (_ . (_) @path . [
    (_ function: [(identifier) @method @route (_ name: (identifier) @method @route) (_ field: (field_identifier) @method @route)]
      arguments: (_ . (_) @handler))
    (_ function: (_ value: (_ function: [(identifier) @method @route (_ name: (identifier) @method @route)] arguments: (_ "(" . ")")))
      arguments: (_ . (_) @handler))
    (_ function: (_ value: [
      (_ function: [(identifier) @method @route (_ name: (identifier) @method @route) (_ field: (field_identifier) @method @route)]
        arguments: (_ . (_) @handler))
      (_ function: (_ value: [
        (_ function: [(identifier) @method @route (_ name: (identifier) @method @route) (_ field: (field_identifier) @method @route)]
          arguments: (_ . (_) @handler))
        (_ function: (_ value: (_ function: [(identifier) @method @route (_ name: (identifier) @method @route) (_ field: (field_identifier) @method @route)]
          arguments: (_ . (_) @handler))))]))]))]))
  (#any-of? @site "route" "at" "api_route")
  (#match? @method "^(?:get|post|put|patch|delete|head|options|trace|connect|any)(?:_service|_with)?$"))
((call_expression function: (_ field: (field_identifier) @site)
  arguments: (_ . (string_literal) @path @route . (_) @handler .))
  (#any-of? @site "route" "route_service" "at") (#match? @path "^\"/")
  (#not-match? @handler "\\b(?:get|post|put|patch|delete|head|options|trace|connect|any)(?:_service|_with)?\\("))

; `.at("/").get(a)` in tide, `Router::with_path("a").get(b)` in salvo, and `web::resource("/").to(a)` in actix
((call_expression
  function: (_
    value: (_
      function: [(identifier) @route (_ name: (identifier) @route) (_ field: (field_identifier) @route)]
      arguments: (_ . (string_literal) @path .)) @_start
    field: (field_identifier) @method)
  arguments: (_ . (_) @handler .))
  (#any-of? @route "at" "with_path" "resource") (#not-match? @_start "\\.at\\(\\s*\"[^/\"][^\"]*\"\\)$")
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "all" "to"))
((call_expression
  function: (_ value: (_ function: [(identifier) @route (_ name: (identifier) @route)] arguments: (_ . (string_literal) @path .)))
  arguments: (_ . (_
    function: (_ value: (_ function: (_) @method)) arguments: (_ . (_) @handler))))
  (#eq? @route "resource") (#match? @method "\\b(?:get|post|put|patch|delete|head|route)$"))
((call_expression function: (_ name: (identifier) @route) @_function arguments: (_ . (string_literal) @path .))
  (#match? @_function "\\b(?:warp::path|web::resource)$"))
((macro_invocation macro: (scoped_identifier) @route (token_tree . (string_literal) @path)) (#eq? @route "warp::path"))

;; only if \.(?:nest|merge|mount|service|configure)\(|scope\(
((call_expression function: (_ field: (field_identifier) @_name) arguments: (_ . (_) @path . (_) @target .) @route.mount)
  (#any-of? @_name "nest" "mount"))
((call_expression function: (_ field: (field_identifier) @_name) arguments: (_ . (_) @target .) @route.mount)
  (#any-of? @_name "merge" "service" "configure"))
; Each call in a chain that starts with `web::scope("/a")`
((call_expression function: (_ value: (_) @_text) arguments: (arguments) @route.group)
  (#match? @_text "^(?:\\w+::)*scope\\(") (#set! scan "(?s)scope\\(\\s*(?P<path>[^()]*?)\\s*\\).*"))
