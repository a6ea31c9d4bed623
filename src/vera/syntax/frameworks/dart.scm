;; only if [Ee]nvironment
(((identifier) @site . (selector) @_member . (selector (_ (_ [(string_literal) @env (_ . (string_literal) @env)]))))
  (#any-of? @site "Platform" "String" "int" "bool") (#any-of? @_member ".environment" ".fromEnvironment"))
