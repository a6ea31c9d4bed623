"""What a chunk is, whatever the query's words."""

import math

from vera.records import CALLABLE_KINDS
from vera.search.candidates import Candidates
from vera.search.signals.registry import Values, file_signal, signal
from vera.store.protocols import Terms
from vera.terms import terms

LONG_LINES = 60
ASKED_ROLE_FACTOR = 2.75  # tests and docs lack what other signals reward in source
_BRANCHES = dict.fromkeys(terms("if else elif elsif unless switch case match while"), 1.0)


@signal
def other_role(candidates: Candidates) -> Values:
    """Not source; or, when the query asks for tests, docs, examples or configuration, not that. Or legacy code."""
    asked = candidates.query.role
    cost = 1 if asked == "source" else ASKED_ROLE_FACTOR
    roles = zip(_roles(candidates), candidates.places, strict=True)
    return [cost * (role != asked) + place.file.facts.is_superseded for role, place in roles]


@signal
def too_long(candidates: Candidates) -> Values:
    """A long function holds many words by chance, and one that is shown in parts has a chance with each."""
    return [
        (symbol.end - symbol.start > LONG_LINES) + (symbol.end - symbol.start > end - start)
        if symbol and symbol.kind in CALLABLE_KINDS
        else 0
        for start, end, symbol in candidates.extents
    ]


@signal
def body_length(candidates: Candidates) -> Values:
    """Of a function, without its doc comment. A declaration or a one-line wrapper seldom holds what is asked for."""
    return [
        math.log1p(min(symbol.end - symbol.signature_end, LONG_LINES)) / 4
        if symbol and symbol.kind in CALLABLE_KINDS
        else 0.0
        for symbol in candidates.symbols
    ]


@signal
def branching(candidates: Candidates) -> Values:
    """It makes decisions. Behaviour that someone asks about is seldom a straight run of lines."""
    return candidates.shares(Terms("body", _BRANCHES))


@file_signal
def main_source(candidates: Candidates) -> Values:
    """In a folder that is named after the project; for less, in `src` or the like."""
    if candidates.query.role != "source":
        return [0.0] * len(candidates.files)
    return [
        any(name in file.view.snapshot.project_names() for name in file.facts.packages)
        + 0.6 * file.facts.is_in_source_folder
        for file in candidates.files
    ]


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
