"""Which files define or use a name."""

from collections.abc import Iterator

from vera.records import FileEntry, Symbol
from vera.store.protocols import Snapshot
from vera.terms import name_keys


def symbols_named(snapshot: Snapshot, name: str) -> Iterator[tuple[FileEntry, Symbol]]:
    """Symbols with this name, or with a dotted name that ends in it, in any letter case."""
    wanted = name.lower()
    for file in snapshot.files_with("defines", name_keys(name.encode(errors="replace"))):
        for symbol in snapshot.cached(_by_last_name, file).get(wanted.rpartition(".")[2], ()):
            if (found := symbol.name.lower()) == wanted or found.endswith(f".{wanted}"):
                yield file, symbol


def files_using(snapshot: Snapshot, name: str) -> list[FileEntry]:
    """Files whose code may refer to a name, in any letter case. Comments, strings and definitions don't count."""
    return snapshot.files_with("uses", name_keys(name.encode(errors="replace")))


def _by_last_name(snapshot: Snapshot, file: FileEntry) -> dict[str, list[Symbol]]:
    found: dict[str, list[Symbol]] = {}
    for symbol in snapshot.outline(file).symbols:
        found.setdefault(symbol.name.lower().rpartition(".")[2], []).append(symbol)
    return found
