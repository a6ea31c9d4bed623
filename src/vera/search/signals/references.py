"""What points at a chunk: a name or a path in the query, or another chunk that matches well."""

import math

from vera.search.candidates import Candidates
from vera.search.query import is_plain_word
from vera.search.signals.registry import Values, file_signal, signal


@signal
def defines(candidates: Candidates) -> Values:
    return [found.strength if found else 0.0 for found in map(candidates.definitions.get, candidates.places)]


@signal
def definition_size(candidates: Candidates) -> Values:
    return [
        math.log(found.symbol.end - found.symbol.start + 1) / 5 if found and found.is_exact else 0.0
        for found in map(candidates.definitions.get, candidates.places)
    ]


@signal
def definition_first(candidates: Candidates) -> Values:
    """Puts a name's definitions in code above all that only mention it, whatever else speaks for those."""
    is_plain = is_plain_word(candidates.query.text)
    tiers = {
        place: (1.0 if found.is_exact else 0.0 if is_plain else 0.5)
        * (1 + found.is_qualified)
        * (0.75 if found.symbol.kind == "field" else 1)
        for place, found in candidates.definitions.items()
        if found.symbol.kind != "block" and place.file.is_code
        if place.file.facts.role == "source" or not is_plain
    }
    return [tiers.get(place, 0.0) for place in candidates.places]


@signal
def in_trace(candidates: Candidates) -> Values:
    return [candidates.traced.get(place, 0.0) for place in candidates.places]


@file_signal
def quoted_path(candidates: Candidates) -> Values:
    return [max(candidates.quoted_files.get(file, {}).values(), default=0.0) for file in candidates.files]


@signal
def called_by_best(candidates: Candidates) -> Values:
    """Code, a test or a page of the docs that matches well calls it."""
    return candidates.corpus.scores(candidates.links.called, candidates.places)


@signal
def shows_message(candidates: Candidates) -> Values:
    """A function that uses the key or the constant of a message that the query quotes."""
    return [candidates.links.users_of_messages.get(place, 0.0) for place in candidates.places]
