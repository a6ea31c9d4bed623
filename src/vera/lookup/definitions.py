"""Where a name is defined."""

import re
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from vera.deadline import Deadline
from vera.lookup.names import last_name, split_name
from vera.lookup.order import file_order
from vera.lookup.symbols import symbols_named
from vera.records import FileEntry, Symbol
from vera.store.view import View
from vera.syntax.languages import languages
from vera.terms import name_keys

MAX_SUGGESTIONS = 6
MIN_PIECE_CHARS = 3
PIECES = 3
MAX_SUGGESTION_KEY_CHARS = 40
MAX_FILES_FOR_SUGGESTIONS = 100
MIN_SIMILARITY = 0.8
# These start a qualified name without naming a folder or an owner.
_RELATIVE_QUALIFIERS = ("crate", "self", "super")


class Definition(NamedTuple):
    view: View
    file: FileEntry
    symbol: Symbol


def find_definitions(views: Sequence[View], query: str, deadline: Deadline) -> list[Definition]:
    """Of a bare or qualified name, whatever the filters. Another letter case counts only if none has this one."""
    query = query.strip().removesuffix("()")
    *qualifiers, name = split_name(query)
    candidates = {
        (view.name, file.path, symbol): Definition(view, file, symbol)
        for view in views
        for spelling in {query, name}
        for file, symbol in deadline.checked(symbols_named(view.snapshot, spelling))
        if spelling == query or _is_qualified_by(qualifiers, file, symbol)
    }.values()
    if not candidates and query.startswith("#"):  # not JavaScript's private name, so Ruby's sign for a method
        return find_definitions(views, query.lstrip("#"), deadline)
    exact = [
        each
        for each in candidates
        if last_name(each.symbol.name) == name or languages()[each.file.language].ignore_case
    ]
    return sorted(exact or candidates, key=lambda each: (file_order(each.view, each.file), each.symbol.line))


def similar_names(views: Sequence[View], query: str) -> list[str]:
    """Defined names that are a slip of the finger away from the query's, then those that hold it."""
    name = last_name(query.strip()).lower()
    names = _names_like(views, name)
    spellings = sorted({each.name.lower() for each in names})
    close = _nearest(name, spellings)
    close += sorted((each for each in spellings if name in each and each not in close), key=len)
    qualified = (each.qualified_name for spelling in close for each in names if each.name.lower() == spelling)
    return list(dict.fromkeys(qualified))[:MAX_SUGGESTIONS]


def name_meant(views: Sequence[View], misspelt: str) -> str | None:
    """The defined name that is nearest to one that is not."""
    names = {each.name.lower(): each.name for each in _names_like(views, misspelt.lower())}
    return next((names[each] for each in _nearest(misspelt.lower(), list(names))), None)


def _nearest(name: str, spellings: Sequence[str]) -> list[str]:
    from difflib import get_close_matches  # few commands need it

    return get_close_matches(name, spellings, MAX_SUGGESTIONS, MIN_SIMILARITY)


def _names_like(views: Sequence[View], name: str) -> list[Symbol]:
    """The symbols of the files whose names hold most pieces of this one. A slip leaves the other pieces whole."""
    key = max(sorted(name_keys(name.encode(errors="replace"))), key=len, default="")[:MAX_SUGGESTION_KEY_CHARS]
    if len(key) < MIN_PIECE_CHARS:
        return []
    length = max(MIN_PIECE_CHARS, len(key) // PIECES)
    pieces = {key, key[-length:], *(key[at : at + length] for at in range(0, len(key) - length + 1, length))}
    if len(key) < PIECES * MIN_PIECE_CHARS:  # too short for that, where two letters have changed places
        pieces |= {key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in range(len(key) - 1)}
    found: list[Symbol] = []
    for view in views:
        held = Counter(file for piece in pieces for file in view.snapshot.files_that_may_define(piece.encode()))
        best = sorted(held, key=lambda file: (-held[file], file_order(view, file)))[:MAX_FILES_FOR_SUGGESTIONS]
        found += (each for file in best for each in view.snapshot.outline(file).symbols if each.kind != "block")
    return sorted(found, key=attrgetter("qualified_name"))


def _is_qualified_by(qualifiers: list[str], file: FileEntry, symbol: Symbol) -> bool:
    """The qualifiers appear in order among the file's folders, its name and the symbol's owners."""
    owners = split_name(symbol.qualified_name)[:-1]
    folders = re.split(r"[/.]", file.path.rpartition(".")[0].replace("-", "_"))
    is_member = symbol.kind == "method" and owners
    if is_member and qualifiers and qualifiers[-1].lower() != owners[-1].lower() and qualifiers[-1] not in folders:
        return False
    remaining = iter(part.lower() for part in [*folders, *owners])
    return all(each.lower() in remaining for each in qualifiers if each not in _RELATIVE_QUALIFIERS)
