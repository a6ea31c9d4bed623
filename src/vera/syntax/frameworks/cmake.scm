(variable_ref (env_var (variable) @env))
