"""`structural_search`. `kinds` is the table that leads to each kind's module."""
