;; only if (?i)getenv|get_environment
((subroutine_call subroutine: (identifier) @site (_ . (string_literal) @env)) (#match? @site "(?i)^(?:get_environment_variable|getenv)$"))
