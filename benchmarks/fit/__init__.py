"""Fit the ranker's weights on labelled queries."""
