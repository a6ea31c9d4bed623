"""The chunks that may answer one query, and what the signals need to know about them."""

from collections.abc import Collection, Iterator
from functools import cached_property
from heapq import nlargest
from itertools import chain, islice, repeat
from operator import attrgetter

import numpy as np

from vera.search.corpus import Column, Corpus, Matches, Place, Weights
from vera.search.extents import Extent, extent_of, of_kinds
from vera.search.links import Links
from vera.search.paths import WordMatcher
from vera.search.query import Query
from vera.search.quoted import quoted_definitions, quoted_files, traced_places
from vera.search.vectors import Similarity

# How many candidates each source proposes in the first round.
BY_WORDS = 60
BY_OTHER_WORDS = 12
BY_VECTOR = 25
BY_LINK = 6
FILES_BY_FIELD = {"text": 12, "path": 10, "symbols": 8}
CHUNKS_OF_FILE = (8, 6, 4, 3, 2)  # of the first few files by each field; a later one gives its best chunk
SEEN_FOR_EACH_TAKEN = 3


class Candidates:
    """`breadth` multiplies their number, for the pages past those of the first round."""

    def __init__(
        self, corpus: Corpus, query: Query, similarity: Similarity | None, *, keywords: bool = True, breadth: int = 1
    ) -> None:
        self.corpus, self.query, self.similarity = corpus, query, similarity
        self.columns: dict[str, Column] = {}  # the signals worked out so far
        self._breadth = breadth
        self._file_matches: dict[str, Matches] = {}
        self.definitions = quoted_definitions(corpus, query, breadth)
        self.quoted_files = quoted_files(corpus, query)
        self.traced = traced_places(self.quoted_files)
        nearest = self._ranked(similarity.chunks, BY_VECTOR) if similarity else {}
        found = {*self._preferring_role(nearest, BY_VECTOR), *(self._by_keywords() if keywords else ())}
        self.is_complete = found.issuperset(self.best_chunks if keywords else nearest)  # a broader round adds nothing
        extents = {place: self._extent(place) for place in sorted(found, key=attrgetter("order"))}
        self.places = [place for place, extent in extents.items() if extent]
        self.extents = list(filter(None, extents.values()))
        self.symbols = [extent.symbol for extent in self.extents]
        self.files = list(dict.fromkeys(place.file for place in self.places))
        numbers = {file: number for number, file in enumerate(self.files)}
        self.file_rows = np.array([numbers[place.file] for place in self.places], np.intp)

    @cached_property
    def body(self) -> Matches:
        return self.search("body", self.query.terms)

    @cached_property
    def title(self) -> Matches:
        return self.search("body", self.query.title) if self.query.kind == "report" else self.body

    @cached_property
    def best_chunks(self) -> dict[Place, float]:
        return self._ranked(self.body, BY_WORDS)

    @cached_property
    def related_terms(self) -> Weights:
        query = self.query
        return {
            other: query.title[term] * weight for term in query.related for other, weight in query.related[term].items()
        }

    @cached_property
    def related(self) -> Matches:
        return self.search("body", self.related_terms)

    @cached_property
    def links(self) -> Links:
        return Links(self.corpus, self.best_chunks, self.importance)

    @cached_property
    def matcher(self) -> WordMatcher:
        return WordMatcher(self.query.title, self.query.words)

    @cached_property
    def importance(self) -> dict[str, float]:
        """Each title term's share of what the title says."""
        weights = {term: weight * self.corpus.files.rarity("text", term) for term, weight in self.query.title.items()}
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def search(self, field: str, weights: Weights) -> Matches:
        """Of chunks. The answer is more often a long function than a short one, so length costs less than usual."""
        return self.corpus.chunks.search(field, weights, b=0.6)

    def file_matches(self, field: str) -> Matches:
        if field not in self._file_matches:
            is_whole_report = self.query.kind == "report" and field not in ("path", "symbols")
            weights = self.query.terms if is_whole_report else self.query.topic
            self._file_matches[field] = self.corpus.files.search(field, weights)
        return self._file_matches[field]

    def share_of_query(self, parts: tuple[str, ...]) -> float:
        """How much of what the title says is in these parts of a name."""
        return sum(self.importance[term] * sure for term, sure in self.matcher.match(parts)[1].items())

    def best_by_file(self, column: Column) -> Column:
        """For each file, the best of its candidates' values."""
        best = np.full(len(self.files), -np.inf)
        np.maximum.at(best, self.file_rows, column)
        return best

    def _by_keywords(self) -> Iterator[Place]:
        yield from (*self.definitions, *self.traced, *self._preferring_role(self.best_chunks, BY_WORDS))
        if self.query.kind != "like":
            yield from self._of_best_files()
        if self.query.kind == "report":
            yield from self._best(self.title, BY_WORDS // 2)
        if self.query.kind in ("question", "report"):
            yield from self._best(self.search("name", {**self.related_terms, **self.query.title}), BY_OTHER_WORDS)
            yield from self._best(self.related, BY_OTHER_WORDS)
            yield from (place for place in self._best(self.links.called, BY_LINK) if place.is_function)
            yield from (*self._best(self.links.users_of_keys, BY_LINK), *self.links.users_of_messages)

    def _of_best_files(self) -> Iterator[Place]:
        counts = dict.fromkeys(self.quoted_files, CHUNKS_OF_FILE[0])
        for field, count in FILES_BY_FIELD.items():
            best = (place.file for place in self._best(self.file_matches(field), count))
            for file, chunks in zip(best, chain(CHUNKS_OF_FILE, repeat(1)), strict=False):
                counts[file] = max(chunks, counts.get(file, 0))
        for file, scores in self.body.within(list(counts)).items():
            chunks_in_order = nlargest(counts[file], range(len(scores)), key=scores.__getitem__)
            yield from (Place(file, chunk) for chunk in chunks_in_order if scores[chunk] or chunk == chunks_in_order[0])

    def _best(self, matches: Matches, count: int) -> list[Place]:
        return self._preferring_role(self._ranked(matches, count), count)

    def _ranked(self, matches: Matches, count: int) -> dict[Place, float]:
        return matches.best(SEEN_FOR_EACH_TAKEN * count * self._breadth)

    def _preferring_role(self, ranked: Collection[Place], count: int) -> list[Place]:
        """Tests and docs repeat the source's words, and must not crowd it out of the candidates."""
        count *= self._breadth
        wanted = (place for place in ranked if place.file.facts.role == self.query.role)
        return [*islice(wanted, count), *islice(ranked, count // 4)]

    def _extent(self, place: Place) -> Extent | None:
        definition = self.definitions.get(place)
        extent = extent_of(place, definition.symbol if definition else None)
        return of_kinds(place, extent, self.corpus.kinds, self.query.terms) if self.corpus.kinds else extent
