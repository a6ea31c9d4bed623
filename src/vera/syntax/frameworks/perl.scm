;; only if \$ENV\{
((hash_element_expression hash: (container_variable) @_table key: (_) @env) (#eq? @_table "$ENV"))
(assignment_expression left: [(hash_element_expression) (localization_expression)] @unlisted)
(func1op_call_expression function: "delete") @unlisted
