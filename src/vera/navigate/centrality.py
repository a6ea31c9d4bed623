"""The files and symbols that the rest of the code leans on: PageRank over who names whose definitions."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vera.navigate.modules import modules_of
from vera.records import TYPE_KINDS, FileEntry, Symbol
from vera.store.snapshot import Snapshot
from vera.syntax.languages import languages
from vera.terms import split_identifier

MAX_DEFINERS = 3
DAMPING = 0.6
ROUNDS = 20


class Central(NamedTuple):
    file: FileEntry
    symbol: Symbol
    users: int


def central_symbols(
    snapshot: Snapshot, files: Sequence[FileEntry], count: int
) -> list[tuple[FileEntry, list[Central]]]:
    """The most central files, each with its used symbols in the same order."""
    definers: dict[tuple[str, str], dict[FileEntry, Symbol]] = defaultdict(dict)
    for file in files:
        for symbol in _offered(snapshot.outline(file).symbols):
            definers[languages()[file.language].family, symbol.name.rpartition(".")[2]].setdefault(file, symbol)
    supertypes = defaultdict(set)
    for file, site in snapshot.sites("supertype"):
        supertypes[file].add(site.value)
    edges: dict[FileEntry, list[tuple[FileEntry, Symbol, float]]] = {}
    for file in files:
        family = languages()[file.language].family
        targets = (definers.get((family, name), {}) for name in sorted(_named(snapshot, file) | supertypes[file]))
        folders = _imported_folders(snapshot, file)
        edges[file] = [
            (home, symbol, 1 / len(homes))
            for homes in targets
            if file not in homes and len(homes) <= MAX_DEFINERS
            for home, symbol in homes.items()
            if folders is None or _folder(home) in folders
        ]
    return _spread(_ranked(edges), count)


def _imported_folders(snapshot: Snapshot, file: FileEntry) -> set[str] | None:
    """Where a package is a folder that is imported by its path, a file can name only its own and those it imports."""
    language = languages()[file.language]
    if language.visibility != "folder" or language.implicit_self:
        return None
    modules = (modules_of(snapshot, language).find(file, each.module) for each in snapshot.names(file).imports)
    return {_folder(file)} | {_folder(each) for module in modules for each in module.files[:1]}


def _folder(file: FileEntry) -> str:
    return file.path.rpartition("/")[0]


def _spread(ranked: list[tuple[FileEntry, list[Central]]], count: int) -> list[tuple[FileEntry, list[Central]]]:
    """Each file taken from a folder sets the next one back, so that one library of parts can't fill the list."""
    taken: Counter[str] = Counter()
    places = {}
    for place, (file, _) in enumerate(ranked, 1):
        taken[folder := _folder(file)] += 1
        places[file] = place * taken[folder] ** 1.5
    return sorted(ranked, key=lambda each: places[each[0]])[:count]


def _offered(symbols: list[Symbol]) -> list[Symbol]:
    """What other files can name without a receiver of unknown type."""
    functions = {symbol.qualified_name for symbol in symbols if symbol.kind in ("function", "method")}
    return [
        symbol
        for symbol in symbols
        if symbol.kind not in ("method", "block") and symbol.role != "test" and symbol.owner not in functions
        if symbol.kind in TYPE_KINDS or symbol.kind == "function" or not symbol.owner
        if symbol.kind != "module" or symbol.end > symbol.line
    ]


def _named(snapshot: Snapshot, file: FileEntry) -> set[str]:
    """A plain word such as `get` counts only where it is imported: it is as likely some library's."""
    names = snapshot.names(file)
    types = {word for variable in (*names.locals, *names.fields) for word in re.findall(r"\w+", variable.type)}
    distinctive = {name for name in {*names.calls, *types} if name[:1].isupper() or len(split_identifier(name)) > 1}
    return distinctive | {re.split(r"\W+", each.name or each.module)[-1] for each in names.imports}


def _ranked(edges: dict[FileEntry, list[tuple[FileEntry, Symbol, float]]]) -> list[tuple[FileEntry, list[Central]]]:
    totals = {file: sum(weight for _, _, weight in targets) for file, targets in edges.items()}
    rank = dict.fromkeys(edges, 1.0)
    for _ in range(ROUNDS):
        following = dict.fromkeys(edges, 1 - DAMPING)
        for file, targets in edges.items():
            for home, _, weight in targets:
                following[home] += DAMPING * rank[file] * weight / totals[file]
        rank = following
    users = Counter((home, symbol) for targets in edges.values() for home, symbol, _ in targets)
    by_file: dict[FileEntry, list[Central]] = defaultdict(list)
    # Small helpers are named everywhere and explain little, so size counts too.
    for (file, symbol), count in sorted(users.items(), key=lambda each: (-each[1] * _bulk(each[0][1]), each[0][1])):
        by_file[file].append(Central(file, symbol, count))

    def importance(file: FileEntry) -> float:
        return rank[file] * math.sqrt(min(file.lines, 2000)) * math.log(3 + len(edges[file]))

    return sorted(by_file.items(), key=lambda each: (-importance(each[0]), each[0].path))


def _bulk(symbol: Symbol) -> float:
    return math.sqrt(symbol.end - symbol.line + 1) * (2 if symbol.kind in TYPE_KINDS else 1)
