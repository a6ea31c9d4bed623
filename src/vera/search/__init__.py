"""Ranked retrieval: candidate chunks from words and vectors, scored by named signals with fitted weights."""
