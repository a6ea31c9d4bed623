"""`find_references` and dead code. Other folders use only the names listed here.

`find` walks a `call_tree`. That asks `occurrences` for a name's uses, and `targets` judges each by what `resolve` says
it refers to.
"""

from vera.references.find import References, mentions, references
from vera.references.resolve.modules import modules_of, normalized
from vera.references.unused import list_unused

__all__ = ["References", "list_unused", "mentions", "modules_of", "normalized", "references"]
