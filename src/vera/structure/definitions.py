"""The kind `definitions`: of names, and around places."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.errors import VeraError
from vera.graph.subject import definitions_meant, definitions_named
from vera.lookup.definitions import name_meant, similar_names
from vera.lookup.names import last_name
from vera.lookup.order import in_turns
from vera.lookup.pages import generated_among
from vera.lookup.places import files_at, read_place, symbol_on
from vera.records import CALLABLE_KINDS, FileEntry, Hit, Page, Passage, Symbol
from vera.store.view import View

MAX_NAMES = 32
MAX_WORDS_OF_A_PATH = 8
_PATH_AND_NAME = re.compile(r"[^:]+\.\w+:[^:].*")


class _Found(NamedTuple):
    view: View
    file: FileEntry
    symbol: Symbol | None  # None for lines outside any definition
    start: int
    end: int
    pointed: int = 0  # the line that was asked for
    is_aside: bool = False

    @property
    def place(self) -> tuple[object, ...]:
        return self.view.name, self.file.path, self.symbol, self.start, self.end

    def passage(self, compact: bool) -> Passage:
        view, file, symbol, start, end, pointed, is_aside = self
        lines, is_compact = view.lines(file), compact or is_aside
        shown = (symbol.line, symbol.signature_end) if symbol and is_compact else (start, end)
        signature = symbol.signature if symbol else range(0)
        keys = [*signature, *filter(None, [pointed]), *self._members()]
        hit = Hit.of(view.name, file, lines, *shown, symbol, line=symbol.line if symbol else start, key_lines=keys)
        return Passage(hit, file, lines, start, end, signature, [pointed], is_compact=is_compact)

    def _members(self) -> list[int]:
        """A type that is too long to show whole keeps the signatures of these."""
        if not self.symbol or self.symbol.kind in CALLABLE_KINDS:
            return []
        symbols = self.view.snapshot.outline(self.file).symbols
        return [
            each.line
            for each in symbols
            if each.owner == self.symbol.qualified_name and self.start < each.line <= self.end
        ]


def list_definitions(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    """Those of several names take turns, so that a page has each. The text adds what a misspelt name may mean."""
    asked = _asked(views, arguments.query.strip(), deadline)
    wanted = {name: [each for each in named if arguments.wants_symbol(each.symbol)] for name, named in asked.items()}
    lists = {name: _admitted(named) for name, named in wanted.items()}
    missing = [name for name, found in lists.items() if not found]
    by_place = {each.place: each for each in in_turns(lists.values())}
    found = list(by_place.values())
    hidden = (each for named in wanted.values() for each in named if each.place not in by_place)
    notices = (_not_found(views, name, is_one_of_several=len(asked) > 1) for name in deadline.checked(missing))
    shown = found[arguments.offset :][: arguments.limit]
    passages = [each.passage(arguments.compact) for each in shown]
    page = Page([each.hit for each in passages], arguments.offset, len(found), [*filter(None, notices)])
    if len(shown) == len(found):
        misspelt = (name for name in deadline.checked(missing) if not asked[name] and not _place(name))
        meant = filter(None, (name_meant(views, last_name(name)) for name in misspelt))
        guesses = (each for name in meant for each in _admitted(_named(views, name, deadline))[:1])
        passages += [each.passage(arguments.compact) for each in guesses if each not in found]
    return replace(page, generated_files=generated_among(hidden), passages=passages)


def _place(name: str) -> tuple[str, int, int] | None:
    """As grep prints it, a place ends in a colon."""
    return read_place(name.removesuffix(":"))


def _not_found(views: Sequence[View], name: str, is_one_of_several: bool) -> str:
    similar = [] if _place(name) else similar_names(views, name)
    which = f"Found no definition for {name[:200]}. " if is_one_of_several else ""
    return (which + (f"Similar names: {', '.join(similar)}." if similar else "")).strip()


def _asked(views: Sequence[View], query: str, deadline: Deadline) -> dict[str, list[_Found]]:
    """A name or a path may hold spaces itself, as a heading or `operator ==` does."""
    words = [word for word in re.split(r",?\s+|(?<=\w),(?=\w)", query) if word]
    if (whole := _named(views, query, deadline)) or len(words) < 2:
        return {query: whole}
    if len(words) > MAX_NAMES:
        raise VeraError(f"{len(words)} names were given; the limit is {MAX_NAMES}.", "Split the call.")
    names: list[str] = []
    while words:
        runs = (" ".join(words[-count:]) for count in range(1, min(len(words), MAX_WORDS_OF_A_PATH) + 1))
        places = (run for run in runs if (place := _place(run)) and files_at(views, place[0]))
        names.insert(0, next(places, words[-1]))
        del words[-len(names[0].split()) :]
    return {name: _named(views, name, deadline) for name in names}


def _named(views: Sequence[View], name: str, deadline: Deadline) -> list[_Found]:
    if place := _place(name):
        path, start, end = place
        return [_around(view, file, start, end) for view, file in files_at(views, path) if 0 < start <= file.lines]
    find = definitions_meant if _PATH_AND_NAME.fullmatch(name) else definitions_named
    return [_Found(view, file, symbol, symbol.start, symbol.end) for view, file, symbol in find(views, name, deadline)]


def _around(view: View, file: FileEntry, start: int, end: int) -> _Found:
    """For a line, its definition or else its chunk. For a range, the function that holds it or else those lines."""
    outline, end = view.snapshot.outline(file), min(end, file.lines)
    if start == end:
        symbol = outline.symbol_at(start)
        if not symbol or symbol.kind not in CALLABLE_KINDS:
            symbol = symbol_on(outline, start)
    else:
        around = (each for each in reversed(outline.symbols) if each.start <= start and end <= each.end)
        symbol = next((each for each in around if each.holds_lines), None)
        if symbol and symbol.kind not in CALLABLE_KINDS and (symbol.start, symbol.end) != (start, end):
            symbol = None
    if symbol:
        return _Found(view, file, symbol, symbol.start, symbol.end, pointed=start)
    chunk = next((chunk[:2] for chunk in outline.chunks if chunk.end >= start == end), (start, end))
    return _Found(view, file, None, *chunk, pointed=start)


def _admitted(named: Sequence[_Found]) -> list[_Found]:
    found = [each for each in named if each.view.admits(each.file)]
    # A model's columns are defined nowhere but in a schema that a tool writes.
    in_schemas = (each for each in named if each.view.hides_as_generated(each.file))
    found = found or [each for each in in_schemas if each.pointed or (each.symbol and each.symbol.kind == "field")]
    # A namespace that many files open would bury the type of the same name under those files' whole text.
    modules = [each.symbol.qualified_name if each.symbol and each.symbol.kind == "module" else "" for each in found]
    openings = Counter(filter(None, modules))
    aside = ("" in modules and openings[name] > 1 for name in modules)
    marked = [each._replace(is_aside=is_aside) for each, is_aside in zip(found, aside, strict=True)]
    return sorted(marked, key=lambda each: each.is_aside)
