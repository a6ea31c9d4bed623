"""Which lines a hit shows for the chunk that was ranked."""

from collections.abc import Collection
from typing import NamedTuple

from vera.records import CALLABLE_KINDS, Symbol
from vera.search.corpus import Place, Weights
from vera.terms import term_text

MAX_FUNCTION_LINES = 100
MIN_DEFINITION_LINES = 16
MAX_DEFINITION_LINES = 50


class Extent(NamedTuple):
    start: int
    end: int
    symbol: Symbol | None


def extent_of(place: Place, named: Symbol | None) -> Extent:
    """A function comes whole unless it is very long. A type's bare heading brings its first members along."""
    chunks, symbol = place.file.outline.chunks, named or place.symbol
    start, end, _ = chunks[place.chunk]
    if symbol and symbol.kind in CALLABLE_KINDS:
        is_cut = symbol.start < start or end < symbol.end
        if is_cut and symbol.end - symbol.start < MAX_FUNCTION_LINES:
            return Extent(symbol.start, symbol.end, symbol)
        return Extent(start, end, symbol)
    if symbol and start <= symbol.line <= end:
        for member in chunks[place.chunk + 1 : place.chunk + 1 + MIN_DEFINITION_LINES]:
            is_enough = end - start >= MIN_DEFINITION_LINES or member.end - start >= MAX_DEFINITION_LINES
            if is_enough or member.start > symbol.end:
                break
            end = member.end
    return Extent(start, end, symbol)


def of_kinds(place: Place, extent: Extent, kinds: Collection[str], weights: Weights) -> Extent | None:
    """A short interface is one chunk with its methods, and so is a run of constants: the best of those is the hit."""
    if (extent.symbol.kind if extent.symbol else "block") in kinds:
        return extent
    start, end, _ = place.file.outline.chunks[place.chunk]

    def match(symbol: Symbol) -> float:
        held = set(term_text(place.file.text(symbol.start, symbol.end)).split())
        return sum(weight for term, weight in weights.items() if term in held)

    inner = (each for each in place.file.outline.symbols if start <= each.line <= end and each.kind in kinds)
    best = max(inner, key=match, default=None)
    return Extent(max(start, best.start), min(end, best.end), best) if best else None
