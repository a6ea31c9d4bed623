"""Which deleted file became which new one. Git finds no rename to an untracked file, so they are paired here."""

from collections import defaultdict
from collections.abc import Mapping
from posixpath import basename

from vera.deadline import Deadline

MIN_SHARED_LINES = 0.5  # as in git
MAX_COMPARISONS = 1_000_000  # of files with other names and other texts


def find_renames(deleted: Mapping[str, bytes], added: Mapping[str, bytes], deadline: Deadline) -> dict[str, str]:
    """The old path of each new one that has one. Files that kept their names are paired first, then equal ones."""
    lines = {path: _distinct_lines(text) for path, text in (*deleted.items(), *added.items())}
    found: dict[str, str] = {}
    waiting = dict(deleted)
    for key in (lambda path, text: (basename(path), text), lambda path, _: basename(path), lambda _, text: text, None):
        unpaired = [path for path in added if path not in found]
        if key is None and len(unpaired) * len(waiting) > MAX_COMPARISONS:
            break
        groups = defaultdict(list)
        for path, text in waiting.items():
            groups[key and key(path, text)].append(path)
        for path in deadline.in_time(unpaired):
            rivals = groups[key and key(path, added[path])]
            is_namesake = bool(rivals) and basename(rivals[0]) == basename(path)
            shares = ((_share(lines[path], lines[old], is_namesake), _shared_end(path, old), old) for old in rivals)
            share, _, old_path = max(shares, default=(0, 0, ""))
            if share >= MIN_SHARED_LINES:
                found[path] = old_path
                rivals.remove(old_path)
                del waiting[old_path]
    return found


def _distinct_lines(text: bytes) -> set[bytes]:
    return set(map(bytes.strip, text.split(b"\n"))) - {b""}


def _share(new: set[bytes], old: set[bytes], is_namesake: bool) -> float:
    """Empty files, such as `__init__.py`, are one only under one name."""
    return len(new & old) / max(len(new), len(old)) if new or old else float(is_namesake)


def _shared_end(path: str, other: str) -> int:
    return sum(map(str.__eq__, reversed(path.split("/")), reversed(other.split("/"))))
