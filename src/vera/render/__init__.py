"""Answers as the text that an agent reads, within the output budget, and as JSON."""
