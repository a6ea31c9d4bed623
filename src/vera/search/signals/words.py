"""How well a chunk's own words match the query."""

from itertools import islice

import numpy as np

from vera.records import VALUE_KINDS
from vera.search.candidates import Candidates
from vera.search.corpus import shares_of_best
from vera.search.paths import name_parts
from vera.search.signals.registry import Values, signal
from vera.search.vocabulary import STOP_TERMS, joined_terms
from vera.store.protocols import Terms
from vera.terms import STOP_WORDS

MIN_SPREAD = 0.05  # cosines that hardly differ are not blown up
MAX_QUOTED_WORDS = 60
CHUNKS_READ_FOR_QUOTES = 10
_ACCESSORS = ("get", "set")


@signal
def text(candidates: Candidates) -> Values:
    return candidates.shares(candidates.body)


@signal
def coverage(candidates: Candidates) -> Values:
    """The share of the title's terms that it holds, however rare they are. A synonym counts for part of a term."""
    query = candidates.query
    held = Terms("body", query.title, is_flat=True, stand_ins=query.related)
    return candidates.corpus.scores(held, candidates.places) / (sum(query.title.values()) or 1)


@signal
def related_text(candidates: Candidates) -> Values:
    """Words that mean the same as the title's, on the scale of `text`."""
    related = candidates.corpus.scores(Terms("body", candidates.related_terms), candidates.places)
    return related / max(*candidates.best_chunks.values(), related.max(initial=0.0), 1.0)


@signal
def related_name(candidates: Candidates) -> Values:
    return candidates.shares(Terms("name", candidates.related_terms))


@signal
def quoted_text(candidates: Candidates) -> Values:
    """Its strings hold runs of the query's words letter for letter, as with an error message."""
    words = candidates.query.text.lower().split()[:MAX_QUOTED_WORDS]
    runs = [
        " ".join(run).strip("\"'`.,").encode(errors="replace")
        for run in zip(words, words[1:], words[2:], strict=False)
        if sum(word in STOP_WORDS for word in run) < 2
    ]
    # A constant only names a message: `shows_message` credits the code that uses it.
    code = (place for place in candidates.best_chunks if place.file.is_code)
    read = list(islice(code, CHUNKS_READ_FOR_QUOTES if runs else 0))
    candidates.corpus.expect({place.file for place in read}, texts=True)
    texts = {place: place.text.lower() for place in read if not (place.symbol and place.symbol.kind in VALUE_KINDS)}
    counts = {place: sum(_is_in_string(run, text) for run in runs) for place, text in texts.items()}
    return [1 - 0.5 ** counts.get(place, 0) for place in candidates.places]


@signal
def name_in_query(candidates: Candidates) -> Values:
    """The share of its name's words that the query holds. All of a long name is seldom chance, and counts double."""
    names = (name_parts(symbol.name) if symbol else () for symbol in candidates.symbols)
    telling = (tuple(part for part in parts if part not in STOP_TERMS and part not in _ACCESSORS) for parts in names)
    shares = ((candidates.matcher.match(parts)[0], len(parts)) for parts in telling)
    return [share + (share > 0.8) * min(1, (count - 1) / 3) for share, count in shares]


@signal
def phrases(candidates: Candidates) -> Values:
    """Neighbouring words of the query that it holds as one identifier."""
    joined = dict.fromkeys(joined_terms(candidates.query.words), 1.0)
    return candidates.shares(Terms("body", joined))


@signal
def query_in_name(candidates: Candidates) -> Values:
    """The share of the query that its name, its owner's and its file's hold together."""
    names = (
        place.file.facts.name + name_parts(symbol.qualified_name if symbol else "")
        for place, symbol in zip(candidates.places, candidates.symbols, strict=True)
    )
    return shares_of_best(list(map(candidates.share_of_query, names)))


@signal
def intent(candidates: Candidates) -> Values:
    return candidates.shares(Terms("body", candidates.query.intent))


@signal
def vector(candidates: Candidates) -> Values:
    """In the candidates' standard deviations, so that its weight carries over between models."""
    cosines = candidates.corpus.scores(candidates.near, candidates.places) if candidates.near else np.zeros(0)
    if not len(known := cosines[~np.isnan(cosines)]):
        return [0.0] * len(candidates.places)
    return np.asarray(np.nan_to_num((cosines - known.mean()) / max(known.std(), MIN_SPREAD)) / 4)


def _is_in_string(words: bytes, source: bytes) -> bool:
    start = source.find(words)
    before = source[source.rfind(b"\n", 0, start) + 1 : start] if start > 0 else b""
    return any(before.count(quote) == 1 for quote in (b'"', b"'", b"`"))
