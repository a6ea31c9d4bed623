"""The index: `protocols.py` is what the rest of Vera may ask of it, and `local/` keeps one on this disk."""
