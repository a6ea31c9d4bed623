"""`regex_search`: `dialect` reads the pattern, `literals` rules files out, and `matcher` finds `lines` in the rest."""
