"""Where the names and paths that a query quotes lead."""

import math
from bisect import bisect_left
from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

from vera.records import Symbol
from vera.search.corpus import Corpus, File, Place
from vera.search.query import Frame, Name, Query

MAX_DEFINERS_OF_LONE_NAME = 200
MAX_DEFINERS = 6
MAX_NAMESAKES = 12


class Definition(NamedTuple):
    name: Name
    symbol: Symbol
    strength: float  # up to 1: the name is surely meant, spelt alike, and defined in few files
    is_exact: bool
    is_qualified: bool  # the query's qualifier is its owner or its file


def quoted_definitions(corpus: Corpus, query: Query, breadth: int) -> dict[Place, Definition]:
    """For each chunk that defines a name in the query, its strongest definition."""
    found = []
    for name in query.names:
        definers = corpus.definers(name.text)
        if query.kind == "name":
            files = _likeliest(definers, name)[: MAX_DEFINERS_OF_LONE_NAME * breadth]
        else:
            files = _few(corpus, definers, name)
        corpus.expect(files)
        for file in files:
            for symbol in _symbols_named(file, name.text.lower()):
                if symbol.kind == "field" and query.kind != "name":
                    continue
                owners = symbol.qualified_name.lower().replace("::", ".").split(".")[:-1]
                is_qualified = bool(name.qualifier) and name.qualifier.lower() in (*owners, file.facts.stem)
                is_exact = symbol.name.endswith(name.text)
                rarity = 1 if is_qualified else 1 / math.sqrt(len(files))
                strength = name.weight * rarity * (1 if is_exact else 0.4)
                found.append((place_of(file, symbol.line), Definition(name, symbol, strength, is_exact, is_qualified)))
    return dict(sorted(found, key=lambda pair: (pair[1].is_qualified, pair[1].strength)))


def quoted_files(corpus: Corpus, query: Query) -> dict[File, dict[Frame, float]]:
    """The files that quoted paths lead to, each path with how surely."""
    found: dict[File, dict[Frame, float]] = {}
    for frame in query.frames:
        quoted = frame.path.split("/")
        shared = {file: _shared_ending(quoted, file.path.split("/")) for file in corpus.files_named(quoted[-1])}
        longest = max(shared.values(), default=0)
        files = [file for file, length in shared.items() if length == longest > 0 and file.entry.chunk_count]
        for file in files if len(files) <= MAX_NAMESAKES else ():
            # A bare file name in another folder is most likely another project's.
            is_elsewhere = longest == 1 and len(quoted) > 1 and "/" in file.path
            found.setdefault(file, {})[frame] = (0.2 if is_elsewhere else 1) / len(files)
    return found


def traced_places(files: dict[File, dict[Frame, float]]) -> dict[Place, float]:
    """Where stack frames point. Lines drift between versions, so a function's name counts for more than a line."""
    found: dict[Place, float] = {}
    for file, frames in files.items():
        for frame, sureness in frames.items():
            named = {place_of(file, symbol.line) for symbol in _symbols_named(file, frame.function.lower())}
            pointed = {place_of(file, frame.line)} if frame.line else set()
            for place in sorted(named | pointed, key=attrgetter("chunk")):
                found[place] = max(found.get(place, 0.0), sureness * ((place in named) + 0.5 * (place in pointed)))
    return found


def place_of(file: File, line: int) -> Place:
    chunks = file.outline.chunks
    return Place(file, min(bisect_left(chunks, line, key=attrgetter("end")), len(chunks) - 1))


def _likeliest(files: Collection[File], name: Name) -> list[File]:
    words = [word.lower() for word in (name.text, name.qualifier) if word]

    def order(file: File) -> tuple[bool, int, str]:
        return file.entry.scope != "source", -sum(word in file.path.lower() for word in words), file.path

    return sorted(files, key=order)


def _few(corpus: Corpus, files: list[File], name: Name) -> list[File]:
    """In a sentence, a name that many files define means none of them."""
    files = [file for file in files if file.is_code]
    if len(files) > MAX_DEFINERS:
        files = [file for file in files if file.entry.scope == "source"]
    if len(files) > MAX_DEFINERS and name.qualifier:
        owners = set(corpus.definers(name.qualifier))
        files = [file for file in files if file in owners]
    return files if len(files) <= MAX_DEFINERS else []


def _symbols_named(file: File, name: str) -> list[Symbol]:
    endings = (f".{name}", f":{name}", f"\\{name}")
    return [each for each in file.outline.symbols if (own := each.name.lower()) == name or own.endswith(endings)]


def _shared_ending(first: list[str], second: list[str]) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))
