"""The ways in which a store fails that its callers can act on."""

from pathlib import Path

from vera.errors import VeraError


class IndexDamaged(Exception):
    """A part of the index is missing or corrupt. The cure is a rebuild."""


class IndexOutdated(IndexDamaged):
    """There is no index yet, or other code or settings built it."""


class CannotWrite(Exception):
    """The disk is full or the system refuses. What was committed still serves."""


class CatalogUnavailable(VeraError):
    """The catalog gave no usable reply. A call's other repositories can still answer."""


class FileChanged(Exception):
    """A file is no longer what the snapshot indexed, so the snapshot's lines and offsets don't apply to it."""

    def __init__(self, root: Path, path: str) -> None:
        super().__init__(root, path)
        self.root = root
        self.path = path
