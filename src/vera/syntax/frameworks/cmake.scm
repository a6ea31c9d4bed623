;; only if ENV
(variable_ref (env_var (variable) @env))
