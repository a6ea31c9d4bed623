"""Where a named repository's code is, and how to index it."""

from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from vera.records import IndexOptions


class Location(NamedTuple):
    root: Path
    name: str = ""  # what its paths start with in an answer from several repositories, if not the root's name
    label: str = ""  # what to pass as `repo` to get it again, if not the root; never with credentials
    index_dir: Path | None = None  # keeps the index out of the root
    options: IndexOptions | None = None  # in place of those that the user chose
    notice: str = ""
    is_published: bool = False  # then `name` is a name or glob in the catalog, and `root` is no folder

    @property
    def key(self) -> Hashable:
        """What tells one index from another: packages can share a root."""
        return self.root, self.index_dir, self.options
