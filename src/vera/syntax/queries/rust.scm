; Definitions. A macro counts as a function.
(function_item name: (identifier) @name body: (block) @body) @definition.function
(function_signature_item name: (identifier) @name) @definition.function
(macro_definition name: (identifier) @name) @definition.function
(struct_item name: (type_identifier) @name) @definition.struct
(union_item name: (type_identifier) @name) @definition.struct
(enum_item name: (type_identifier) @name) @definition.enum
(trait_item name: (type_identifier) @name) @definition.trait
(type_item name: (type_identifier) @name) @definition.type_alias
(associated_type name: (type_identifier) @name) @definition.type_alias
(const_item name: (identifier) @name) @definition.constant
(static_item name: (identifier) @name) @definition.variable
(mod_item name: (identifier) @name body: (declaration_list)) @definition.module
(impl_item type: [
  (type_identifier) @name (generic_type) @name (scoped_type_identifier) @name (primitive_type) @name
  (reference_type type: (_) @name) (pointer_type type: (_) @name) (dynamic_type trait: (_) @name)]) @scope

; The body of a macro that wraps whole items (`cfg_net! { pub fn ... }`) is parsed again, as a block.
((macro_invocation macro: (_) @_macro (token_tree . "{") @inject)
  (#not-match? @_macro "quote")
  (#match? @inject "(?m)(?:^|[{)]|pub|async)[ \t]*(?:fn|struct|enum|trait|type|mod|use|impl|static|const)[ <]")
  (#set! language "rust"))

; What needs no caller
((function_item name: (identifier) @entry) (#eq? @entry "main"))
(impl_item trait: (_) body: (declaration_list [
  (function_item name: (identifier) @override)
  (type_item name: (type_identifier) @override)
  (const_item name: (identifier) @override)]))
((attribute_item) @_attribute . (attribute_item)? . (attribute_item)? . [(function_item name: (identifier) @test) (mod_item name: (identifier) @test)]
  (#match? @_attribute "^#\\[(?:cfg\\(test\\)|[\\w:]*(?:test|test_case|bench)\\b)"))
((attribute_item) @modifier
  (#match? @modifier "^#\\[(?:allow|cfg|cfg_attr|cold|deny|deprecated|derive|doc|expect|inline|must_use|non_exhaustive|repr|serde|track_caller|warn)\\b"))
((attribute_item) @decorator
  (#not-match? @decorator "^#\\[(?:allow|cfg|cfg_attr|cold|deny|deprecated|derive|doc|expect|inline|must_use|non_exhaustive|repr|serde|track_caller|warn)\\b"))

; Words that are no references
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
(field_initializer field: (field_identifier) @ignore)
(enum_variant name: (identifier) @ignore)

; Calls. A macro's arguments are bare tokens, where a call is a word directly before a parenthesis.
(call_expression function: [
  (identifier) @call (_ name: (identifier) @call) (_ field: (field_identifier) @call)])
(generic_function function: [
  (identifier) @call (_ name: (identifier) @call) (_ field: (field_identifier) @call)])
(macro_invocation macro: [(identifier) @call (_ name: (identifier) @call)])
(struct_expression name: [(type_identifier) @call (scoped_type_identifier name: (type_identifier) @call)])
((token_tree _ @call . (token_tree . "("))
  (#match? @call "^(?!(?:all|any|cfg|derive|fn|for|if|in|let|match|mut|not|pub|return|while)$)[^\\W\\d]\\w*$"))

; Imports
(use_declaration argument: [
  (scoped_identifier path: (_) @module name: (identifier) @import)
  (use_as_clause path: (scoped_identifier path: (_) @module name: (identifier) @import) alias: (identifier) @alias)
  (use_as_clause path: (identifier) @import.module alias: (identifier) @alias)])
(scoped_use_list path: (_) @module list: (use_list [
  (identifier) @import
  (use_as_clause path: (identifier) @import alias: (identifier) @alias)]))
(use_list [
  (scoped_identifier path: (_) @module name: (identifier) @import)
  (use_as_clause path: (scoped_identifier path: (_) @module name: (identifier) @import) alias: (identifier) @alias)])
(use_wildcard (_) @import.all)

; Variables
(parameter pattern: (identifier) @local type: (_) @type)
(let_declaration pattern: (identifier) @local)
(let_declaration pattern: (identifier) @local type: (_) @type)
(let_declaration pattern: (identifier) @local !type value: (struct_expression name: (_) @type))
((let_declaration pattern: (identifier) @local !type
  value: (_ function: (scoped_identifier path: (_) @type name: (identifier) @_constructor)))
  (#match? @_constructor "^(?:new|default|from|with_\\w+)$")
  (#match? @type "(?:^|::)(?!(?:Arc|Box|Pin|Rc)$)[A-Z]\\w*$"))
(let_declaration pattern: (identifier) @local value: [(string_literal) (raw_string_literal)] @value)
(const_item name: (identifier) @local value: [(string_literal) (raw_string_literal)] @value)
(static_item name: (identifier) @local value: [(string_literal) (raw_string_literal)] @value)
(closure_parameters (identifier) @local)
(for_expression pattern: (identifier) @local)
((tuple_pattern (identifier) @local) (#match? @local "^[a-z_]"))
((tuple_struct_pattern type: (_) (identifier) @local) (#match? @local "^[a-z_]"))
(field_declaration name: (field_identifier) @field @ignore type: (_) @type)

; Trait implementations and supertraits
((impl_item trait: (_) @supertype type: [
  (reference_type type: (_) @name)
  (type_identifier) @name (generic_type) @name (scoped_type_identifier) @name (primitive_type) @name
  (tuple_type) @name (array_type element: (_) @name) (pointer_type) @name (dynamic_type) @name (unit_type) @name]) @_impl
  (#not-match? @_impl "^impl(?:<[^{]*>)? !"))
(trait_item name: (type_identifier) @name
  bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @supertype))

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
(let_declaration pattern: (identifier) @local value: [(macro_invocation) (call_expression)] @value)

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

; Prefixes: `.nest("/a", routes)` and `web::scope("/a").route(...)`
((call_expression function: (_ field: (field_identifier) @_name)
  arguments: (_ . (string_literal) @path) @route.group)
  (#eq? @_name "nest"))
((call_expression
  function: (_ value: [
    (_ function: (_ name: (identifier) @_name) arguments: (_ . (string_literal) @path))
    (_ function: (_ value: [
      (_ function: (_ name: (identifier) @_name) arguments: (_ . (string_literal) @path))
      (_ function: (_ value:
        (_ function: (_ name: (identifier) @_name) arguments: (_ . (string_literal) @path))))]))])
  arguments: (arguments) @route.group)
  (#eq? @_name "scope"))

;; only if \{[A-Z][A-Z0-9_]+[:}]
; A format string names a constant between braces.
((macro_invocation macro: (_) @_macro (token_tree [(string_literal) (raw_string_literal)] @_text))
  (#match? @_macro "(^|::)(format(_args)?|e?print(ln)?|write(ln)?|panic|unreachable|(debug_)?assert\\w*|trace|debug|info|warn|error|bail|anyhow|ensure)$")
  (#set! scan "\\{\\{|\\{(?P<code>[A-Z][A-Z0-9_]+)[:}]"))
