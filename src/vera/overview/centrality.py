"""The files and symbols that the rest of the code leans on: PageRank over who names whose definitions."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vera.deadline import Deadline
from vera.graph.code import Code
from vera.graph.graph import Graph
from vera.graph.homes import homes_meant
from vera.records import CALLABLE_KINDS, TYPE_KINDS, FileEntry, Symbol
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages
from vera.terms import split_identifier, words

MAX_DEFINERS = 3
DAMPING = 0.6
ROUNDS = 20
# Small helpers are named everywhere and explain little, so the size of a file or a symbol counts too.
MAX_COUNTED_LINES = 2000
TYPE_WEIGHT = 2
BASE_EDGE_COUNT = 3
# Each file taken from a folder sets the next one back, so that one library of parts can't fill the list.
CROWDING_EXPONENT = 1.5


class UsedSymbol(NamedTuple):
    symbol: Symbol
    users: int


# For each file, the definitions that it names: their file, their symbol and the chance that this one is meant.
_Edges = dict[FileEntry, list[tuple[FileEntry, Symbol, float]]]


def central_files(
    snapshot: Snapshot, files: Sequence[FileEntry], deadline: Deadline
) -> list[tuple[FileEntry, list[UsedSymbol]]]:
    """The most central first, each with its used symbols in the same order."""
    edges = _edges(snapshot, files, deadline)
    rank, used = _page_rank(edges, deadline), _used_symbols(edges)

    def importance(file: FileEntry) -> float:
        return rank[file] * math.sqrt(min(file.lines, MAX_COUNTED_LINES)) * math.log(BASE_EDGE_COUNT + len(edges[file]))

    ranked = sorted(used, key=lambda file: (-importance(file), file.path))
    return [(file, used[file]) for file in _spread_over_folders(ranked)]


def _edges(snapshot: Snapshot, files: Sequence[FileEntry], deadline: Deadline) -> _Edges:
    definers: dict[tuple[str, str], dict[FileEntry, Symbol]] = defaultdict(dict)
    for file in deadline.in_time(files):
        for symbol in _exported(snapshot.outline(file).symbols):
            definers[languages()[file.language].family, symbol.name.rpartition(".")[2]].setdefault(file, symbol)
    types = (each for homes in definers.values() for each in homes.values() if each.kind in TYPE_KINDS)
    type_names = {each.name.encode() for each in types if each.name[:1].isupper() and not each.name.isupper()}
    evaluator = Graph(snapshot, deadline).evaluator

    def edges_from(file: FileEntry) -> Iterator[tuple[FileEntry, Symbol, float]]:
        for name in sorted(_named(evaluator.table.code(file), type_names)):
            definitions = definers.get((languages()[file.language].family, name), {})
            if not definitions or file in definitions:
                continue
            targets = sorted(homes_meant(evaluator.scopes, file, name) & definitions.keys(), key=lambda each: each.path)
            if len(targets) <= MAX_DEFINERS:
                yield from ((target, definitions[target], 1 / len(targets)) for target in targets)

    return {file: deadline.gather(edges_from(file), file.path) for file in files}


def _exported(symbols: list[Symbol]) -> list[Symbol]:
    """What other files can name without a receiver of unknown type."""
    functions = {symbol.qualified_name for symbol in symbols if symbol.kind in CALLABLE_KINDS}
    return [
        symbol
        for symbol in symbols
        if symbol.kind not in ("method", "block") and symbol.role != "test" and symbol.owner not in functions
        if symbol.kind in TYPE_KINDS or symbol.kind == "function" or not symbol.owner
        if symbol.kind != "module" or symbol.end > symbol.line
    ]


def _named(code: Code, type_names: set[bytes]) -> set[str]:
    """A plain word such as `get` counts only where it is imported: it is as likely some library's."""
    text = code.names.code_in(code.source)
    types = {each.decode() for each in type_names.intersection(words(text))}
    calls = {name for name in code.names.calls if name[:1].isupper() or len(split_identifier(name)) > 1}
    return types | calls | {re.split(r"\W+", each.name or each.module)[-1] for each in code.names.imports}


def _page_rank(edges: _Edges, deadline: Deadline) -> dict[FileEntry, float]:
    totals = {file: sum(weight for _, _, weight in targets) for file, targets in edges.items()}
    rank = dict.fromkeys(edges, 1.0)
    for _ in deadline.checked(range(ROUNDS)):
        following = dict.fromkeys(edges, 1 - DAMPING)
        for file, targets in edges.items():
            for target, _, weight in targets:
                following[target] += DAMPING * rank[file] * weight / totals[file]
        rank = following
    return rank


def _used_symbols(edges: _Edges) -> dict[FileEntry, list[UsedSymbol]]:
    users = Counter((target, symbol) for targets in edges.values() for target, symbol, _ in targets)
    by_file = defaultdict(list)
    for (file, symbol), count in users.items():
        by_file[file].append(UsedSymbol(symbol, count))
    for symbols in by_file.values():
        symbols.sort(key=lambda each: (-each.users * _size_weight(each.symbol), each.symbol))
    return by_file


def _size_weight(symbol: Symbol) -> float:
    return math.sqrt(symbol.end - symbol.line + 1) * (TYPE_WEIGHT if symbol.kind in TYPE_KINDS else 1)


def _spread_over_folders(ranked: list[FileEntry]) -> list[FileEntry]:
    taken: Counter[str] = Counter()
    places = {}
    for place, file in enumerate(ranked, 1):
        taken[folder := file.folder] += 1
        places[file] = place * taken[folder] ** CROWDING_EXPONENT
    return sorted(ranked, key=places.__getitem__)
