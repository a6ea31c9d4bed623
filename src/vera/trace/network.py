"""The part of the graph that one trace has looked at: functions by number, and the links between them."""

from typing import NamedTuple

from vera.deadline import Deadline
from vera.graph.edges import Edge
from vera.graph.evaluator.resolution import Place
from vera.graph.flow import Flow
from vera.lookup.names import last_name
from vera.search.corpus import Corpus, File
from vera.trace.asides import asides

HOPS = ("http", "event", "job", "rpc")


class Node(NamedTuple):
    file: File
    flow: Flow
    place: Place


class Link(NamedTuple):
    source: int
    target: int
    edge: Edge
    is_aside: bool  # it stands in a log call, or where an error is handled


class Network:
    def __init__(self, corpus: Corpus, deadline: Deadline) -> None:
        self.flows = [Flow(view, deadline) for view in corpus.views]
        self.nodes: list[Node] = []
        self.links: list[Link] = []
        self.links_from: dict[int, list[Link]] = {}  # of the nodes that have been followed
        self.callers: dict[int, list[int]] = {}  # the possible ones, of the nodes that have been asked about
        self._corpus = corpus
        self._user_counts: list[float] = []
        self._numbers: dict[tuple[int, Place], int | None] = {}

    def add(self, repository: int, place: Place, *, is_named: bool = False) -> int | None:
        """None for one that the filters leave out, or a test's, unless the user named it or asked for tests."""
        if (key := (repository, place)) not in self._numbers or (is_named and self._numbers[key] is None):
            file = self._corpus.file(repository, place.file)
            is_a_test = place.file.scope == "tests" or place.symbol.role == "test"
            is_wanted = is_named or (file.is_admitted and (not is_a_test or file.view.filter.scope == "tests"))
            self._numbers[key] = len(self.nodes) if is_wanted else None
            self.nodes += [Node(file, self.flows[repository], place)] * is_wanted
        return self._numbers[key]

    def add_inline(self, file: File, start: int, end: int) -> None:
        """The handlers without a name among some lines."""
        graph = self.flows[file.repository].graph
        code = graph.table.code(file.entry)
        for offset, _ in code.calls_between(code.line_start(start), code.line_start(end + 1)):
            if handler := graph.inline_handler(file.entry, offset):
                self.add(file.repository, handler)

    def follow(self, number: int) -> list[Link]:
        """What a node hands over to."""
        if number not in self.links_from:
            file, flow, place = self.nodes[number]
            found = ((self.add(file.repository, target), edge) for target, edge in flow.after(place))
            aside = asides(place.symbol, file.lines)
            self.links_from[number] = [
                Link(number, target, edge, edge.line in aside) for target, edge in found if target is not None
            ]
            self.links += self.links_from[number]
        return self.links_from[number]

    def look_back(self, number: int) -> list[int]:
        """The nodes that may hand over to one. They are linked once they are followed."""
        if number not in self.callers:
            file, flow, place = self.nodes[number]
            found = (self.add(file.repository, each) for each in flow.before(place))
            self.callers[number] = [each for each in found if each is not None]
        return self.callers[number]

    def linked_callers(self, number: int, limit: int | None = None) -> list[int]:
        callers = self.look_back(number)[:limit]
        return [each for each in callers if any(link.target == number for link in self.follow(each))]

    def user_counts(self) -> list[float]:
        """For each node, how many files use its name for each that defines it."""
        names = [last_name(node.place.symbol.name).lower() for node in self.nodes[len(self._user_counts) :]]
        using, defining = (self._corpus.frequencies(field, names) for field in ("uses", "defines"))
        self._user_counts += [using[name] / max(1, defining[name]) for name in names]
        return self._user_counts
