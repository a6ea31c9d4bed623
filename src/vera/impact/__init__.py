"""What a change reaches, and which tests to run.

`change` reads the diff, and `comparison` turns it into symbols. `overlay` gives the index as it was before, or at a
range's end. `breaks` finds the uses that were left behind, and `reach` walks outwards to routes and tests. `measures`
gathers the evidence for each other file, `ranking` weighs it, `selection` chooses tests, and `runners` commands.
"""
