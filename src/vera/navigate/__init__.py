"""Exact answers: regex matches, structure, references and the overview."""
