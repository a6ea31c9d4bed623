"""What a chunk is, whatever the query's words."""

import math

from vera.records import CALLABLE_KINDS, TYPE_KINDS
from vera.search.candidates import Candidates
from vera.search.corpus import shares_of_best
from vera.search.project import project_names
from vera.search.signals.registry import Values, file_signal, signal
from vera.terms import terms

SHORT_LINES = 5
_BRANCHES = dict.fromkeys(terms("if else elif elsif unless switch case match while"), 1.0)


@signal
def other_role(candidates: Candidates) -> Values:
    """Not source; or, when the query asks for tests, docs, examples or configuration, not that."""
    return [role != candidates.query.role for role in _roles(candidates)]


@signal
def asked_role(candidates: Candidates) -> Values:
    return [role == candidates.query.role != "source" for role in _roles(candidates)]


@signal
def is_type(candidates: Candidates) -> Values:
    return [bool(symbol and symbol.kind in TYPE_KINDS) for symbol in candidates.symbols]


@signal
def is_short(candidates: Candidates) -> Values:
    return [extent.end - extent.start < SHORT_LINES for extent in candidates.extents]


@signal
def is_fragment(candidates: Candidates) -> Values:
    """A part of a function that is too long to show whole. Its many parts have many chances to match."""
    return [
        bool(symbol and symbol.kind in CALLABLE_KINDS and symbol.end - symbol.start > end - start)
        for start, end, symbol in candidates.extents
    ]


@signal
def body_length(candidates: Candidates) -> Values:
    """Of a function, without its doc comment. A declaration or a one-line wrapper seldom holds what is asked for."""
    return [
        math.log1p(min(symbol.end - symbol.signature_end, 60)) / 4 if symbol and symbol.kind in CALLABLE_KINDS else 0.0
        for symbol in candidates.symbols
    ]


@signal
def branching(candidates: Candidates) -> Values:
    """It makes decisions. Behaviour that someone asks about is seldom a straight run of lines."""
    return shares_of_best(candidates.corpus.chunks.search("body", _BRANCHES, k1=2, b=0).at(candidates.places))


@file_signal
def main_package(candidates: Candidates) -> Values:
    """In a folder that is named after the project."""
    is_wanted = candidates.query.role == "source"
    return [
        is_wanted and not file.view.snapshot.cached(project_names).isdisjoint(file.facts.packages)
        for file in candidates.files
    ]


@file_signal
def source_folder(candidates: Candidates) -> Values:
    return [candidates.query.role == "source" and file.facts.is_in_source_folder for file in candidates.files]


@file_signal
def superseded(candidates: Candidates) -> Values:
    return [file.facts.is_superseded for file in candidates.files]


@file_signal
def depth(candidates: Candidates) -> Values:
    return [math.log1p(file.facts.depth) for file in candidates.files]


@file_signal
def file_length(candidates: Candidates) -> Values:
    return [math.log1p(file.entry.lines) / 8 for file in candidates.files]


def _roles(candidates: Candidates) -> list[str]:
    """A test that sits among source is a test."""
    return [
        "tests" if symbol and symbol.role == "test" else place.file.facts.role
        for place, symbol in zip(candidates.places, candidates.symbols, strict=True)
    ]
