"""Name resolution: which definition a word in code refers to. `resolver` is the way in.

It asks `variables`, then `hierarchy` for the members of types, then `scopes` for definitions and imports, whose paths
`modules` follows. All of them answer with a `resolution`, and share one query's `symbol_table`.
"""
