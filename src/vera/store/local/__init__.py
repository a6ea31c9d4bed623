"""The index on this disk: one SQLite database, and a file of vectors for each model."""
