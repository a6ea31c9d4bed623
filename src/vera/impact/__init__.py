"""What a change reaches, and which tests to run.

`change` reads the diff, and `comparison` turns it into symbols. `breaks` finds the callers that were left behind, and
`reach` walks outwards to routes and tests. `measures` gathers the evidence for each other file, `ranking` weighs it,
and `commands` says how to run the tests.
"""
