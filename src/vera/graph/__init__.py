"""The one code graph that references, structure, overview and impact ask. `graph.Graph` is the way in.

`code` holds a file's facts, `evaluator` says what they mean, `languages` holds what differs by language, and
`frameworks` adds routes and hops.
"""
