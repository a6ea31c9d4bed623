"""The chunks that may answer one query, and what the signals need to know about them."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, islice, repeat
from operator import attrgetter

import numpy as np

from vera.search.corpus import Column, Corpus, Place, Weights, shares_of_best
from vera.search.extents import Extent, extent_of, of_kinds
from vera.search.links import Links
from vera.search.paths import WordMatcher
from vera.search.query import Query
from vera.search.quoted import quoted_definitions, quoted_files, traced_places
from vera.store.protocols import Near, Terms

# How many candidates each source proposes in the first round.
BY_WORDS = 44
BY_WORDS_OF_A_NAME = 36
BY_OTHER_WORDS = 10
BY_VECTOR = 16
FILES_BY_FIELD = {"text": 10, "path": 8, "symbols": 6}
CHUNKS_OF_FILE = (6, 4, 3, 2)  # of the first few files by each field; a later one gives its best chunk
SEEN_FOR_EACH_TAKEN = 3
SEEN_IN_BEST_FILES = 120


class Candidates:
    """`breadth` multiplies their number, for the pages past those of the first round."""

    def __init__(
        self, corpus: Corpus, query: Query, near: Near | None, *, keywords: bool = True, breadth: int = 1
    ) -> None:
        self.corpus, self.query, self.near = corpus, query, near
        self.columns: dict[str, Column] = {}  # the signals worked out so far
        self._breadth, self._by_words = breadth, BY_WORDS_OF_A_NAME if query.kind == "name" else BY_WORDS
        self.definitions = quoted_definitions(corpus, query, breadth)
        self.quoted_files = quoted_files(corpus, query)
        self.traced = traced_places(self.quoted_files)
        nearest = self._ranked(near, BY_VECTOR) if near else {}
        keywords = keywords or not nearest  # the index may have another model's vectors, or none
        found = {*self._preferring_role(nearest, BY_VECTOR), *(self._by_keywords() if keywords else ())}
        self.is_complete = found.issuperset(self.best_chunks if keywords else nearest)  # a broader round adds nothing
        corpus.expect({place.file for place in found})
        extents = {place: self._extent(place) for place in sorted(found, key=attrgetter("order"))}
        self.places = [place for place, extent in extents.items() if extent]
        self.extents = list(filter(None, extents.values()))
        self.symbols = [extent.symbol for extent in self.extents]
        self.files = list(dict.fromkeys(place.file for place in self.places))
        numbers = {file: number for number, file in enumerate(self.files)}
        self.file_rows = np.array([numbers[place.file] for place in self.places], np.intp)

    @cached_property
    def body(self) -> Terms:
        return Terms("body", self.query.terms)

    @cached_property
    def best_chunks(self) -> dict[Place, float]:
        best = self._ranked(self.body, self._by_words)
        self.corpus.expect({place.file for place in self._preferring_role(best, self._by_words)})
        return best

    @cached_property
    def related_terms(self) -> Weights:
        query = self.query
        return {
            other: query.title[term] * weight for term in query.related for other, weight in query.related[term].items()
        }

    @cached_property
    def links(self) -> Links:
        return Links(self.corpus, self.best_chunks, self.importance)

    @cached_property
    def matcher(self) -> WordMatcher:
        return WordMatcher(self.query.title, self.query.words)

    @cached_property
    def importance(self) -> dict[str, float]:
        """Each title term's share of what the title says."""
        rarity = self.corpus.rarities("text", self.query.title)
        weights = {term: weight * rarity[term] for term, weight in self.query.title.items()}
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def shares(self, query: Terms) -> Column:
        """Each one's score, as a share of the best."""
        return shares_of_best(self.corpus.scores(query, self.places))

    def file_shares(self, query: Terms) -> Column:
        """The same for their files."""
        return shares_of_best(self.corpus.scores(query, [Place(file, 0) for file in self.files]))

    def share_of_query(self, parts: tuple[str, ...]) -> float:
        """How much of what the title says is in these parts of a name."""
        return sum(self.importance[term] * sure for term, sure in self.matcher.match(parts)[1].items())

    def best_by_file(self, column: Column) -> Column:
        """For each file, the best of its candidates' values."""
        best = np.full(len(self.files), -np.inf)
        np.maximum.at(best, self.file_rows, column)
        return best

    def _by_keywords(self) -> Iterator[Place]:
        yield from (*self.definitions, *self.traced, *self._preferring_role(self.best_chunks, self._by_words))
        if self.query.kind == "report":
            yield from self._best(Terms("body", self.query.title), BY_WORDS // 2)
        if self.query.kind != "like":
            yield from self._of_best_files()
        if self.query.kind in ("question", "report"):
            yield from (*self._best(Terms("body", self.related_terms), BY_OTHER_WORDS), *self.links.users_of_messages)

    def _of_best_files(self) -> Iterator[Place]:
        counts = dict.fromkeys(self.quoted_files, CHUNKS_OF_FILE[0])
        for field, count in FILES_BY_FIELD.items() if self.query.kind != "name" else ():
            best = (place.file for place in self._best(Terms(field, self.query.topic), count))
            for file, chunks in zip(best, chain(CHUNKS_OF_FILE, repeat(1)), strict=False):
                counts[file] = max(chunks, counts.get(file, 0))
        unmatched = dict.fromkeys(counts)
        for place in self.corpus.best_in(counts, self.body, SEEN_IN_BEST_FILES * self._breadth):
            unmatched.pop(place.file, None)
            counts[place.file] -= 1
            if counts[place.file] >= 0:
                yield place
        yield from (Place(file, 0) for file in unmatched if file.entry.chunk_count)

    def _best(self, query: Terms | Near, count: int) -> list[Place]:
        return self._preferring_role(self._ranked(query, count), count)

    def _ranked(self, query: Terms | Near, count: int) -> dict[Place, float]:
        return self.corpus.best(query, SEEN_FOR_EACH_TAKEN * count * self._breadth)

    def _preferring_role(self, ranked: Collection[Place], count: int) -> list[Place]:
        """Tests and docs repeat the source's words, and must not crowd it out of the candidates."""
        count *= self._breadth
        wanted = (place for place in ranked if place.file.facts.role == self.query.role)
        return [*islice(wanted, count), *islice(ranked, count // 4)]

    def _extent(self, place: Place) -> Extent | None:
        definition = self.definitions.get(place)
        extent = extent_of(place, definition.symbol if definition else None)
        return of_kinds(place, extent, self.corpus.kinds, self.query.terms) if self.corpus.kinds else extent
