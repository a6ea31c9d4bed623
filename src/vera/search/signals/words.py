"""How well a chunk's own words match the query."""

from itertools import islice

from vera.records import VALUE_KINDS
from vera.search.candidates import Candidates
from vera.search.corpus import shares_of_best
from vera.search.paths import name_parts
from vera.search.signals.registry import Values, signal
from vera.search.vocabulary import STOP_TERMS, joined_terms
from vera.terms import STOP_WORDS

MAX_QUOTED_WORDS = 60
CHUNKS_READ_FOR_QUOTES = 10
_ACCESSORS = ("get", "set")


@signal
def text(candidates: Candidates) -> Values:
    return shares_of_best(candidates.body.at(candidates.places))


@signal
def title(candidates: Candidates) -> Values:
    return shares_of_best(candidates.title.at(candidates.places))


@signal
def coverage(candidates: Candidates) -> Values:
    """The share of the title's terms that it holds, however rare they are and however often it holds them."""
    title = candidates.query.title
    return candidates.corpus.chunks.holding("body", title).at(candidates.places) / (sum(title.values()) or 1)


@signal
def related_text(candidates: Candidates) -> Values:
    """Words that mean the same as the title's, on the scale of `title`."""
    best = candidates.title.at(candidates.places).max(initial=0.0)
    related = candidates.related.at(candidates.places)
    return related / max(best, related.max(initial=0.0), 1.0)


@signal
def related_name(candidates: Candidates) -> Values:
    return shares_of_best(candidates.search("name", candidates.related_terms).at(candidates.places))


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
    texts = {
        place: place.text.lower()
        for place in islice(code, CHUNKS_READ_FOR_QUOTES)
        if not (place.symbol and place.symbol.kind in VALUE_KINDS)
    }
    counts = {place: sum(_is_in_string(run, text) for run in runs) for place, text in texts.items()}
    return [1 - 0.5 ** counts.get(place, 0) for place in candidates.places]


@signal
def name_in_query(candidates: Candidates) -> Values:
    """The query holds every word of its name. The more words, the less likely that is chance."""
    names = (name_parts(symbol.name) if symbol else () for symbol in candidates.symbols)
    telling = (tuple(part for part in parts if part not in STOP_TERMS and part not in _ACCESSORS) for parts in names)
    return [min(1, (len(parts) - 1) / 3) if candidates.matcher.match(parts)[0] > 0.8 else 0 for parts in telling]


@signal
def phrases(candidates: Candidates) -> Values:
    """Neighbouring words of the query that it holds as one identifier."""
    joined = dict.fromkeys(joined_terms(candidates.query.words), 1.0)
    return shares_of_best(candidates.corpus.chunks.search("body", joined).at(candidates.places))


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
    return shares_of_best(candidates.search("body", candidates.query.intent).at(candidates.places))


@signal
def vector(candidates: Candidates) -> Values:
    if not (similarity := candidates.similarity):
        return [0.0] * len(candidates.places)
    return similarity.standardised(similarity.chunks.at(candidates.places)) / 4


def _is_in_string(words: bytes, source: bytes) -> bool:
    start = source.find(words)
    before = source[source.rfind(b"\n", 0, start) + 1 : start] if start > 0 else b""
    return any(before.count(quote) == 1 for quote in (b'"', b"'", b"`"))
