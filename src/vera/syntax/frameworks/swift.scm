;; only if getenv|[Ee]nvironment
((call_expression . (_) @site . (_ (_ . (_ value: (line_string_literal) @env) .)))
  (#match? @site "^(?:getenv|Environment\\.get|ProcessInfo\\.processInfo\\.environment)$"))
