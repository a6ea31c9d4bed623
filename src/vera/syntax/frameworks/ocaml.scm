;; only if getenv
((application_expression function: (value_path) @_reader . argument: (_) @env) (#match? @_reader "^(Sys|Unix)\\.getenv(_opt)?$"))
