"""Which deleted file became which new one, and which symbol. Git finds no rename to an untracked file."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from posixpath import basename
from typing import NamedTuple

from vera.deadline import Deadline
from vera.records import Symbol

MIN_SHARED_LINES = 0.5  # as in git
MAX_COMPARISONS = 1_000_000  # of files with other names and other texts
MAX_SYMBOL_COMPARISONS = 20_000
# Of the tokens of two symbols. Short ones are much alike, so they must stand in one place too.
MIN_SHARED_TOKENS = 0.85
MIN_SHARED_IN_PLACE = 0.7
MIN_TELLING_TOKENS = 20


class Outlined(NamedTuple):
    symbol: Symbol
    tokens: Counter[bytes]
    neighbours: tuple[str, str]  # the names of the symbols before and after it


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


def renamed_symbols(
    removed: Sequence[Outlined], added: Sequence[Outlined], owners: Mapping[str, str]
) -> dict[Symbol, Symbol]:
    """The most alike are paired first. `owners` has the new names of renamed types."""
    if len(removed) * len(added) > MAX_SYMBOL_COMPARISONS:
        return {}
    likeness = {
        (old.symbol, new.symbol): share
        for old in removed
        for new in added
        if (old.symbol.kind, owners.get(old.symbol.owner, old.symbol.owner)) == (new.symbol.kind, new.symbol.owner)
        if (share := _likeness(old, new))
    }
    found: dict[Symbol, Symbol] = {}
    for before, after in sorted(likeness, key=lambda pair: (-likeness[pair], abs(pair[0].line - pair[1].line))):
        if before not in found and after not in found.values():
            found[before] = after
    return found


def _likeness(old: Outlined, new: Outlined) -> float:
    ours, theirs = (each.tokens.copy() for each in (old, new))
    ours[new.symbol.name.encode()] += ours.pop(old.symbol.name.encode(), 0)
    size = max(ours.total(), theirs.total(), 1)
    share = (ours & theirs).total() / size
    if old.symbol.line == new.symbol.line or any(map(str.__eq__, old.neighbours, new.neighbours)):
        return 1 + share if share >= MIN_SHARED_IN_PLACE else 0
    return share if share >= MIN_SHARED_TOKENS and size >= MIN_TELLING_TOKENS else 0


def _distinct_lines(text: bytes) -> set[bytes]:
    return set(map(bytes.strip, text.split(b"\n"))) - {b""}


def _share(new: set[bytes], old: set[bytes], is_namesake: bool) -> float:
    """Empty files, such as `__init__.py`, are one only under one name."""
    return len(new & old) / max(len(new), len(old)) if new or old else float(is_namesake)


def _shared_end(path: str, other: str) -> int:
    return sum(map(str.__eq__, reversed(path.split("/")), reversed(other.split("/"))))
