"""What a word in code means. `resolver` is the way in.

It asks `variables`, then `hierarchy` for the members of types, then `scopes` for definitions and imports, whose paths
`modules` follows. All of them answer with a `meaning`, and share one query's `catalog`.
"""
