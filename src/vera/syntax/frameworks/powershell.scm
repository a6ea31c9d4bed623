;; only if (?i)env:
((variable) @_text (#match? @_text "(?i)^\\$env:") (#set! scan ":(?P<env>\\w+)"))
((braced_variable) @_text (#match? @_text "(?i)^\\$\\{env:") (#set! scan ":(?P<env>[^}]+)"))
(left_assignment_expression) @unlisted
