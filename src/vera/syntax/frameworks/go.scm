;; only if \.(?:Getenv|LookupEnv)\(
(call_expression function: (selector_expression operand: (identifier) @_package field: (_) @site) arguments: (argument_list . (_) @env)
  (#any-of? @site "Getenv" "LookupEnv") (#any-of? @_package "os" "syscall"))

;; only if <sql>
; The statement may follow a context or a destination.
(call_expression function: (selector_expression field: (_) @site)
  arguments: (argument_list [(interpreted_string_literal) (raw_string_literal) (identifier) (binary_expression) (selector_expression) (call_expression)] @sql)
  (#match? @site "^((Must|Named)?(Exec|Query|QueryRow|Prepare|PrepareNamed|Get|Select)x?(Context)?|Raw|NewRaw|RawQuery|SQL|Queue)$"))

;; only if \.(?:Handle|(?:GET|POST|PUT|PATCH|DELETE)\(|Method(?:Func)?\(|Add\(.*"/|(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Get|Post|Put|Patch|Delete|Head|Options|Connect|Trace|Any|All)\(\s*(?:[\w.]+ ?\+ ?)?["`][/"`*:])
; Routes. A client's `Get` takes no handler; a router's takes one after the path.
(call_expression
  function: (selector_expression
    operand: (call_expression function: (selector_expression operand: (_) @name field: (_) @route)
      arguments: (argument_list . (_) @path . (_) @handler))
    field: (_) @_methods)
  arguments: (argument_list) @method
  (#eq? @_methods "Methods") (#any-of? @route "HandleFunc" "Handle"))
(call_expression function: (selector_expression operand: (_) @name field: (_) @route)
  arguments: (argument_list . [(interpreted_string_literal) (selector_expression)] @method . (interpreted_string_literal) @path (_) @handler .)
  (#any-of? @route "Handle" "Method" "MethodFunc" "Add" "Handler" "HandlerFunc") (#match? @method "^(\"[A-Za-z]+\"|\\w+\\.Method\\w+)$") (#match? @path "^\"/"))
(call_expression function: (selector_expression operand: (_) @name field: (_) @route)
  arguments: (argument_list . (_) @path . (_) @handler .)
  (#any-of? @route "HandleFunc" "Handle") (#match? @path "^[\"`][^\"`]*/|^[\\w.]+ ?\\+|(?i:path|pattern|route|url|endpoint)$"))
; Echo takes middleware after the handler; the others take it before.
(call_expression function: (selector_expression operand: (_) @name field: (_) @method @route)
  arguments: (argument_list . (interpreted_string_literal) @path . (_) @handler (_) @_last .)
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE)$") (#match? @_last "^[\\w.]*(?i:middleware|mw\\b)"))
(call_expression function: (selector_expression operand: (_) @name field: (_) @method @route)
  arguments: (argument_list . [(interpreted_string_literal) (raw_string_literal) (binary_expression)] @path
    [(identifier) (selector_expression) (func_literal) (call_expression)] @handler .)
  (#not-match? @handler "^(nil|body|payload|data|params|query|opts|options|headers|buf|req|request|(bytes|strings)\\.New.*)$")
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Get|Post|Put|Patch|Delete|Head|Options|Connect|Trace|Any|All)$")
  (#match? @path "^([\"`](/|[\"`]$|\\*|:\\w)|[\\w.]+ ?\\+ ?\"/)")
  (#not-match? @name "(?i)^http$|(client|cache|store|header|headers|kv|db|redis|etcd|cli)$|\\.R\\(\\)"))
(call_expression function: (selector_expression operand: (_) @name field: (_) @method @route)
  arguments: (argument_list . [(identifier) (selector_expression)] @path (_) @handler .)
  (#match? @method "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$") (#not-match? @name "(?i)client$"))
(call_expression
  function: (selector_expression operand: (call_expression) @_text field: (_) @route)
  arguments: (argument_list . (_) @handler .)
  (#any-of? @route "Handler" "HandlerFunc")
  (#set! scan "(?s)(?=(?:.*?\\bMethods\\((?P<method>[^)]*))?).*?\\bPath(?:Prefix)?\\((?P<path>\"[^\"]*\")"))

(short_var_declaration left: (expression_list . (identifier) @name)
  right: (expression_list . (call_expression function: (selector_expression operand: (_) @owner field: (_) @_group)
    arguments: (argument_list . (_) @path)))
  (#any-of? @_group "Group" "Party")) @route.group
(short_var_declaration left: (expression_list . (identifier) @name)
  right: (expression_list . (call_expression function: (selector_expression
    operand: (call_expression function: (selector_expression operand: (_) @owner) arguments: (argument_list . (_) @path))
    field: (_) @_group)))
  (#eq? @_group "Subrouter")) @route.group
(call_expression function: (selector_expression field: (_) @_group)
  arguments: (argument_list . (interpreted_string_literal) @path . (func_literal) @route.group)
  (#eq? @_group "Route"))
