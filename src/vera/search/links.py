"""What the best-matching chunks lead to.

A user's words are often in a message, a test or a page of the docs, and not in the code that they are about. The
identifiers beside those words lead on: to the function that is called there, and to the one that uses a key.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import chain, islice

from vera.search.corpus import Corpus, Place, Weights
from vera.search.vocabulary import STOP_TERMS
from vera.store.protocols import Terms
from vera.terms import split_identifier, term_text, terms

FOLLOWED_IN_SOURCE = 6
FOLLOWED_ELSEWHERE = 4
MAX_CALLS = 30
MAX_NAMESAKES = 4
MAX_LINE_BYTES = 400
MAX_CHUNKS_WITH_KEY = 100  # a translation key is also in every language's file
MIN_QUOTED_TERMS = 3
MAX_FUNCTIONS_READ = 12

_CALL = re.compile(rb"\b(\w{4,64})[!?]?\(")
_KEY_AND_MESSAGE = re.compile(rb"""([\w.-]+)["'\]]*\s*(?::|=>|=|>)\s*(?:\w+\()?["'`]?([^\W_][^"`]* [^"`]+)""")


class Links:
    """`importance` is each query term's share of the query."""

    def __init__(self, corpus: Corpus, best: Mapping[Place, float], importance: Weights) -> None:
        self._corpus, self._importance = corpus, importance
        source = islice((place for place in best if place.file.facts.role == "source"), FOLLOWED_IN_SOURCE)
        others = islice((place for place in best if place.file.facts.role != "source"), FOLLOWED_ELSEWHERE)
        top = max(best.values(), default=1.0)
        self._shares = {place: best[place] / top for place in (*source, *others)}
        corpus.expect({place.file for place in self._shares}, texts=True)

    @cached_property
    def called(self) -> Terms:
        """The functions that those chunks call, each by its best caller's score and by how few others call it."""
        names, weights = set().union(*self._callees.values()), dict[str, float]()
        in_bodies, in_names = (self._corpus.rarities(field, names) for field in ("body", "name"))
        for place, callees in self._callees.items():
            for term in callees:
                weight = (self._shares[place] * in_bodies[term] / in_names[term]) ** 2
                weights[term] = max(weights.get(term, 0.0), weight)
        return Terms("name", weights, is_flat=True)

    @cached_property
    def users_of_messages(self) -> dict[Place, float]:
        """The functions that hold the key of a message outside any function, by how much of it the query quotes."""
        found: dict[Place, float] = {}
        for line, share in (self._best_line(place) for place in reversed(self._shares) if not place.is_function):
            if entry := _KEY_AND_MESSAGE.search(line):
                message = set(term_text(entry[2]).split()) - STOP_TERMS
                quoted = message.intersection(self._importance)
                if len(quoted) >= MIN_QUOTED_TERMS or (quoted and share > 0.9):
                    users = self._functions_using(entry[1].decode())
                    found |= {user: (len(quoted) / len(message)) ** 3 / len(users) ** 0.5 for user in users}
        return found

    def _functions_using(self, key: str) -> list[Place]:
        """In any letter case and with any separators. Of a dotted key, code may write only the last part."""
        parts = split_identifier(key.rpartition(".")[2])
        # A plain word is a key only in a string or after a dot.
        spelling = rf"\b{'[_-]?'.join(parts)}\b" if len(parts) > 1 else rf"""["'.:]{"".join(parts)}["')}}]"""
        holders = self._corpus.best(
            Terms("body", dict.fromkeys(terms(" ".join(parts)), 1.0), is_flat=True), MAX_CHUNKS_WITH_KEY
        )
        in_source = [place for place in holders if place.file.facts.role == "source"]
        self._corpus.expect({place.file for place in in_source})
        read = islice((place for place in in_source if place.is_function), MAX_FUNCTIONS_READ)
        return [place for place in read if re.search(spelling.encode(), place.text, re.IGNORECASE)]

    @cached_property
    def _callees(self) -> dict[Place, list[str]]:
        """As terms, and only those that few functions are called."""
        found = {}
        for place in self._shares:
            own = place.symbol.name.encode() if place.symbol else b""
            names = islice(dict.fromkeys(_CALL.findall(place.text)), MAX_CALLS)
            found[place] = [term_text(name).partition(" ")[0] for name in names if name != own]
        held = self._corpus.frequencies("name", chain(*found.values()))
        return {place: [term for term in called if 0 < held[term] <= MAX_NAMESAKES] for place, called in found.items()}

    def _best_line(self, place: Place) -> tuple[bytes, float]:
        """With its share of the query."""
        lines = [line[:MAX_LINE_BYTES] for line in place.text.split(b"\n")]
        held = (sorted(self._importance.keys() & term_text(line).split()) for line in lines)
        shares = [sum(map(self._importance.__getitem__, each)) for each in held]
        return lines[shares.index(max(shares))], max(shares)
