"""Git's history: which files each commit changed, and its subject. Each commit is read from git once."""

from vera.history.commits import Commit, History
from vera.history.reader import read_history

__all__ = ["Commit", "History", "read_history"]
