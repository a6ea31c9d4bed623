"""What the best-matching chunks lead to.

A user's words are often in a message, a test or a page of the docs, and not in the code that they are about. The
identifiers beside those words lead on: to the function that is called there, and to the one that uses a key.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from vera.search.corpus import Corpus, Matches, Place, Weights
from vera.search.vocabulary import STOP_TERMS
from vera.terms import split_identifier, term_text, terms

FOLLOWED_IN_SOURCE = 6
FOLLOWED_ELSEWHERE = 4
MAX_CALLS = 30
MAX_NAMESAKES = 4
LINES_AROUND = 2
LINE_DECAY = 0.6
MAX_LINE_BYTES = 400
MAX_KEYS = 10
MAX_CHUNKS_WITH_KEY = 100  # a translation key is also in every language's file
MIN_QUOTED_TERMS = 3
MAX_FUNCTIONS_READ = 12

_CALL = re.compile(rb"\b(\w{4,64})[!?]?\(")
_KEY = re.compile(rb"\b[A-Za-z][A-Za-z0-9]*(?:[_.-][A-Za-z0-9]+)*")
_KEY_AND_MESSAGE = re.compile(rb"""([\w.-]+)["'\]]*\s*(?::|=>|=|>)\s*(?:\w+\()?["'`]?([^\W_][^"`]* [^"`]+)""")


class _BestLine(NamedTuple):
    lines: list[bytes]  # of a chunk
    number: int
    share: float  # of the query


class Links:
    """`importance` is each query term's share of the query."""

    def __init__(self, corpus: Corpus, best: Mapping[Place, float], importance: Weights) -> None:
        self._chunks, self._importance = corpus.chunks, importance
        source = islice((place for place in best if place.file.facts.role == "source"), FOLLOWED_IN_SOURCE)
        others = islice((place for place in best if place.file.facts.role != "source"), FOLLOWED_ELSEWHERE)
        top = max(best.values(), default=1.0)
        self._shares = {place: best[place] / top for place in (*source, *others)}

    @cached_property
    def called(self) -> Matches:
        """The functions that those chunks call, each by its best caller's score and by how few others call it."""
        rarity, weights = self._chunks.rarity, dict[str, float]()
        for place, callees in self._callees.items():
            for term in callees:
                weight = (self._shares[place] * rarity("body", term) / rarity("name", term)) ** 2
                weights[term] = max(weights.get(term, 0.0), weight)
        return self._chunks.holding("name", weights)

    @cached_property
    def exercised(self) -> Matches:
        """The functions that a test or a page calls, which share the part of the query that one of its lines holds."""
        weights = dict[str, float]()
        for place, callees in self._callees.items():
            for term in callees if place.file.facts.role != "source" else ():
                weights[term] = max(weights.get(term, 0.0), self._best_lines[place].share ** 2 / len(callees))
        return self._chunks.holding("name", weights)

    @cached_property
    def users_of_keys(self) -> Matches:
        """The chunks that hold an identifier from the best-matching lines, each by how much of the query is there."""
        weights = dict[str, float]()
        for lines, best, share in self._best_lines.values():
            for number in range(max(0, best - LINES_AROUND), min(len(lines), best + LINES_AROUND + 1)):
                for term in self._keys_in(lines[number]):
                    weights[term] = max(weights.get(term, 0.0), (share * LINE_DECAY ** abs(number - best)) ** 2)
        return self._chunks.holding(
            "body", {term: weights[term] for term in nlargest(MAX_KEYS, weights, weights.__getitem__)}
        )

    @cached_property
    def users_of_messages(self) -> dict[Place, float]:
        """The functions that hold the key of a message outside any function, by how much of it the query quotes."""
        found: dict[Place, float] = {}
        for place, (lines, best, share) in reversed(self._best_lines.items()):
            if not place.is_function and (entry := _KEY_AND_MESSAGE.search(lines[best])):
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
        holders = self._chunks.holding("body", dict.fromkeys(terms(" ".join(parts)), 1.0)).best(MAX_CHUNKS_WITH_KEY)
        functions = (place for place in holders if place.file.facts.role == "source" and place.is_function)
        read = islice(functions, MAX_FUNCTIONS_READ)
        return [place for place in read if re.search(spelling.encode(), place.text, re.IGNORECASE)]

    @cached_property
    def _callees(self) -> dict[Place, list[str]]:
        """As terms, and only those that few functions are called."""
        found = {}
        for place in self._shares:
            own = place.symbol.name.encode() if place.symbol else b""
            names = islice(dict.fromkeys(_CALL.findall(place.text)), MAX_CALLS)
            called = (term_text(name).partition(" ")[0] for name in names if name != own)
            found[place] = [term for term in called if 0 < self._chunks.frequency("name", term) <= MAX_NAMESAKES]
        return found

    @cached_property
    def _best_lines(self) -> dict[Place, _BestLine]:
        found, importance = {}, self._importance
        wanted = frozenset(importance)
        for place in self._shares:
            lines = [line[:MAX_LINE_BYTES] for line in place.text.split(b"\n")]
            held = (sorted(wanted.intersection(term_text(line).split())) for line in lines)
            shares = [sum(map(importance.__getitem__, each)) for each in held]
            found[place] = _BestLine(lines, shares.index(max(shares)), max(shares))
        return found

    def _keys_in(self, line: bytes) -> Iterator[str]:
        """Compound identifiers that stand elsewhere too. Code may spell `errors.too-long` as `errors.tooLong`."""
        for key in _KEY.findall(line):
            snake = key.replace(b"-", b"_")
            for spelling in dict.fromkeys([snake.replace(b".", b"_"), *snake.split(b".")]):
                joined, _, parts = term_text(spelling).partition(" ")
                if parts and 1 < self._chunks.frequency("body", joined) <= MAX_CHUNKS_WITH_KEY:
                    yield joined
