"""How the working tree differs from the index."""

from collections.abc import Collection
from typing import NamedTuple

from vera.files.selection import Selection
from vera.files.source import digest_of, read_bytes
from vera.store.local.snapshot import LocalSnapshot


class Changes(NamedTuple):
    to_read: list[str]
    removed: list[str]
    touched: dict[str, int]  # same content under a new stamp

    def __bool__(self) -> bool:
        return bool(self.to_read or self.removed or self.touched)


def find_changes(
    snapshot: LocalSnapshot, selection: Selection, among: Collection[str] | None, known_changed: Collection[str]
) -> Changes:
    """`among` holds the only paths that can differ, if known. `known_changed` are read whatever their stamps."""
    changes, stamps = Changes([], [], {}), selection.stamps
    if among is not None:
        stamps = {path: stamps[path] for path in among if path in stamps}
    elif not known_changed and snapshot.has_stamps(stamps.values()):
        return changes
    stored = snapshot.stamps(among)
    changes.removed.extend(path for path in stored if path not in stamps)
    for path, stamp in stamps.items():
        if path not in stored or path in known_changed:
            changes.to_read.append(path)
            continue
        if stored[path] == stamp:
            continue
        try:
            data, stamp = read_bytes(snapshot.root, path)
            digest = digest_of(data)
        except OSError:
            digest = 0
        if digest != snapshot.digest(path):
            changes.to_read.append(path)
        elif stamp != stored[path]:
            changes.touched[path] = stamp
    return changes
