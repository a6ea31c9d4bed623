"""`find_references` and dead code, as pages of what the graph answers."""
