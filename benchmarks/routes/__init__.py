"""Routes against the lists of the frameworks themselves, and against the descriptions of APIs."""
