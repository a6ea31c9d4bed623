"""The signals that rank chunks. Each gives one number for each candidate, mostly between 0 and 1."""

from vera.search.signals import files, priors, references, topic, words
from vera.search.signals.registry import SIGNALS

__all__ = ["SIGNALS", "files", "priors", "references", "topic", "words"]
