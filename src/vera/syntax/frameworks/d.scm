;; only if environment
((call_expression . (type) @site . (_ . (_) @env)) (#eq? @site "environment.get"))
