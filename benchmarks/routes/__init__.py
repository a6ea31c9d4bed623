"""Routes against the lists of the frameworks themselves."""
