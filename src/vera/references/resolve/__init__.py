"""Name resolution: which definition a word in code refers to. `resolver` is the way in.

It asks `variables`, then `hierarchy` for the members of types, then `scopes` for definitions and imports, whose paths
`modules` follows by the `manifests` and declared `packages`. `values` gives the type of a receiver, and `expected` the
type whose field one of the `labels` names. All answer with a `resolution`, and share one query's `symbol_table`.
"""
