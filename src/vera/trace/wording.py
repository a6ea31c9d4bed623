"""What a flow's words say: which functions they propose, and how well any function matches them."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

import numpy as np

from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import is_constructor
from vera.records import CALLABLE_KINDS
from vera.search import corpus as chunks
from vera.search.candidates import Candidates
from vera.search.corpus import Column, Weights, shares_of_best
from vera.search.paths import name_parts
from vera.search.vocabulary import joined_terms
from vera.store.protocols import Near, Terms
from vera.syntax.languages import languages
from vera.trace.network import Network, Node

BY_NAME, BY_STAGE, BY_STAGES_NAME = 20, 8, 4  # how many functions each proposes
SEEN_FOR_EACH_TAKEN = 4
STAGE_TERMS, OTHER_STAGES_WEIGHT = 4, 0.2
MAX_STAGES = 8
MAX_TERMS = 24  # each is one bit of a score, which has 24
LONG_LINES, HUGE_LINES = 100, 150
# How surely a function is about a term that stands in its owner's or its file's name, in a folder's, or in its body
IN_OWNER, IN_FOLDER, IN_BODY = 0.8, 0.6, 0.4
# A function whose name starts so seldom moves a flow on.
_LOOKING = set(map(name_parts, ("get", "is", "has", "list", "to", "new", "format", "parse")))


class Wording:
    def __init__(self, candidates: Candidates, network: Network) -> None:
        self._candidates, self._corpus, self._network = candidates, candidates.corpus, network
        self._terms = list(candidates.query.title)[:MAX_TERMS]
        self.importance = np.array([candidates.importance[term] for term in self._terms])
        self._stages: list[list[int]] = []  # the best nodes of each
        self.leads: list[int] = []  # those to follow first
        self._stage_terms = np.zeros((len(self._terms), 0))
        self._columns: dict[str, Column] = {}
        self.held = np.zeros((0, len(self._terms)))  # by node and term

    def propose(self, stages: Sequence[Weights]) -> None:
        """A search's candidates, the best names, and the best of each stage. One text's stages are runs of words."""
        title, terms = self._candidates.query.title, self._terms
        for (file, _), (start, end, symbol) in zip(self._candidates.places, self._candidates.extents, strict=True):
            inside = (each for each in file.outline.symbols if each == symbol or start <= each.line <= end)
            for each in inside if self._is_wanted(file) else ():
                if each.holds_lines and self._network.flows[file.repository].graph.runs(Place(file.entry, each)):
                    self._network.add(file.repository, Place(file.entry, each))
            if self._is_wanted(file) and not (symbol and symbol.kind in CALLABLE_KINDS):
                self._network.add_inline(file, start, end)
        self._best(Terms("name", title), BY_NAME)
        runs = [terms[start : start + STAGE_TERMS] for start in range(0, max(1, len(terms) - 2), STAGE_TERMS // 2)]
        for stage in (stages if len(stages) > 1 else runs)[:MAX_STAGES]:
            weights = {term: title[term] * (1 if term in stage else OTHER_STAGES_WEIGHT) for term in title}
            self._stages.append(self._best(Terms("body", weights), BY_STAGE))
            named = self._best(Terms("name", {term: title[term] for term in title if term in stage}), BY_STAGES_NAME)
            self.leads += [*self._stages[-1][:1], *named[:1]]
            shares = self.importance * [term in stage for term in terms]
            self._stage_terms = np.column_stack([self._stage_terms, shares / max(shares.sum(), 1e-9)])

    def signals(self) -> dict[str, Column]:
        """Of every node so far. Only the new ones are scored."""
        if (new := self._network.nodes[len(self.held) :]) or not self._columns:
            self._score(new)
        columns, by_stage = self._columns, np.zeros(len(self.held))
        for best in self._stages:
            by_stage[best] = np.maximum(by_stage[best], np.arange(1, len(best) + 1) ** -0.5)
        cosines = columns["vector"]
        known = cosines[~np.isnan(cosines)]
        shares = ("text", "phrases", "file_coverage", "query_in_name")
        return {
            **columns,
            **{name: shares_of_best(columns[name]) for name in shares},
            "related_text": columns["related_text"] / max(1.0, columns["text"].max(initial=0.0)),
            "vector": np.nan_to_num((cosines - known.mean()) / max(known.std(), 0.05)) if len(known) else by_stage * 0,
            "best_of_stage": by_stage,
            "stage_in_name": self.of_stages().max(axis=1, initial=0.0) * columns["name_in_query"],
        }

    def of_stages(self) -> Column:
        """By node and stage: how much of the stage it holds."""
        return np.asarray(self.held @ self._stage_terms)

    def _is_wanted(self, file: chunks.File) -> bool:
        return file.facts.role == "source" or file.view.filter.is_narrowed

    def _best(self, query: Terms, count: int) -> list[int]:
        among = {root: each._replace(scope=each.scope or "source") for root, each in self._corpus.filters.items()}
        found = self._corpus.best(query, SEEN_FOR_EACH_TAKEN * count, among)
        self._corpus.expect({place.file for place in found})
        functions = [(each.file, each.symbol) for each in found if each.is_function and self._is_wanted(each.file)]
        places = dict.fromkeys((file, Place(file.entry, each)) for file, each in functions if each and each.holds_lines)
        numbers = (self._network.add(file.repository, place) for file, place in list(places)[:count])
        return [each for each in numbers if each is not None]

    def _score(self, nodes: Sequence[Node]) -> None:
        candidates, corpus = self._candidates, self._corpus
        rows = [(number, place) for number, node in enumerate(nodes) for place in _chunks_of(node)]
        owners, places = np.array([number for number, _ in rows], np.intp), [place for _, place in rows]

        def best(query: Terms | Near) -> Column:
            column = np.full(len(nodes), np.nan if isinstance(query, Near) else 0.0)
            np.fmax.at(column, owners, corpus.scores(query, places))
            return column

        bits = Terms("body", {term: float(1 << bit) for bit, term in enumerate(self._terms)}, is_flat=True)
        masks = np.zeros(len(nodes), np.int64)
        np.bitwise_or.at(masks, owners, corpus.scores(bits, places).round().astype(np.int64))
        in_body = masks[:, None] >> np.arange(len(self._terms)) & 1
        symbols, facts = [node.place.symbol for node in nodes], [node.file.facts for node in nodes]
        names = [name_parts(each.name) for each in symbols]
        homes = [
            name_parts(each.owner.rpartition(".")[2]) + file.name for each, file in zip(symbols, facts, strict=True)
        ]
        in_name = np.maximum(self._holding(names), IN_OWNER * self._holding(homes))
        in_folders = self._holding(each.folders for each in facts)
        elsewhere = np.maximum(IN_FOLDER * in_folders, IN_BODY * in_body)
        lines = np.array([each.end - each.line + 1 for each in symbols])
        of_files = Terms("text", candidates.importance, is_flat=True)
        new = {
            "text": best(candidates.body),
            "related_text": best(Terms("body", candidates.related_terms)),
            "called_by_best": best(candidates.links.called),
            "vector": best(candidates.near) if candidates.near else np.full(len(nodes), np.nan),
            "file_coverage": corpus.scores(of_files, [chunks.Place(node.file, 0) for node in nodes]),
            "phrases": best(Terms("body", dict.fromkeys(joined_terms(candidates.query.words), 1.0))),
            "query_in_folders": in_folders @ self.importance,
            "only_looks": [each[:1] in _LOOKING for each in names],
            "component": [
                node.file.entry.language in ("tsx", "jsx") and node.place.symbol.name[0].isupper() for node in nodes
            ],
            "name_in_query": [candidates.matcher.match(each)[0] for each in names],
            "query_in_name": in_name @ self.importance,
            "length": np.log(np.minimum(lines, LONG_LINES)),
            "huge": np.log(np.maximum(1, lines / HUGE_LINES)),
            "file_length": [math.log1p(node.file.entry.lines) for node in nodes],
            "constructor": list(map(is_constructor, symbols)),
            "page": [languages()[node.file.entry.language].family == "javascript" for node in nodes],
        }
        self._columns = {name: np.append(self._columns.get(name, []), column) for name, column in new.items()}
        self.held = np.vstack([self.held, np.maximum(in_name, elsewhere)])

    def _holding(self, names: Iterable[tuple[str, ...]]) -> Column:
        matches = [self._candidates.matcher.match(parts)[1] for parts in names]
        rows = [[sure.get(term, 0.0) for term in self._terms] for sure in matches]
        return np.array(rows).reshape(len(rows), len(self._terms))


def _chunks_of(node: Node) -> Iterator[chunks.Place]:
    symbol, own = node.place.symbol, node.file.outline.chunks
    first, last = (bisect_left(own, line, key=attrgetter("end")) for line in (symbol.line, symbol.end))
    return (chunks.Place(node.file, number) for number in range(first, min(last + 1, len(own))))
