"""The regions of a file that may answer a query, and the signals that rank them within that file."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

from vera.files.source import split_lines
from vera.records import TYPE_KINDS, Symbol
from vera.search.evidence import Definition, Evidence, shares_of_best
from vera.search.paths import name_parts
from vera.terms import term_text

NEAREST_CHUNKS = 3


class Region(NamedTuple):
    chunk: int  # its key
    start: int
    end: int
    symbol: Symbol | None
    definition: Definition | None  # of a name in the query


class Batch:
    """Files whose chunks are scored together, which spares index queries."""

    def __init__(self, evidence: Evidence, keys: Sequence[int], keywords: bool = True) -> None:
        self.evidence, self.keys, self.keywords = evidence, keys, keywords

    @cached_property
    def body(self) -> dict[int, float]:
        return self.evidence.corpus.within("body", self.evidence.query.terms, self.keys)

    @cached_property
    def intent(self) -> dict[int, float]:
        return self.evidence.corpus.within("body", self.evidence.query.intent, self.keys)


class FileRegions:
    """One file's `count` best-matching chunks, and those that the query names or points at."""

    def __init__(self, batch: Batch, key: int, count: int) -> None:
        self.batch, self.key, self.evidence = batch, key, batch.evidence
        self.outline = self.evidence.corpus.outline(key)
        self.frames = [frame for frame, sureness in self.evidence.frames.get(key, ()) if sureness > 0.3]
        chunks = range(key + 1, key + 1 + len(self.outline.chunks))
        defined: dict[int, Definition] = {}
        for found in sorted(self.evidence.definitions.get(key, ()), key=attrgetter("is_qualified", "strength")):
            defined[self._chunk_at(found.symbol.line)] = found
        chosen = set()
        if batch.keywords:
            chosen |= {*nlargest(count, filter(batch.body.__contains__, chunks), key=batch.body.__getitem__), *defined}
            chosen |= {self._chunk_at(frame.line) for frame in self.frames if frame.line}
        if self.evidence.meaning and not (chosen and self.evidence.query.kind == "name"):
            near = [chunk for chunk in chunks if self.nearness[chunk - key] > 0]
            nearest = NEAREST_CHUNKS if batch.keywords else count
            chosen |= set(nlargest(nearest, near, key=lambda chunk: self.nearness[chunk - key]))
        found_regions = (self._region(chunk, defined.get(chunk)) for chunk in sorted(chosen or chunks[:1]))
        self.regions = [region for region in found_regions if region]

    @cached_property
    def nearness(self) -> list[float]:
        meaning = self.evidence.meaning
        return meaning.of_file(self.key) if meaning else [0.0] * (len(self.outline.chunks) + 1)

    def _chunk_at(self, line: int) -> int:
        chunks = self.outline.chunks
        return self.key + 1 + min(bisect_left(chunks, line, key=attrgetter("end")), len(chunks) - 1)

    def _region(self, chunk: int, definition: Definition | None) -> Region | None:
        start, end, index = self.outline.chunks[chunk - self.key - 1]
        symbol = definition.symbol if definition else self.outline.symbols[index] if index >= 0 else None
        kinds = self.evidence.corpus.kinds
        if not kinds or (symbol.kind if symbol else "block") in kinds:
            return Region(chunk, start, end, symbol, definition)
        # A short interface is one chunk with its methods, and so is a run of constants.
        inner = [each for each in self.outline.symbols if start <= each.line <= end and each.kind in kinds]
        if not inner:
            return None
        lines, weights = split_lines(self.evidence.corpus.source(self.key)), self.evidence.query.terms

        def match(each: Symbol) -> float:
            held = set(term_text(b" ".join(lines[each.start - 1 : each.end])).split())
            return sum(weight for term, weight in weights.items() if term in held)

        symbol = max(inner, key=match)
        return Region(chunk, max(start, symbol.start), min(end, symbol.end), symbol, None)


Signal = Callable[[FileRegions], list[float]]
REGION_SIGNALS: dict[str, Signal] = {}


def signal(function: Signal) -> Signal:
    REGION_SIGNALS[function.__name__] = function
    return function


@signal
def region_text(file: FileRegions) -> list[float]:
    return shares_of_best([file.batch.body.get(region.chunk, 0.0) for region in file.regions])


@signal
def region_intent(file: FileRegions) -> list[float]:
    return shares_of_best([file.batch.intent.get(region.chunk, 0.0) for region in file.regions])


@signal
def region_name(file: FileRegions) -> list[float]:
    """The share of the query that the symbol's name and its owner's hold."""
    match, importance = file.evidence.matcher.match, file.evidence.importance
    names = (region.symbol.qualified_name if region.symbol else "" for region in file.regions)
    matched = (match(name_parts(name))[1] for name in names)
    return shares_of_best([sum(importance[term] * sure for term, sure in found.items()) for found in matched])


@signal
def region_defines(file: FileRegions) -> list[float]:
    found = [region.definition for region in file.regions]
    return [each.name.weight * (0.4 + 0.6 * each.is_exact + each.is_qualified) if each else 0.0 for each in found]


@signal
def region_definition_size(file: FileRegions) -> list[float]:
    found = [region.definition for region in file.regions]
    return [math.log(each.lines) / 5 if each else 0.0 for each in found]


@signal
def region_in_trace(file: FileRegions) -> list[float]:
    """A frame names the function, or points into it. Lines drift between versions, so the name counts for more."""
    functions = {frame.function for frame in file.frames}
    return [
        float(bool(region.symbol and region.symbol.name in functions))
        + 0.5 * any(region.start <= frame.line <= region.end for frame in file.frames)
        for region in file.regions
    ]


@signal
def region_is_symbol(file: FileRegions) -> list[float]:
    """Not imports or a licence."""
    return [float(region.symbol is not None) for region in file.regions]


@signal
def region_other_role(file: FileRegions) -> list[float]:
    """A test that sits among source; or, when the query asks for tests, what is not one."""
    wants_tests = file.evidence.query.role == "tests"
    return [float(bool(region.symbol and region.symbol.role == "test") != wants_tests) for region in file.regions]


@signal
def region_is_type(file: FileRegions) -> list[float]:
    return [float(bool(region.symbol and region.symbol.kind in TYPE_KINDS)) for region in file.regions]


@signal
def region_size(file: FileRegions) -> list[float]:
    return [math.log(region.end - region.start + 1) / 4 for region in file.regions]


@signal
def region_meaning(file: FileRegions) -> list[float]:
    return [file.nearness[region.chunk - file.key] / 4 for region in file.regions]
