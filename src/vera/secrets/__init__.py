"""What counts as a secret, for the index, the catalog, endpoints, the agent and error messages alike.

A file that `names` or `keys` rules out is not read. In any other text, `tokens` masks what must not leave the machine.
"""
