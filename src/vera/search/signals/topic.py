"""Whether a question is about a topic, which a file answers, or about one thing that a function does."""

import re

from vera.search.candidates import Candidates
from vera.search.signals.priors import other_role
from vera.search.signals.registry import query_signal
from vera.search.signals.words import coverage
from vera.search.vocabulary import VAGUE_TERMS

MAX_COUNTED_WORDS = 20
_NOUN_OF_ACTION = re.compile(r"\w(?:tion|sion|ment|ing)s?$")


@query_signal
def baseline(candidates: Candidates) -> float:
    return 1.0


@query_signal
def query_length(candidates: Candidates) -> float:
    return min(len(candidates.query.text.split()), MAX_COUNTED_WORDS) / 5


@query_signal
def asks_how(candidates: Candidates) -> float:
    return "how" in candidates.query.words


@query_signal
def abstract_words(candidates: Candidates) -> float:
    """As in "cookie handling and serialization"."""
    query = candidates.query
    nouns = sum(word == "and" or bool(_NOUN_OF_ACTION.search(word)) for word in query.words)
    return nouns + len(VAGUE_TERMS.intersection(query.title))


@query_signal
def names_a_file(candidates: Candidates) -> float:
    """The share of the query that is one file's name."""
    names = (file.facts.name for file in candidates.files if file.facts.role == candidates.query.role)
    return max(map(candidates.share_of_query, names), default=0.0)


@query_signal
def in_codes_words(candidates: Candidates) -> float:
    """One chunk holds most of its terms. A topic goes by the code's name for it; a behaviour is described."""
    return float((coverage(candidates) * (1 - other_role(candidates))).max())
