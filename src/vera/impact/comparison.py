"""Two versions of a file to the symbols that differ. It parses, so it runs in a worker."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import groupby, takewhile, zip_longest
from operator import attrgetter, eq

from vera.impact.records import Comparison, Edit
from vera.impact.renames import Outlined, renamed_symbols
from vera.impact.trees import CLOSERS, LAYOUT, OPENERS, FlatTree, Leaf, formatting_of
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, SYMBOL_KINDS, TYPE_KINDS, Symbol
from vera.syntax.captures import Captures
from vera.syntax.definitions import MAX_SIGNATURE_LINES
from vera.syntax.languages import PLAIN_TEXT, Language, languages
from vera.syntax.parse import parsed_from

MAX_KEPT_VERSIONS = 16
MAX_KEPT_BYTES = 100_000  # of one


def compare(before: bytes, after: bytes, language_name: str) -> Comparison:
    language = languages().get(language_name, PLAIN_TEXT)
    old = copy(_earlier(before, language.name)) if len(before) < MAX_KEPT_BYTES else _Version(before, language)
    new = _Version(after, language)
    is_sound = old.tree.is_proof and new.tree.is_proof
    if old.texts == new.texts and is_sound and old.tree.shape == new.tree.shape:
        # With equal texts, it is the encoding or the line ends that changed. A shell and `make` mind those.
        minds_bytes = after.startswith(b"#!") or language.name in ("bash", "zsh", "makefile")
        is_cosmetic = before != after or not minds_bytes
        return Comparison(runs_differently=not is_cosmetic, is_cosmetic=is_cosmetic)
    for version in (old, new) if is_sound else ():  # after an error, a parser may read the same code in another way
        version.marks = [leaf.text + b"\0" + leaf.parent.encode() for leaf in version.tree.leaves]
    edits = list(_edits(old, new))
    is_top_changed = old.own(None) != new.own(None)
    owners = {each.qualified_name for edit in edits for each in (edit.symbol, edit.before) if each}
    owners |= {""} if is_top_changed else set()
    added, removed = new.lines_not_in(old, owners), old.lines_not_in(new, owners)
    return Comparison(
        edits=edits,
        added_lines=added,
        removed_lines=removed,
        touched_lines=sorted({*added, *new.first_difference(old)}),
        runs_differently=not edits or (is_top_changed and (new.has_statement(added) or old.has_statement(removed))),
    )


@lru_cache(MAX_KEPT_VERSIONS)
def _earlier(source: bytes, language_name: str) -> "_Version":
    """It is the same from one edit of a file to the next."""
    return _Version(source, languages().get(language_name, PLAIN_TEXT))


class _Version:
    def __init__(self, source: bytes, language: Language) -> None:
        captures = Captures(source, language) if language.grammar else None
        self.parsed = parsed_from(source, language, captures)
        self.tree = FlatTree(source, language, captures)
        self.symbols = [each for each in self.parsed.symbols if each.kind != "block" and language.category == "code"]
        if language.name in ("typescript", "tsx"):  # where assigning a field does not declare it
            names = self.parsed.names
            assigned = {each.name for each in names.fields} - {
                each.name for each in names.fields if bisect_right(names.inert, each.offset) % 2
            }
            self.symbols = [each for each in self.symbols if each.kind != "field" or each.name not in assigned]
        self._source = source
        self._is_offside = formatting_of(language.name).layout == "indent"
        self._lines = [leaf.line for leaf in self.tree.leaves]
        self.texts = [leaf.text for leaf in self.tree.leaves]
        self.marks = self.texts  # by which two versions' leaves are told apart

    def whole(self, symbol: Symbol) -> list[bytes]:
        return self.marks[slice(*self._range(symbol))]

    def own(self, symbol: Symbol | None) -> list[bytes]:
        """The leaves that belong to no definition inside it. None stands for the top level."""
        return self._by_owner.get(symbol, [])

    def outlined(self, symbols: Sequence[Symbol]) -> list[Outlined]:
        ordered = sorted(self.symbols, key=lambda each: (each.owner, each.line))
        names = ["", *(each.name for each in ordered), ""]
        positions = {each: at for at, each in enumerate(ordered)}
        found = []
        for symbol in symbols:
            at, (first, end) = positions[symbol], self._range(symbol)
            words = Counter(text for text in self.texts[first:end] if not text.startswith(LAYOUT))
            found.append(Outlined(symbol, words, (names[at], names[at + 2])))
        return found

    def _range(self, symbol: Symbol) -> tuple[int, int]:
        return bisect_left(self._lines, symbol.start), bisect_right(self._lines, symbol.end)

    def is_assigned_in_a_method(self, symbol: Symbol) -> bool:
        return symbol.kind == "field" and self._owners.get(symbol.line) != symbol

    def signature(self, symbol: Symbol) -> list[bytes]:
        return [each.text for each in self._head(symbol)]

    def written_signature(self, symbol: Symbol) -> str:
        """On one line, without comments."""
        leaves, text = self._head(symbol), b""
        for last, leaf in zip([None, *leaves], leaves, strict=False):
            gap = self._source[last.end : leaf.start] if last else b""
            is_tight = last and b"\n" in gap and (last.text in OPENERS or leaf.text in CLOSERS)
            text += b" " * bool(gap and not is_tight) + self._source[leaf.start : leaf.end]
        return " ".join(text.decode(errors="replace").split())

    def _head(self, symbol: Symbol) -> list[Leaf]:
        """From the start of its name's line to its body. That, and other definitions, may be on the line too."""
        if symbol.kind not in CALLABLE_KINDS | TYPE_KINDS:
            return []
        is_cut_short = symbol.signature_end - symbol.line + 1 >= MAX_SIGNATURE_LINES
        last_line = symbol.end if is_cut_short else symbol.signature_end
        first, end = bisect_left(self._lines, symbol.line), bisect_right(self._lines, last_line)
        name, line_end = last_name(symbol.name).encode(), bisect_right(self._lines, symbol.line)
        named_at = next((at for at in range(first, line_end) if self.texts[at] == name), first)
        first = max((at + 1 for at in range(first, named_at) if self.texts[at] in (b"{", b"}", b";")), default=first)
        starts_of_body = {b"{", b"=>", b"do", *([b":"] if self._is_offside else [])}
        depth = 0
        for position in range(first, end):
            text = self.texts[position]
            is_expression = text == b"=" and b")" in self.texts[first:position]
            if not depth and (text in starts_of_body or is_expression):
                end = position
                break
            depth += (text in OPENERS) - (text in CLOSERS)
        return [each for each in self.tree.leaves[first:end] if not each.text.startswith(LAYOUT)]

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
    """The members of a renamed type are compared with its own."""
    pairs = list(_by_name(old, old.symbols, new, new.symbols, {}))
    owners: dict[str, str] = {}
    for kinds in (NAMESPACE_KINDS, SYMBOL_KINDS):
        removed = [before for before, after in pairs if before and not after]
        added = [after for before, after in pairs if after and not before]
        if not removed or not added:
            break
        lists = ([each for each in symbols if each.kind in kinds] for symbols in (removed, added))
        renamed = renamed_symbols(old.outlined(next(lists)), new.outlined(next(lists)), owners)
        for was, now in ((ours.qualified_name, theirs.qualified_name) for ours, theirs in renamed.items()):
            inside = (each.owner for each in removed if f"{each.owner}.".startswith(f"{was}."))
            owners |= {owner: now + owner.removeprefix(was) for owner in inside}
        taken = set(renamed.values())
        removed, added = (
            [each for each in removed if each not in renamed],
            [each for each in added if each not in taken],
        )
        pairs = [*filter(all, pairs), *renamed.items(), *_by_name(old, removed, new, added, owners)]
    for before, after in pairs:
        if before and after:
            yield from _difference(old, before, new, after)
        else:
            yield Edit(after, "added") if after else Edit(before, "removed", before)  # type: ignore[arg-type]


def _by_name(
    old: _Version, earlier: list[Symbol], new: _Version, later: list[Symbol], owners: Mapping[str, str]
) -> Iterator[tuple[Symbol | None, Symbol | None]]:
    groups: dict[tuple[str, str, bool], tuple[list[Symbol], list[Symbol]]] = defaultdict(lambda: ([], []))
    for symbol in later:
        groups[symbol.owner, symbol.name, symbol.kind == "field"][1].append(symbol)
    for symbol in earlier:
        groups[owners.get(symbol.owner, symbol.owner), symbol.name, symbol.kind == "field"][0].append(symbol)
    return (pair for before, after in groups.values() for pair in _paired(old, before, new, after))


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


def _difference(old: _Version, before: Symbol, new: _Version, after: Symbol) -> Iterator[Edit]:
    is_renamed = before.name not in (after.name, last_name(before.owner))  # a constructor goes with its type
    if not is_renamed and (old.whole(before) == new.whole(after) or new.is_assigned_in_a_method(after)):
        return
    old_name, new_name = (last_name(each.name).encode() for each in (before, after))
    is_same = [new_name if each == old_name else each for each in old.signature(before)] == new.signature(after)
    heads = ("", "") if is_same else (old.written_signature(before), new.written_signature(after))
    if is_renamed or not is_same or old.own(before) != new.own(after):
        yield Edit(after, "renamed" if is_renamed else "modified" if is_same else "signature", before, heads)
