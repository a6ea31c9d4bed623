;; only if getenv|EnvVar
((FieldOrFnCall function_call: (IDENTIFIER) @site (_ (ErrorUnionExpr) @env .))
  (#any-of? @site "getenv" "getenvZ" "getEnvVarOwned" "hasEnvVar" "hasEnvVarConstant"))
