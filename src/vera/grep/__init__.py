"""`regex_search`: `lines` reads the files that `literals` cannot rule out, and `matcher` finds their lines."""
