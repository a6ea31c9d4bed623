"""Walk outwards from a change, nearest first, to its callers, its routes and its tests."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.graph.call_tree import CallTree
from vera.graph.edges import Edge
from vera.graph.evaluator.resolution import Place
from vera.graph.links import Link
from vera.impact.breaks import Break
from vera.impact.dependencies import users_of_changed_dependencies
from vera.impact.imports import Imports
from vera.impact.records import Caller, Change, ChangedFile, ReachedRoute, Subject
from vera.impact.runners import is_runnable, set_up_by
from vera.impact.templates import is_named_in_strings, links_to_file
from vera.lookup.definitions import Definition
from vera.lookup.names import last_name
from vera.records import VALUE_KINDS, FileEntry, Symbol
from vera.store.view import View
from vera.syntax.languages import languages

# Work is counted in files to search, and not timed, so that an answer does not depend on the machine.
MAX_WORK = 8000  # as deep as was asked for
MAX_WORK_FURTHER = 400  # the walk goes further only until it has done this much in all,
MIN_WORK_FURTHER = 100  # but one much-used symbol must not hide the others' routes and tests
BYTES_PER_UNIT_OF_WORK = 10_000
WORK_FOR_IMPORTERS = 4
MAX_DEPTH = 12
MAX_NAMESAKES = 5
IMPLIED, POSSIBLE, SURE = range(3)
Key = tuple[str, str]  # of a step: a path and a name
_TREE = ReferenceArguments(depth=2)


class Step(NamedTuple):
    """A symbol that the change reaches, or with none a file's top level."""

    file: FileEntry
    symbol: Symbol | None
    origin: Subject
    depth: int = 0
    is_certain: bool = True
    is_implied: bool = False  # it is reached as the class or the module around something, and calls nothing itself
    route: str = ""  # on the way here

    @property
    def strength(self) -> int:
        return IMPLIED if self.is_implied else SURE if self.is_certain else POSSIBLE

    @property
    def name(self) -> str:
        return self.symbol.qualified_name if self.symbol else self.file.path


class Touch(NamedTuple):
    """How a file is reached."""

    step: Step  # that it uses
    kind: str  # "call", "import", "use", "request" or "set-up"
    is_certain: bool
    route: str = ""
    line: int = 0  # none where the file is reached as a whole
    holder: Symbol | None = None  # the test that holds the line, or else the definition

    @property
    def test(self) -> str:
        return self.holder.name if self.holder and self.holder.role == "test" else ""


class Reach:
    def __init__(self, view: View, depth: int, deadline: Deadline) -> None:
        self.callers: list[Caller] = []
        self.routes: dict[tuple[str, int, str, str], ReachedRoute] = {}
        self.touches: dict[str, list[Touch]] = defaultdict(list)  # by path, nearest first
        self.unfollowed: list[Step] = []
        self.passed_on: set[Key] = set()  # the symbols that run only where the walk saw them called
        self.untraced: list[str] = []  # the manifests whose changes it cannot follow
        self._view = view
        self._depth = depth
        self._deadline = deadline
        self._tree = CallTree([view], _TREE, deadline)
        self.evaluator = self._tree.graph(view).evaluator
        self.imports = Imports(self.evaluator)
        self._queue: list[tuple[bool, int, bool, int, int, Step]] = []
        self._numbers = count()
        self._followed: set[Key] = set()
        self._route_lines: set[tuple[str, int]] = set()
        self._tables: set[tuple[str, Key]] = set()  # a file of routes, and a handler that it names
        self._added: set[Key] = set()
        self._ways: dict[Key, list[tuple[Key | Subject, int]]] = defaultdict(list)  # to a step, each with its strength
        self._current: Key | None = None

    def walk(self, change: Change, breaks: Sequence[Break]) -> None:
        edits = ((file.path, edit) for file in change.files for edit in file.comparison.edits)
        self._added = {(path, edit.symbol.qualified_name) for path, edit in edits if edit.kind == "added"}
        for file in (each for each in change.files if not each.is_cosmetic):
            if (users := users_of_changed_dependencies(self.evaluator, file, change)) is None:
                self.untraced.append(file.path)
            for name, user, symbol in users or ():
                self._push(Step(user, symbol, Subject(file.path, name), depth=1))
            for step in self._starts(file, file.entry) if file.entry and not users else ():
                self._push(step)
        # What only spells a route or a key would lead to all that shares its file.
        followed = (
            each for each in breaks if each.edge.is_certain or not each.contract or self._is_test_file(each.edge.file)
        )
        for edge, subject, *_ in followed:
            gone = Symbol(subject.name, "function", "", 0, 0, 0, 0, "")
            self._ways[edge.file.path, subject.name].append((subject, SURE))
            self._arrive(Step(edge.file, gone, subject), Link(self._view, edge), is_listed=False)
        work, limit = 0, 0
        while self._queue:
            is_further, _, _, cost, _, step = heappop(self._queue)
            if _key(step) in self._followed:
                continue
            self._current = _key(step)
            self._followed.add(self._current)
            self._note_routes(step)
            if is_further and not limit:
                limit = max(MAX_WORK_FURTHER, work + MIN_WORK_FURTHER)
            is_over = work + cost > (limit or MAX_WORK)
            if is_over or step.depth >= MAX_DEPTH or self._deadline.has_passed():
                self.unfollowed.append(step)
                self._note_tests_using(step)
                continue
            work += cost
            self._follow(step)

    def _starts(self, file: ChangedFile, entry: FileEntry) -> Iterator[Step]:
        for symbol, kind, *_ in file.comparison.edits:
            # Whatever uses a new field has changed too.
            if kind != "removed" and symbol.role != "test" and (kind, symbol.kind) != ("added", "field"):
                yield Step(entry, symbol, Subject(file.path, symbol.qualified_name))
        if file.comparison.runs_differently or file.status == "renamed" or is_named_in_strings(entry):
            yield Step(entry, None, Subject(file.path, file.path))
        # A route's handler may have no name, and so be no symbol.
        code = self.evaluator.table.code(entry)
        for line in file.comparison.touched_lines if entry.scope == "source" else ():
            link = Link(self._view, Edge(entry, line, code.line_start(line + 1) - 2, "use", True))
            if (handler := self._tree.caller(link)) and handler.symbol != link.test_or_symbol:
                yield Step(entry, handler.symbol, Subject(file.path, handler.symbol.name))

    def origins_of(self, steps: Iterable[tuple[Step, int]]) -> dict[Subject, int]:
        """The parts of the change that lead to some steps, each with the strength of its best way.

        A step is followed once, for the first part that comes to it, though others may lead there too.
        """
        best: dict[Key, int] = {}
        origins: dict[Subject, int] = {}
        pending = [(_key(step), strength) for step, strength in steps]
        for key, strength in pending:
            if strength > best.get(key, -1):
                best[key] = strength
                for source, own in self._ways[key]:
                    if isinstance(source, Subject):
                        origins[source] = max(origins.get(source, IMPLIED), min(own, strength))
                    else:
                        pending.append((source, min(own, strength)))
        return origins

    def _push(self, step: Step) -> None:
        self._ways[_key(step)].append((self._current or step.origin, step.strength))
        if _key(step) in self._followed or (step.depth and step.file.scope == "runtime"):
            return
        cost = WORK_FOR_IMPORTERS
        if step.symbol:
            users = self.evaluator.table.using(last_name(step.symbol.name))
            cost = 1 + len(users) + sum(file.size for file in users) // BYTES_PER_UNIT_OF_WORK
        is_further = step.depth >= self._depth or step.is_implied
        heappush(self._queue, (is_further, step.depth, not step.is_certain, cost, next(self._numbers), step))

    def _follow(self, step: Step) -> None:
        for file in set_up_by(self._view.snapshot, step.file) if step.symbol is None else ():
            self.touches[file.path].append(Touch(step, "set-up", step.is_certain))
        if step.symbol is None and is_named_in_strings(step.file):
            for link in links_to_file(self._view, self.evaluator, step.file):
                self._arrive(step, link, is_listed=not step.is_implied)
            return
        if step.symbol is None:
            for file in self.imports.importers(step.file):
                self.touches[file.path].append(Touch(step, "import", step.is_certain))
                if not self._is_test_file(file):
                    self._push(_around(step, file, None))
            return
        links = self._links_to(Definition(self._view, step.file, step.symbol))
        links = [link for link in links if link.symbol != step.symbol or link.file != step.file]
        if self._is_test_file(step.file):
            # Other files seldom use a test file's helpers, so a call that only shares the name is of something else.
            links = [link for link in links if link.edge.is_certain or link.file == step.file]
        listed = set()
        for link in sorted(links, key=lambda link: not link.edge.is_certain):
            self._arrive(step, link, is_listed=not step.is_implied and (link.file, link.symbol) not in listed)
            listed.add((link.file, link.symbol))
        # Nothing depends on a new symbol yet, unless a framework finds it.
        is_called = any(link.edge.is_certain for link in links) or (_key(step) in self._added and not step.symbol.role)
        for each in self._unnamed_ways_to(step, step.symbol, is_called):
            self._push(each)

    def _links_to(self, definition: Definition) -> list[Link]:
        """Each search has a graph of its own, so that after an edit only those that read the file are made again."""
        tree = CallTree([self._view], _TREE, self._deadline)

        def search() -> list[Edge]:
            return [link.edge for link in tree.links_to(definition) if tree.leads_on(link)]

        edges = tree.graph(self._view).table.remembered((Reach, definition.file, definition.symbol), search)
        return [Link(self._view, each) for each in edges]

    def _unnamed_ways_to(self, step: Step, symbol: Symbol, is_called: bool) -> Iterator[Step]:
        """Through the method that it overrides, or else, if the language or a framework calls it, what holds it."""
        place, types = Place(step.file, symbol), self.evaluator.types
        owners = [each for each in types.owner(place).places if each.symbol.line] if symbol.owner else []
        for base in types.ancestors(owners[0]).types[1:] if owners and symbol.kind == "method" else ():
            for file, overridden in types.member_of(base, symbol.name).places:
                yield step._replace(file=file, symbol=overridden, is_certain=False)
        if is_called and symbol.role not in ("entry", "override", "callback") and not self._is_used_unasked(place):
            self.passed_on.add(_key(step))
        else:
            yield _around(step, *(owners[0] if owners else (step.file, None)))

    def _is_used_unasked(self, place: Place) -> bool:
        """As pytest's `autouse` fixtures are."""
        decorators = (
            self.evaluator.table.code(place.file).decorators(place.symbol) if place.file.scope == "tests" else ()
        )
        return any("autouse" in each.entries for each in decorators)

    def _arrive(self, step: Step, link: Link, *, is_listed: bool) -> None:
        is_certain, holder = step.is_certain and link.edge.is_certain, link.test_or_symbol
        test = holder.name if holder and holder.role == "test" else ""
        is_request = bool(link.edge.route) and link.edge.kind == "call"
        route = link.edge.route if is_request else step.route
        kind = "request" if is_request else link.edge.kind
        self.touches[link.file.path].append(Touch(step, kind, is_certain, route, link.edge.line, holder))
        if is_listed:
            place = link.file, link.edge.line, link.symbol, link.edge.kind, step.name
            self.callers.append(Caller(*place, step.origin, step.depth + 1, is_certain, link.edge.route))
        following = step._replace(file=link.file, depth=step.depth + 1, is_certain=is_certain, route=route)
        if not is_named_in_strings(link.file) and (caller := self._tree.caller(link)):
            # What uses a table of routes does not run their handlers.
            if caller.symbol.kind not in VALUE_KINDS or (link.file.path, _key(step)) not in self._tables:
                self._push(following._replace(symbol=caller.symbol))
        elif not (test or self._is_test_file(link.file) or (link.file.path, link.edge.line) in self._route_lines):
            is_implied = step.is_implied or not (is_named_in_strings(link.file) or link.file.scope == "tests")
            self._push(following._replace(symbol=None, is_implied=is_implied))

    def _is_test_file(self, file: FileEntry) -> bool:
        return file.scope == "tests" and is_runnable(self._view.snapshot, file)

    def _note_tests_using(self, step: Step) -> None:
        """A much-used symbol is the first to be left out, and is the one that tests call. The index knows which may."""
        if step.symbol is None or self._deadline.has_passed():
            return
        snapshot, name = self._view.snapshot, last_name(step.symbol.name)
        if len(snapshot.files_with("defines", [name.lower()])) <= MAX_NAMESAKES:
            doubted, family = step._replace(is_certain=False, is_implied=True), languages()[step.file.language].family
            for file in self.evaluator.table.using(name):
                if file.scope == "tests" and languages()[file.language].family == family:
                    self.touches[file.path].append(Touch(doubted, "use", False, step.route))

    def _note_routes(self, step: Step) -> None:
        if step.symbol is None or step.is_implied or step.file.scope == "tests":
            return
        for route in self._tree.routes_served_by(Definition(self._view, step.file, step.symbol)):
            place = route.file.path, route.line, route.method, route.path
            reached = ReachedRoute(*place, route.handler.text, step.origin, step.depth, step.is_certain)
            self.routes.setdefault(place, reached)
            self._route_lines.add(place[:2])
            self._tables.add((route.file.path, _key(step)))


def _around(step: Step, file: FileEntry, symbol: Symbol | None) -> Step:
    """What holds a step, or loads its file. Around the set-up of tests, that does run it."""
    following = step._replace(file=file, symbol=symbol, depth=step.depth + 1)
    return following if step.file.scope == "tests" else following._replace(is_certain=False, is_implied=True)


def _key(step: Step) -> Key:
    return step.file.path, step.name
