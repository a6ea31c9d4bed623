"""Ranked retrieval: files by named signals with fitted weights, then the best regions of those files."""
