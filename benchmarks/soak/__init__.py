"""The soak benchmark: edits, branch switches and kills, with every answer held to the known truth."""
