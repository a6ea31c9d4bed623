"""The index on disk: the only code that touches SQLite, tantivy or the vector files."""
