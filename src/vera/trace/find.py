"""`search_code` with `trace`: read the texts, explore the graph, and choose and prove the steps."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from vera.arguments import MAX_STEPS, SearchArguments
from vera.deadline import Deadline
from vera.errors import VeraError, some_of
from vera.records import Hit
from vera.search.candidates import Candidates
from vera.search.confidence import lacking_words
from vera.search.corpus import Column, Corpus
from vera.search.query import is_plain_word, telling_terms
from vera.search.reader import QueryReader
from vera.search.shortlist import MAX_LACKING_SHARE
from vera.store.view import View
from vera.terms import split_identifier
from vera.trace.anchors import named_by
from vera.trace.chances import Evidence, chances
from vera.trace.exploration import explore
from vera.trace.network import Network
from vera.trace.order import in_reading_order
from vera.trace.paths import below, path_between, ways_in
from vera.trace.proof import steps_of
from vera.trace.records import Trace
from vera.trace.selection import MIN_CHANCE, choose
from vera.trace.side_branches import is_a_step
from vera.trace.wording import Wording

if TYPE_CHECKING:
    from vera.models.embedder import Embedder

ACTING_CHANCE = 0.2
RUNNERS_UP = 3
MAX_LACKING_WORDS = 8


class Tracer:
    def __init__(
        self, views: Sequence[View], arguments: SearchArguments, embedder: "Embedder | None", deadline: Deadline
    ) -> None:
        self._corpus, self._deadline, self._limit = Corpus(views), deadline, arguments.step_limit
        self._reader = QueryReader(self._corpus, arguments.intent, embedder, deadline)
        self._notices = self._reader.notices
        self.network = Network(self._corpus, deadline)
        named = self._read(arguments.queries)
        self._given = self._joined({text: numbers for text, numbers in named.items() if numbers})
        self._stages = [text for text in named if not set(named[text]) & set(self._given)]
        self._is_a_path = len(named) > 1 and not self._stages
        is_one_place = len(named) == 1 and not self._stages
        self._ways_in = ways_in(self.network, self._given[0], deadline) if is_one_place else []
        said = (text if text in self._stages else self._words_of(numbers[0]) for text, numbers in named.items())
        self._query = self._reader.read(" ".join(" ".join(said).split()))
        near = self._reader.nearness([self._query.text]).get(self._query.text)
        self._candidates = Candidates(self._corpus, self._query, near)
        self._wording = Wording(self._candidates, self.network)

    def evidence(self) -> Evidence:
        if self._stages:
            self._wording.propose([telling_terms(text, self._corpus) for text in self._stages])
        return explore(self.network, self._wording, self._given, self._deadline, is_needed=not self._is_a_path)

    def trace(self) -> Trace:
        lacking, share = lacking_words(self._query, self._corpus) if self._stages else ([], 0)
        if share > MAX_LACKING_SHARE:
            self._notices.append(f"The code lacks the words: {some_of(lacking, MAX_LACKING_WORDS)}.")
        if (share == 1 and not self._given) or not len((evidence := self.evidence()).held):
            return Trace([], self._notices)
        likely = chances(evidence)
        chosen = self._chosen(evidence, likely)
        likely[self._ways_in] = np.linspace(1, 0.9, len(self._ways_in))  # so that the first is the main one
        order = in_reading_order(self.network, chosen, evidence, likely)
        if len(order) > self._limit:
            self._notices.append(f"The path has {len(order)} steps. Give that as limit to see them all.")
        steps = steps_of(self.network, order[: self._limit], likely, self._candidates.importance)
        return Trace(list(steps), self._notices, list(self._runners_up(evidence, likely, chosen)))

    def _chosen(self, evidence: Evidence, likely: Column) -> list[int]:
        network, is_wanted = self.network, partial(is_a_step, self.network, evidence, self._query)
        if self._is_a_path:
            return self._given
        if self._stages:
            chosen = choose(evidence, likely, self._limit, is_wanted)
            chosen = chosen or choose(evidence, likely, self._limit, lambda _: True)
        else:
            chosen = self._around(self._given[0], evidence, likely, is_wanted)
        for number in self._deadline.in_time(chosen):
            network.follow(number)
        return chosen

    def _runners_up(self, evidence: Evidence, likely: Column, chosen: list[int]) -> Iterator[Hit]:
        """What a few more steps would have been. Their places may spare a second call."""
        if self._stages and len(chosen) == MAX_STEPS:
            is_wanted = partial(is_a_step, self.network, evidence, self._query)
            for each in choose(evidence._replace(named=chosen), likely, MAX_STEPS + RUNNERS_UP, is_wanted)[MAX_STEPS:]:
                file, _, (_, symbol) = self.network.nodes[each]
                yield Hit.of(file.view.name, file.entry, file.lines, symbol.start, symbol.end, symbol)

    def _around(self, number: int, evidence: Evidence, likely: Column, is_wanted: Callable[[int], bool]) -> list[int]:
        """How one function is reached, and what it does. What has an effect outside matters most."""
        network, worth = self.network, np.zeros(len(likely))
        for each in (each for each in below(network, number) if each < len(likely)):
            _, flow, place = network.nodes[each]
            acts = each in network.links_from and any(effect.verb != "reads" for effect in flow.effects(place))
            worth[each] = max(likely[each], MIN_CHANCE) + ACTING_CHANCE * acts
        above = self._ways_in[: self._limit // 2]
        worth[above] = 0
        return [*choose(evidence, worth, self._limit - len(above), is_wanted, only_below=True), *above]

    def _read(self, texts: Sequence[str]) -> dict[str, list[int]]:
        """Each text with the nodes that it names. Among stages in words, a doubtful name is words too."""
        named: dict[str, list[int]] = {}
        for text in (each if " " in each or "/" in each else self._reader.read(each).text for each in texts):
            try:
                named[text] = named_by(text, self.network, self._deadline)
            except VeraError:
                if len(texts) == 1:
                    raise
                self._notices.append(f"No function is at {text!r}, so it was taken as words.")
                named[text] = []
        if not all(named.values()):
            return {text: [] if own[1:] or is_plain_word(text) else own for text, own in named.items()}
        return named

    def _joined(self, named: dict[str, list[int]]) -> list[int]:
        """The named functions, with the paths between them."""
        if len(named) == 1:
            ((text, (first, *others)),) = named.items()
            if others:
                places = some_of([self._place_of(each) for each in others], 3)
                self._notices.append(f"{text} is also at {places}. Give one as path:line to trace that.")
            return [first]
        given: list[int] = []
        for (start, starts), (end, ends) in pairwise(named.items()):
            starts = [each for each in starts if each in given] or starts
            path = path_between(self.network, starts, ends, self._deadline)
            path = path or path_between(self.network, ends, starts, self._deadline)
            if not path and not (is_plain_word(start) and is_plain_word(end)):
                self._notices.append(f"Found no path between {start} and {end}. Trace each alone.")
                path = [starts[0], ends[0]]
            given += [each for each in path if each not in given]
        return given

    def _words_of(self, number: int) -> str:
        symbol = self.network.nodes[number].place.symbol
        return " ".join(split_identifier(f"{symbol.owner.rpartition('.')[2]} {symbol.name}")) or symbol.name

    def _place_of(self, number: int) -> str:
        file, _, place = self.network.nodes[number]
        return f"{file.view.shown_path(file.entry)}:{place.symbol.line}"
