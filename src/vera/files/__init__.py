"""Which files are indexed and why, what part they play, and their text."""
