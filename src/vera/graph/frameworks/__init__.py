"""What frameworks make of code: routes, requests, other hops, env reads, SQL, and names used by convention.

A file's marks say where a framework's query matched, and the evaluator what stands there. `prefixes` says what a route
is mounted under, `handlers` what it runs, and `urls` which route a request reaches. `frameworks.toml` and `hops.toml`
say which framework uses which mechanism.
"""
