;; only if (?:get|lookup)Env
((apply function: [(variable) @_reader (_ id: (variable) @_reader)] argument: (literal (string) @env))
  (#any-of? @_reader "getEnv" "lookupEnv" "getEnvDefault"))
