"""`get_overview`: `summary` joins `readme`, `manifests`, `folders` and `centrality`."""
