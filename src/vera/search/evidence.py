"""The candidate files for one query, and what the index knows about them. Each part is fetched on first use."""

import math
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from vera.records import Symbol
from vera.search.corpus import Corpus
from vera.search.paths import PathFacts, WordMatcher, is_code, path_facts
from vera.search.query import Frame, Name, Query

if TYPE_CHECKING:
    from vera.search.meaning import Meaning

# How many candidates each source proposes in the first round.
BEST_CHUNKS = 150
BEST_FILES = {"text": 24, "path": 20, "symbols": 12}
NEAREST_ROWS = 15
MAX_DEFINERS = {"name": 200, "question": 6, "report": 6, "like": 0}
MAX_NAMESAKES = 12


class Definition(NamedTuple):
    name: Name
    symbol: Symbol
    strength: float  # up to 1: the name is surely meant, spelt alike, and defined in few files
    is_exact: bool
    is_qualified: bool  # the query's qualifier is its owner or its file

    @property
    def lines(self) -> int:
        return self.symbol.end - self.symbol.start + 1


class Evidence:
    """`breadth` multiplies the number of candidates, for pages past those of the first round."""

    def __init__(
        self,
        corpus: Corpus,
        query: Query,
        meaning: "Meaning | None",
        *,
        keywords: bool = True,
        breadth: int = 1,
    ) -> None:
        self.corpus, self.query, self.meaning = corpus, query, meaning
        self._breadth = breadth
        self.signals: dict[str, list[float]] = {}
        found: list[int] = []
        if keywords:
            found += [*self.definitions, *self.frames, *self.chunks]
            if query.kind == "report":
                found += self._preferring_role(corpus.best("text", query.title, 60 * breadth), 20 * breadth)
            for field, count in BEST_FILES.items() if query.kind != "like" else ():
                weights = query.terms if field == "text" else query.title_spellings
                found += self._preferring_role(corpus.best(field, weights, 3 * count * breadth), count * breadth)
        if meaning:
            found += meaning.nearest_files(NEAREST_ROWS * breadth)
        self.keys = [key for key in dict.fromkeys(found) if corpus.file(key).chunk_count]
        self.files = [corpus.file(key) for key in self.keys]
        self.facts: list[PathFacts] = list(map(path_facts, self.files))

    @property
    def is_complete(self) -> bool:
        """Whether a broader round would find no more."""
        return sum(map(len, self.chunks.values())) < BEST_CHUNKS * self._breadth

    def bm25(self, field: str, weights: Mapping[str, float]) -> list[float]:
        """Each candidate's score, as a share of the best."""
        scores = self.corpus.within(field, weights, self.keys)
        return shares_of_best([scores.get(key, 0.0) for key in self.keys])

    @cached_property
    def chunks(self) -> dict[int, list[float]]:
        """For the files that hold the best chunks, those chunks' scores, best first."""
        grouped: dict[int, list[float]] = {}
        for key, score in self.corpus.best("body", self.query.terms, BEST_CHUNKS * self._breadth).items():
            grouped.setdefault(self.corpus.file_key(key), []).append(score)
        return grouped

    @cached_property
    def matcher(self) -> WordMatcher:
        return WordMatcher(self.query.title, self.query.words)

    @cached_property
    def importance(self) -> dict[str, float]:
        """Each title term's share of what the title says."""
        weights = {term: weight * self.corpus.rarity(term) for term, weight in self.query.title.items()}
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    @cached_property
    def definitions(self) -> dict[int, list[Definition]]:
        found: dict[int, list[Definition]] = {}
        for name in self.query.names:
            keys = self._likeliest(self.corpus.definers(name.text), name)
            for key in keys:
                module = path_facts(self.corpus.file(key)).stem
                for symbol in self._symbols_named(key, name.text.lower()):
                    owners = symbol.qualified_name.lower().replace("::", ".").split(".")[:-1]
                    is_qualified = bool(name.qualifier) and name.qualifier.lower() in (*owners, module)
                    is_exact = symbol.name.endswith(name.text)
                    rarity = 1 if is_qualified else 1 / math.sqrt(len(keys))
                    strength = name.weight * rarity * (1 if is_exact else 0.4)
                    found.setdefault(key, []).append(Definition(name, symbol, strength, is_exact, is_qualified))
        return found

    @cached_property
    def frames(self) -> dict[int, list[tuple[Frame, float]]]:
        """The files that quoted paths lead to, each with how surely."""
        found: dict[int, list[tuple[Frame, float]]] = {}
        for frame in self.query.frames:
            quoted = frame.path.split("/")
            shared = {
                key: _shared_ending(quoted, self.corpus.file(key).path.split("/"))
                for key in self.corpus.files_named(quoted[-1])
            }
            longest = max(shared.values(), default=0)
            keys = [key for key, length in shared.items() if length == longest > 0]
            for key in keys if len(keys) <= MAX_NAMESAKES else ():
                # A bare file name in another folder is most likely another project's.
                is_elsewhere = longest == 1 and len(quoted) > 1 and "/" in self.corpus.file(key).path
                found.setdefault(key, []).append((frame, (0.2 if is_elsewhere else 1) / len(keys)))
        return found

    @cached_property
    def nearness(self) -> list[list[float]]:
        return [self.meaning.of_file(key) if self.meaning else [0.0, 0.0] for key in self.keys]

    def _preferring_role(self, ranked: Collection[int], count: int) -> list[int]:
        """Tests and docs repeat the source's words, and must not crowd it out of the candidates."""
        wanted = (key for key in ranked if path_facts(self.corpus.file(key)).role == self.query.role)
        return [*islice(wanted, count), *islice(ranked, count // 2)]

    def _likeliest(self, keys: Collection[int], name: Name) -> list[int]:
        """Of the files that define a name, those worth opening. Too common a name in a sentence means none."""
        most = MAX_DEFINERS[self.query.kind] * self._breadth
        files = {key: self.corpus.file(key) for key in keys}
        if self.query.kind != "name":
            keys = [key for key, file in files.items() if is_code(file)]
            if len(keys) > most:
                keys = [key for key in keys if files[key].scope == "source"]
            if len(keys) > most and name.qualifier:
                owners = set(self.corpus.definers(name.qualifier))
                keys = [key for key in keys if key in owners]
            return list(keys) if len(keys) <= most else []
        words = [word.lower() for word in (name.text, name.qualifier) if word]

        def promise(key: int) -> tuple[bool, int, str]:
            file = files[key]
            return file.scope != "source", -sum(word in file.path.lower() for word in words), file.path

        return sorted(keys, key=promise)[:most]

    def _symbols_named(self, key: int, name: str) -> list[Symbol]:
        endings = (f".{name}", f":{name}", f"\\{name}")
        symbols = self.corpus.outline(key).symbols
        return [each for each in symbols if (own := each.name.lower()) == name or own.endswith(endings)]


def shares_of_best(values: list[float]) -> list[float]:
    best = max(values, default=0.0)
    return [value / best for value in values] if best > 0 else values


def _shared_ending(first: list[str], second: list[str]) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))
