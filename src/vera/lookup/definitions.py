"""Where a name is defined."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vera.deadline import Deadline
from vera.lookup.names import last_name, split_name
from vera.lookup.order import file_order
from vera.lookup.symbols import symbols_named
from vera.records import FileEntry, Hit, Symbol
from vera.store.view import View
from vera.syntax.languages import languages
from vera.terms import name_keys

MAX_SUGGESTIONS = 6
MIN_SUGGESTION_KEY_CHARS = 3
MAX_SUGGESTION_KEY_CHARS = 40
MAX_FILES_FOR_SUGGESTIONS = 50
MIN_SIMILARITY = 0.8
# These start a qualified name without naming a folder or an owner.
_RELATIVE_QUALIFIERS = ("crate", "self", "super")


class Definition(NamedTuple):
    view: View
    file: FileEntry
    symbol: Symbol

    def hit(self, compact: bool) -> Hit:
        symbol = self.symbol
        start, end = (symbol.line, symbol.signature_end) if compact else (symbol.start, symbol.end)
        signature = range(symbol.line, symbol.signature_end + 1)
        lines = self.view.lines(self.file)
        return Hit.of(self.view.name, self.file, lines, start, end, symbol, line=symbol.line, key_lines=signature)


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
    """Defined names that hold the query's, or are a slip of the finger away from it."""
    from difflib import get_close_matches

    name = last_name(query.strip()).lower()
    key = max(sorted(name_keys(name.encode(errors="replace"))), key=len, default="")[:MAX_SUGGESTION_KEY_CHARS]
    if len(key) < MIN_SUGGESTION_KEY_CHARS:
        return []
    half = max(MIN_SUGGESTION_KEY_CHARS, len(key) // 2)
    names = {
        symbol.qualified_name: symbol.name.lower()
        for view in views
        for fragment in dict.fromkeys([key, key[:half], key[-half:]])
        for file in view.snapshot.files_that_may_define(fragment.encode())[:MAX_FILES_FOR_SUGGESTIONS]
        for symbol in view.snapshot.outline(file).symbols
        if symbol.kind != "block"
    }
    spellings = sorted(set(names.values()))
    close = get_close_matches(name, spellings, MAX_SUGGESTIONS, MIN_SIMILARITY)
    close += sorted((each for each in spellings if name in each and each not in close), key=len)
    qualified = [each for spelling in close[:MAX_SUGGESTIONS] for each in sorted(names) if names[each] == spelling]
    return qualified[:MAX_SUGGESTIONS]


def _is_qualified_by(qualifiers: list[str], file: FileEntry, symbol: Symbol) -> bool:
    """The qualifiers appear in order among the file's folders, its name and the symbol's owners."""
    owners = split_name(symbol.qualified_name)[:-1]
    folders = re.split(r"[/.]", file.path.rpartition(".")[0].replace("-", "_"))
    is_member = symbol.kind == "method" and owners
    if is_member and qualifiers and qualifiers[-1].lower() != owners[-1].lower() and qualifiers[-1] not in folders:
        return False
    remaining = iter(part.lower() for part in [*folders, *owners])
    return all(each.lower() in remaining for each in qualifiers if each not in _RELATIVE_QUALIFIERS)
