"""Bytes to symbols, chunks and facts. What differs between languages is in `languages.toml` and `queries/`."""
