"""Whether a question is about a topic, which a file answers, or about one thing that a function does."""

from vera.search.candidates import Candidates
from vera.search.signals.registry import query_signal

MAX_COUNTED_WORDS = 20
MAX_COUNTED_STOP_WORDS = 5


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
def small_words(candidates: Candidates) -> float:
    """A topic is a phrase, as in "storage and expiry of cookies". A function is asked for in keywords."""
    query = candidates.query
    return min(query.stop_word_count, MAX_COUNTED_STOP_WORDS) / 3 + 0.75 * ("and" in query.words)
