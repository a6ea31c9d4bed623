"""Confinement: the one check of what a process may search."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from vera.errors import VeraError

FOLDERS = "folders"
SUBFOLDERS = "subfolders"


class Access(NamedTuple):
    served: Sequence[Path]
    # What may be searched besides: FOLDERS (any), SUBFOLDERS (of those served), or a form of `repo`. None is anything.
    allowed: Collection[str] | None

    def permits(self, target: Path | str) -> bool:
        """`target` is a folder with its links resolved, or the name of a form."""
        if self.allowed is None or target in self.served:
            return True
        if isinstance(target, str):
            return target in self.allowed
        return FOLDERS in self.allowed or (SUBFOLDERS in self.allowed and any(map(target.is_relative_to, self.served)))

    def check(self, target: Path | str) -> None:
        """The refusal does not name the folder, which would tell where a link leads."""
        if not self.permits(target):
            what = target if isinstance(target, str) else "that folder"
            raise VeraError(f"This server does not serve {what}.", f"Use one of: {', '.join(map(str, self.served))}.")


UNCONFINED = Access((), None)
