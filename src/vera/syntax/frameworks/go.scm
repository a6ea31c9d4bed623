;; only if \.(?:Getenv|LookupEnv)\(
(call_expression function: (selector_expression operand: (identifier) @_package field: (_) @site) arguments: (argument_list . (_) @env)
  (#any-of? @site "Getenv" "LookupEnv") (#any-of? @_package "os" "syscall"))

;; only if (?:env|envconfig):"|EnvVars?\b
; Tags for caarlos0/env, cleanenv, envconfig and go-flags, and the flags of urfave/cli
(field_declaration tag: (_) @_text (#set! scan "\\b(?:env|envconfig):\\\\?\"(?P<env>[A-Za-z_]\\w*)"))
((keyed_element) @_text (#match? @_text "^(EnvVars?:|Sources:\\s*cli\\.EnvVars)") (#set! scan "\"(?P<env>\\w+)\""))

;; only if envconfig\.(?:Must)?Process\(
; envconfig reads a variable for each field, also without a tag.
(type_spec name: (_) @_name type: (struct_type (_ (field_declaration name: (_) @env) @_field))
  (#match? @_name "(?i)conf|env|spec|settings") (#match? @_field "split_words:") (#not-match? @_field "envconfig:|ignored:")
  (#set! literal "true") (#set! library "envconfig") (#set! spelling "words"))
(type_spec name: (_) @_name type: (struct_type (_ (field_declaration name: (_) @env) @_field))
  (#match? @_name "(?i)conf|env|spec|settings") (#match? @env "^[A-Z]") (#not-match? @_field "envconfig:|ignored:")
  (#set! literal "true") (#set! library "envconfig") (#set! spelling "upper"))
(call_expression function: (_) @env.prefix arguments: (_ . (_) @path)
  (#match? @env.prefix "^envconfig\\.(Must)?Process$") (#set! library "envconfig") (#set! suffix "_"))

;; only if viper
; With AutomaticEnv, each key is read from a variable too.
(call_expression function: (selector_expression field: (_) @site) arguments: (argument_list . (_) (_) @env) (#any-of? @site "BindEnv" "MustBindEnv"))
(call_expression function: (selector_expression field: (_) @site) arguments: (argument_list . (_) @env .)
  (#any-of? @site "BindEnv" "MustBindEnv") (#set! library "viper") (#set! spelling "upper"))
(call_expression function: (selector_expression operand: (_) @_viper field: (_) @site) arguments: (argument_list . (_) @env .)
  (#match? @_viper "(?i)(viper(\\(\\))?|\\bv\\w?|conf|cfg|config)$") (#match? @site "^(IsSet|Get(String\\w*|U?[iI]nt\\w*|Bool|Float64|Duration|Time|SizeInBytes)?)$")
  (#set! library "viper") (#set! spelling "upper") (#set! needs "env.automatic"))
(call_expression function: (selector_expression field: (_) @env.automatic) (#eq? @env.automatic "AutomaticEnv") (#set! library "viper"))
(call_expression function: (selector_expression field: (_) @env.prefix) arguments: (argument_list . (_) @path)
  (#eq? @env.prefix "SetEnvPrefix") (#set! library "viper") (#set! suffix "_"))

;; only if <sql>
; The statement may follow a context or a destination.
(call_expression function: (selector_expression field: (_) @site)
  arguments: (argument_list [(interpreted_string_literal) (raw_string_literal) (identifier) (binary_expression) (selector_expression) (call_expression)] @sql)
  (#match? @site "^((Must|Named)?(Exec|Query|QueryRow|Prepare|PrepareNamed|Get|Select)x?(Context)?|Raw|NewRaw|RawQuery|SQL|Queue)$"))

;; only if \.(?:Handle|Static(?:FS)?\("|Match\(\[|(?:GET|POST|PUT|PATCH|DELETE)\(|Method(?:Func)?\(|Add\(.*"/|(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Get|Post|Put|Patch|Delete|Head|Options|Connect|Trace|Any|All)\(\s*(?:(?:[\w.]+ ?\+ ?)?["`][/"`*:]|[\w.]*(?i:path|route|prefix|url)\w*,|fmt\.))
; Routes. A client's `Get` takes no handler; a router's takes one after the path.
(call_expression function: (selector_expression operand: (_) @router field: (_) @route)
  arguments: (argument_list . [(interpreted_string_literal) (selector_expression) (identifier)] @method . (_) @path (_) @handler .)
  (#any-of? @route "Handle" "Method" "MethodFunc" "Add" "Handler" "HandlerFunc") (#match? @method "^(\"[A-Za-z]+\"|\\w+\\.Method\\w+|method)$")
  (#match? @path "\"/|(?i:path|pattern|route)"))
(call_expression function: (selector_expression operand: (_) @router field: (_) @route)
  arguments: (argument_list . (_) @path . (_) @handler .)
  (#any-of? @route "HandleFunc" "Handle") (#match? @path "^[\"`][^\"`]*/|\\+|^fmt\\.|^path\\.|(?i:path|pattern|route|url|endpoint)$"))
; Echo takes middleware after the handler; the others take it before.
(call_expression function: (selector_expression operand: (_) @router field: (_) @method @route)
  arguments: (argument_list . (interpreted_string_literal) @path . (_) @handler (_) @_last .)
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE)$") (#match? @_last "^[\\w.]*(?i:middleware|mw\\b)"))
(call_expression function: (selector_expression operand: (_) @router field: (_) @method @route)
  arguments: (argument_list . (_) @path
    [(identifier) (selector_expression) (func_literal) (call_expression)] @handler .)
  (#not-match? @handler "^(nil|body|payload|data|params|query|opts|options|headers|buf|req|request|(bytes|strings)\\.New.*)$")
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Get|Post|Put|Patch|Delete|Head|Options|Connect|Trace|Any|All)$")
  (#match? @path "^([\"`](/|[\"`]$|\\*|:\\w)|[\\w.]+ ?\\+ ?\"/|fmt\\.Sprintf\\(\"(%s)?/|[\\w.]*(Path|Route|Prefix)$)")
  (#not-match? @router "(?i)^http$|(client|cache|store|header|headers|kv|db|redis|etcd|cli)$|\\.R\\(\\)"))
(call_expression function: (selector_expression operand: (_) @router field: (_) @method @route)
  arguments: (argument_list . [(identifier) (selector_expression) (interpreted_string_literal)] @path (_) @handler .)
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$") (#not-match? @router "(?i)client$"))
; Whatever it is called, a variable that holds a router declares routes.
(call_expression function: (selector_expression operand: (identifier) @router field: (_) @method @route.maybe)
  arguments: (argument_list . (_) @path (_)? @handler .) (#match? @method "^(?i:get|post|put|patch|delete|head|options|any)$"))
(call_expression function: (selector_expression operand: (_) @router field: (_) @route)
  arguments: (argument_list . (composite_literal) @method . (_) @path (_) @handler .) (#eq? @route "Match"))
(call_expression function: (selector_expression operand: (_) @router field: (_) @route) arguments: (argument_list . (interpreted_string_literal) @path . (_) @handler .)
  (#any-of? @route "Static" "StaticFS") (#set! method "GET,HEAD") (#set! suffix "/*filepath"))
(call_expression function: (selector_expression operand: (call_expression) @router @options field: (_) @route) arguments: (argument_list . (_) @handler .)
  (#any-of? @route "Handler" "HandlerFunc") (#match? @router "\\.Path(Prefix)?\\("))

;; only if \.(?:Group|Party|Route|Mount|Path|PathPrefix|StripPrefix|Handle)\(
(call_expression function: (selector_expression operand: (_) @router field: (_) @_group)
  arguments: (argument_list . (_) @path . (func_literal) @route.group)
  (#any-of? @_group "Route" "Group"))
(call_expression function: (selector_expression operand: (_) @router field: (_) @_group) arguments: (argument_list . (func_literal) @route.group .)
  (#eq? @_group "Group"))
(call_expression function: (selector_expression operand: (_) @router field: (_) @_group) arguments: (argument_list . (_) @path)
  (#any-of? @_group "Group" "Party" "PathPrefix" "Path") (#not-match? @path "^func\\b")) @route.router
(call_expression function: (selector_expression operand: (_) @router field: (_) @_mount) arguments: (argument_list . (_) @path . (_) @target .)
  (#any-of? @_mount "Mount" "Route") (#not-match? @target "^func\\b|StripPrefix\\(")) @route.mount
(call_expression function: (selector_expression field: (_) @_strip) arguments: (argument_list . (_) @path . (_) @target .)
  (#eq? @_strip "StripPrefix")) @route.mount
; A handler of a subtree sees the whole path, so it adds no prefix.
(call_expression function: (selector_expression operand: (_) @router field: (_) @_handle) arguments: (argument_list . (_) @_subtree . (_) @target .) @options
  (#eq? @_handle "Handle") (#match? @_subtree "/\"$") (#not-match? @target "StripPrefix\\(")) @route.mount

;; only if (?:gin|echo|fiber|chi)\.(?:New|Default)
((call_expression function: (selector_expression) @_maker) @route.router (#match? @_maker "^(gin|echo|fiber|chi)\\.(New|Default|NewRouter|NewMux)$"))
