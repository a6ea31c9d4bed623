"""Two versions of a file to the symbols that differ. It parses, so it runs in a worker."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, takewhile, zip_longest
from operator import attrgetter, eq

from vera.impact.records import Comparison, Edit, Kind
from vera.impact.trees import CLOSERS, LAYOUT, OPENERS, FlatTree, formatting_of
from vera.records import CALLABLE_KINDS, TYPE_KINDS, Symbol
from vera.syntax.captures import Captures
from vera.syntax.definitions import MAX_SIGNATURE_LINES
from vera.syntax.languages import PLAIN_TEXT, Language, languages
from vera.syntax.parse import parsed_from


def compare(before: bytes, after: bytes, language_name: str) -> Comparison:
    language = languages().get(language_name, PLAIN_TEXT)
    old, new = _Version(before, language), _Version(after, language)
    parsed = old.parsed._replace(comments=[], phrases=[])
    is_sound = old.tree.is_proof and new.tree.is_proof
    if old.texts == new.texts and is_sound and old.tree.shape == new.tree.shape:
        # With equal texts, it is the encoding or the line ends that changed. A shell and `make` mind those.
        minds_bytes = after.startswith(b"#!") or language.name in ("bash", "zsh", "makefile")
        is_cosmetic = before != after or not minds_bytes
        return Comparison(runs_differently=not is_cosmetic, is_cosmetic=is_cosmetic, before=parsed)
    for version in (old, new) if is_sound else ():  # after an error, a parser may read the same code in another way
        version.marks = [leaf.text + b"\0" + leaf.parent.encode() for leaf in version.tree.leaves]
    edits = list(_edits(old, new))
    is_top_changed = old.own(None) != new.own(None)
    owners = {edit.symbol.qualified_name for edit in edits} | ({""} if is_top_changed else set())
    added, removed = new.lines_not_in(old, owners), old.lines_not_in(new, owners)
    return Comparison(
        edits=edits,
        added_lines=added,
        removed_lines=removed,
        touched_lines=sorted({*added, *new.first_difference(old)}),
        runs_differently=not edits or (is_top_changed and (new.has_statement(added) or old.has_statement(removed))),
        before=parsed,
    )


class _Version:
    def __init__(self, source: bytes, language: Language) -> None:
        captures = Captures(source, language) if language.grammar else None
        self.parsed = parsed_from(source, language, captures)
        self.tree = FlatTree(source, language, captures)
        self.symbols = [each for each in self.parsed.symbols if each.kind != "block" and language.category == "code"]
        self._source = source
        self._is_offside = formatting_of(language.name).layout == "indent"
        self._lines = [leaf.line for leaf in self.tree.leaves]
        self.texts = [leaf.text for leaf in self.tree.leaves]
        self.marks = self.texts  # by which two versions' leaves are told apart

    def whole(self, symbol: Symbol) -> list[bytes]:
        return self.marks[bisect_left(self._lines, symbol.start) : bisect_right(self._lines, symbol.end)]

    def own(self, symbol: Symbol | None) -> list[bytes]:
        """The leaves that belong to no definition inside it. None stands for the top level."""
        return self._by_owner.get(symbol, [])

    def is_assigned_in_a_method(self, symbol: Symbol) -> bool:
        return symbol.kind == "field" and self._owners.get(symbol.line) != symbol

    def signature(self, symbol: Symbol) -> list[bytes]:
        """From the start of its name's line to its body, which may be on that line too."""
        if symbol.kind not in CALLABLE_KINDS | TYPE_KINDS:
            return []
        is_cut_short = symbol.signature_end - symbol.line + 1 >= MAX_SIGNATURE_LINES
        last_line = symbol.end if is_cut_short else symbol.signature_end
        first, end = bisect_left(self._lines, symbol.line), bisect_right(self._lines, last_line)
        starts_of_body = {b"{", b"=>", b"do", *([b":"] if self._is_offside else [])}
        depth = 0
        for position in range(first, end):
            text = self.texts[position]
            is_expression = text == b"=" and b")" in self.texts[first:position]
            if not depth and (text in starts_of_body or is_expression):
                end = position
                break
            depth += (text in OPENERS) - (text in CLOSERS)
        return [text for text in self.texts[first:end] if not text.startswith(LAYOUT)]

    def lines_not_in(self, other: "_Version", owners: set[str]) -> list[int]:
        """Among the lines of the named symbols, those that the other version's symbol lacks."""
        available = Counter(other._keys.values())
        found = []
        for line, key in self._keys.items():
            available[key] -= 1
            if available[key] < 0 and key[0] in owners:
                found.append(line)
        return found

    def first_difference(self, other: "_Version") -> list[int]:
        """The line before it, if there is one."""
        shared = sum(1 for _ in takewhile(bool, map(eq, self.texts, other.texts)))
        return self._lines[:shared][-1:]

    def has_statement(self, lines: Sequence[int]) -> bool:
        """Whether one of the lines is at the top level, and no import."""
        imports = {self._source.count(b"\n", 0, each.offset) + 1 for each in self.parsed.names.imports}
        return any(line not in self._owners and line not in imports and len(self._keys[line]) > 3 for line in lines)

    @cached_property
    def _owners(self) -> dict[int, Symbol]:
        """The innermost definition of each line. `self.x = 1` is a line of its method."""
        owners: dict[int, Symbol] = {}
        for symbol in sorted(self.symbols, key=lambda each: (each.start, -each.end, each.kind == "field")):
            around = owners.get(symbol.line)
            if symbol.kind != "field" or around is None or around.kind not in CALLABLE_KINDS:
                owners.update(dict.fromkeys(range(symbol.start, symbol.end + 1), symbol))
        return owners

    @cached_property
    def _by_owner(self) -> dict[Symbol | None, list[bytes]]:
        found = defaultdict(list)
        for line, mark in zip(self._lines, self.marks, strict=True):
            found[self._owners.get(line)].append(mark)
        return found

    @cached_property
    def _keys(self) -> dict[int, tuple[str | bytes, ...]]:
        """For each line with code, its symbol's name and its leaves."""
        return {
            line: (self._owners[line].qualified_name if line in self._owners else "", *(each.text for each in leaves))
            for line, leaves in groupby(self.tree.leaves, attrgetter("line"))
        }


def _edits(old: _Version, new: _Version) -> Iterator[Edit]:
    by_name: dict[tuple[str, bool], tuple[list[Symbol], list[Symbol]]] = defaultdict(lambda: ([], []))
    for side, version in ((1, new), (0, old)):
        for symbol in version.symbols:
            by_name[symbol.qualified_name, symbol.kind == "field"][side].append(symbol)
    for earlier, later in by_name.values():
        for before, after in _paired(old, earlier, new, later):
            if before is None or after is None:
                yield Edit(after, "added") if after else Edit(before, "removed")  # type: ignore[arg-type]
            elif kind := _difference(old, before, new, after):
                yield Edit(after, kind)


def _paired(
    old: _Version, earlier: list[Symbol], new: _Version, later: list[Symbol]
) -> Iterator[tuple[Symbol | None, Symbol | None]]:
    """Overloads go together by their signatures, and the rest in order."""
    waiting: dict[tuple[bytes, ...], list[Symbol]] = defaultdict(list)
    for symbol in earlier:
        waiting[tuple(old.signature(symbol))].append(symbol)
    unpaired = []
    for symbol in later:
        if alike := waiting[tuple(new.signature(symbol))]:
            yield alike.pop(0), symbol
        else:
            unpaired.append(symbol)
    yield from zip_longest([symbol for alike in waiting.values() for symbol in alike], unpaired)


def _difference(old: _Version, before: Symbol, new: _Version, after: Symbol) -> Kind | None:
    if old.whole(before) == new.whole(after) or new.is_assigned_in_a_method(after):
        return None
    if old.signature(before) != new.signature(after):
        return "signature"
    return "modified" if old.own(before) != new.own(after) else None
