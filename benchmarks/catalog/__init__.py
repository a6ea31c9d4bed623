"""The catalog on a real OpenSearch: what publishing costs, and how its answers and times compare."""
