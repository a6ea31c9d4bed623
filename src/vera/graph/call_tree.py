"""Follow references outwards from a symbol, or its calls inwards, level by level."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.graph.callees import Callees
from vera.graph.edges import Edge
from vera.graph.evaluator.conventions import operators
from vera.graph.evaluator.overloads import fitting
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import is_constructor
from vera.graph.frameworks.handlers import is_inline
from vera.graph.frameworks.records import Route
from vera.graph.graph import Graph
from vera.graph.languages import dialect_of
from vera.graph.links import Link
from vera.graph.occurrences import Occurrences
from vera.lookup.definitions import Definition
from vera.lookup.names import last_name, spelling, split_name
from vera.lookup.order import file_order
from vera.lookup.pages import page_size
from vera.records import CALLABLE_KINDS, Symbol
from vera.store.view import View
from vera.syntax.languages import languages

MAX_LISTED = 500
MAX_FOLLOWED_SYMBOLS = 400
# Far from the symbol, an uncertain use of a name with more definitions than this is noise.
MAX_NAMESAKES = 3
MAX_SEARCHES_OF_A_NAME = 20
# Once a page is full of certain hits, files past this many bytes are not read just to be counted.
MAX_COUNTED_BYTES = 4_000_000


class CallTree:
    """One query's search. A tree is filtered last, since a wanted link may lie behind unwanted ones."""

    def __init__(self, views: Sequence[View], arguments: ReferenceArguments, deadline: Deadline) -> None:
        self.is_tree = arguments.depth > 1
        self.notices: list[str] = []
        self.unread_files = 0
        self.generated_files: list[str] = []  # that were left out, and hold a use
        self._views = views
        self._deadline = deadline
        self._arguments = arguments
        self._graphs = {view.name: Graph(view.snapshot, deadline) for view in views}
        self._callees = {view.name: Callees(view, self.graph(view)) for view in views}

    def graph(self, view: View) -> Graph:
        return self._graphs[view.name]

    def callers(self, query: str, definitions: Sequence[Definition]) -> list[Link]:
        *qualifiers, name = ["", *split_name(query)]
        if definitions and name != f"{definitions[0].symbol.name}=":  # or else only its setter is asked about
            name = spelling(definitions[0].file, definitions[0].symbol)
        if definitions and all(is_constructor(each.symbol) for each in definitions):
            own = [] if name == last_name(definitions[0].symbol.owner) else self._uses(name, definitions)
            links = _in_order(self._constructions(definitions) + own)
        else:
            links = self._with_hops(self._uses(name, definitions, qualifiers[-1]), definitions)
        if not self.is_tree:
            return links
        first = self._callers_among(links + self._indirect(links, definitions), query)
        return self._tree(first, definitions, self.callers_of, self.caller)

    def callees(self, definitions: Sequence[Definition]) -> list[Link]:
        if self.is_tree:
            first = [link for each in definitions for link in self._defined_calls_in(each)]
            return self._tree(first, definitions, self._defined_calls_in, _callee)
        return [link for each in definitions for link in self._calls_in(each) if self._is_wanted(link)]

    def _uses(
        self, name: str, definitions: Sequence[Definition], qualifier: str = "", only_calls: bool = False
    ) -> list[Link]:
        searches = {}
        for view in self._views:
            targets = [Place(each.file, each.symbol) for each in definitions if each.view is view]
            searches[view.name] = Occurrences(self.graph(view).evaluator, name, targets, qualifier)
        queue = [(view, file) for view in self._views for file in searches[view.name].files()]
        queue.sort(key=lambda pair: file_order(*pair))
        found: dict[tuple[bool, int, str, str], list[Link]] = {}
        certain_count = read_bytes = 0
        for position, (view, file) in enumerate(queue):
            is_page_full = certain_count > self._arguments.offset + page_size(self._arguments, MAX_LISTED)
            if is_page_full and read_bytes > MAX_COUNTED_BYTES and not self.is_tree:
                self.unread_files = sum(view.admits(file) for view, file in queue[position:])
                break
            if self._deadline.stops_work():
                break
            further = searches[view.name].follow_aliases(file)
            queue += [(view, each) for each in further]
            if self.is_tree or view.admits(file):
                edges = searches[view.name].in_file(file)
                links = [Link(view, each) for each in edges if each.kind == "call" or not only_calls]
                links = [link for link in links if self.is_tree or self._is_wanted(link)]
                found[file_order(view, file)] = links
                certain_count += sum(link.edge.is_certain for link in links)
                read_bytes += file.size
            elif view.hides_as_generated(file) and self._deadline.gather(
                islice(searches[view.name].each_in(file), 1), file.path
            ):
                self.generated_files.append(view.shown_path(file))
        return sorted((link for key in sorted(found) for link in found[key]), key=lambda link: not link.edge.is_certain)

    def _tree(
        self,
        first: list[Link],
        roots: Sequence[Definition],
        expand: Callable[[Definition], list[Link]],
        next_of: Callable[[Link], Definition | None],
    ) -> list[Link]:
        """Level by level, so that a symbol is followed where it is nearest and a page holds the nearest links."""
        seen = {_key(each) for each in roots}
        links, followed = list(first), 0
        for position, link in enumerate(links):
            definition = next_of(link) if link.depth < self._arguments.depth else None
            if definition is None or _key(definition) in seen or self._deadline.stops_work():
                continue
            if (followed := followed + 1) > MAX_FOLLOWED_SYMBOLS:
                self.notices.append(f"Partial answer: only the nearest {MAX_FOLLOWED_SYMBOLS} symbols were followed.")
                break
            seen.add(_key(definition))
            for each in expand(definition):
                edge = each.edge._replace(is_certain=each.edge.is_certain and link.edge.is_certain)
                links.append(each._replace(edge=edge, depth=link.depth + 1, parent=position))
        return self._pruned(links)

    def _pruned(self, links: list[Link]) -> list[Link]:
        """Those that pass the filters, and those that lead to them."""
        kept: set[int | None] = set()
        for position in self._deadline.checked(reversed(range(len(links)))):
            if position in kept or self._is_wanted(links[position]):
                kept |= {position, links[position].parent}
        positions = [position for position in range(len(links)) if position in kept]
        moved: dict[int | None, int] = {old: new for new, old in enumerate(positions)}
        return [links[old]._replace(parent=moved.get(links[old].parent)) for old in positions]

    def callers_of(self, definition: Definition) -> list[Link]:
        """One link for each symbol that uses a definition, or sends a request that it handles."""
        return self._callers_among(self.links_to(definition), definition.symbol.qualified_name)

    def links_to(self, definition: Definition) -> list[Link]:
        if is_constructor(definition.symbol):
            return self._constructions([definition])
        links = self._with_hops([] if is_inline(definition.symbol) else self._sure_uses(definition), [definition])
        return links + self._indirect(links, [definition])

    def leads_on(self, link: Link) -> bool:
        """An import or an export leads nowhere."""
        listed = self.graph(link.view).table.code(link.file).imports_by_offset
        return link.edge.kind == "call" or (link.edge.kind == "use" and link.edge.offset not in listed)

    def _sure_uses(self, definition: Definition) -> list[Link]:
        """The certain ones, and the calls of a name that has few definitions."""
        view, file, symbol = definition
        name = spelling(file, symbol)
        namesakes = self.graph(view).table.named(name, file)
        is_an_operator = any(name in each for each in operators(languages()[file.language].family).values())
        if len(namesakes) > MAX_SEARCHES_OF_A_NAME and not is_an_operator:  # whose uses are found by its type
            return _links(view, self._uses_by_target(view, name, namesakes).get((file.path, symbol.qualified_name), []))
        overloads = [each for each in namesakes if each.file.path == file.path and each.symbol.owner == symbol.owner]
        overloads = (
            [Place(file, symbol)] if dialect_of(file).has_overloads and Place(file, symbol) in overloads else overloads
        )
        links = self._uses(name, [Definition(view, *each) for each in overloads]) if overloads else []
        is_distinct = len(namesakes) <= MAX_NAMESAKES
        return [link for link in links if link.edge.is_certain or (is_distinct and link.edge.kind == "call")]

    def _uses_by_target(self, view: View, name: str, namesakes: Sequence[Place]) -> dict[tuple[str, str], list[Edge]]:
        """One search serves them all, where one for each would grow with the square of their number."""

        def find() -> dict[tuple[str, str], list[Edge]]:
            found: dict[tuple[str, str], list[Edge]] = {}
            search = Occurrences(self.graph(view).evaluator, name, namesakes)
            for file in self._deadline.in_time(sorted(search.files(), key=lambda file: file_order(view, file))):
                search.follow_aliases(file)
                for use in self._deadline.gather(search.each_in(file), file.path):
                    if use.target:
                        found.setdefault((use.target.file.path, use.target.symbol.qualified_name), []).append(use)
            return found

        return self.graph(view).table.remembered((CallTree, name, namesakes[0].file.language), find)

    def _with_hops(self, links: list[Link], definitions: Sequence[Definition]) -> list[Link]:
        """With the routes that name a handler, and the senders of what it receives."""
        by_line: dict[tuple[str | None, str, int], Link] = {}
        for view, file, symbol in self._deadline.in_time(definitions):
            graph, place = self.graph(view), Place(file, symbol)
            hops = graph.hops_to(place, _edges_to(place, view, links)) if symbol.kind in CALLABLE_KINDS else ()
            for link in _links(view, [*graph.routes_to(place), *self._deadline.gather(hops)]):
                if self.is_tree or self._is_wanted(link):
                    by_line.setdefault((view.name, link.file.path, link.edge.line), link)
        others = [each for each in links if (each.view.name, each.file.path, each.edge.line) not in by_line]
        return [*by_line.values(), *others]

    def _indirect(self, links: list[Link], definitions: Sequence[Definition]) -> list[Link]:
        """The requests that a handler serves, and the calls of the fields that hold it."""
        found = []
        for view, file, symbol in self._deadline.in_time(definitions):
            graph, place = self.graph(view), Place(file, symbol)
            own = _edges_to(place, view, links) if symbol.kind in CALLABLE_KINDS else []
            found += _links(view, [*graph.requests_to(place), *self._deadline.gather(graph.calls_through_fields(own))])
        return _in_order(found)

    def routes_served_by(self, definition: Definition) -> list[Route]:
        return self.graph(definition.view).handlers.routes_served_by(Place(definition.file, definition.symbol))

    def caller(self, link: Link) -> Definition | None:
        """The definition whose own callers come next."""
        symbol = link.test_or_symbol
        inline = self._inline_handler(link)
        if inline and (symbol is None or symbol.line <= inline.line):
            return Definition(link.view, link.file, inline)
        if symbol is None or symbol.role == "test" or symbol.kind in ("block", "module"):
            return None
        return Definition(link.view, link.file, symbol)

    def _inline_handler(self, link: Link) -> Symbol | None:
        place = self.graph(link.view).inline_handler(link.file, link.edge.offset)
        return place.symbol if place else None

    def _constructions(self, constructors: Sequence[Definition]) -> list[Link]:
        """A constructor's callers name its type."""
        found = []
        for view, file, symbol in {
            (each.view.name, each.file.path, each.symbol.owner): each for each in constructors
        }.values():
            graph, wanted = self.graph(view), {Place(each.file, each.symbol) for each in constructors}
            owners = [Definition(view, *each) for each in graph.evaluator.types.owner(Place(file, symbol)).places]
            types = tuple(Place(*each[1:]) for each in owners)
            has_several = dialect_of(file).has_overloads or symbol.name == last_name(symbol.owner)
            named = graph.table.named(symbol.name, file) if has_several else ()
            namesakes = (each for each in named if is_constructor(each.symbol))
            overloads = [each for each in namesakes if graph.evaluator.types.owner(each).places == types]
            meant = [
                *owners,
                *(Definition(view, *each) for each in overloads if symbol.name == last_name(symbol.owner)),
            ]
            calls = self._uses(last_name(symbol.owner), meant, only_calls=True) if owners else []
            for link in calls + _links(view, graph.delegations(Place(file, symbol))):
                dialect = dialect_of(link.file)
                code = graph.table.code(link.file)
                call = dialect.construction(code.at(link.edge.offset)) if dialect.has_overloads else None
                fit = set(fitting(graph.evaluator, overloads, call)) if call and len(overloads) > 1 else set()
                if not fit or fit & wanted:
                    found.append(
                        link._replace(edge=link.edge._replace(is_certain=link.edge.is_certain and fit <= wanted))
                    )
        return found

    def _callers_among(self, links: Sequence[Link], via: str) -> list[Link]:
        """One link for each enclosing symbol."""
        first: dict[object, Link] = {}
        for link in self._deadline.checked(sorted(links, key=lambda link: not link.edge.is_certain)):
            if self.leads_on(link):
                key = (link.view.name, link.file.path, self._inline_handler(link) or link.symbol)
                first.setdefault(key, link._replace(via=via))
        return list(first.values())

    def _defined_calls_in(self, definition: Definition) -> list[Link]:
        return [link for link in self._calls_in(definition) if link.definitions]

    def _calls_in(self, definition: Definition) -> list[Link]:
        view, file, symbol = definition
        return [
            Link(view, edge, via=symbol.qualified_name, callee=name, definitions=places)
            for name, edge, places, _ in self._callees[view.name].of(Place(file, symbol))
        ]

    def _is_wanted(self, link: Link) -> bool:
        if not link.view.admits(link.file):
            return False
        return not self._arguments.symbol_type or self._arguments.wants_symbol(link.symbol)


def _callee(link: Link) -> Definition | None:
    is_one = len({(each.file.path, each.symbol.qualified_name) for each in link.definitions}) == 1
    place = link.definitions[-1] if is_one else None
    return Definition(link.view, *place) if place and place.symbol.kind in CALLABLE_KINDS else None


def _links(view: View, edges: Iterable[Edge]) -> list[Link]:
    return [Link(view, edge) for edge in edges]


def _in_order(links: list[Link]) -> list[Link]:
    return sorted(links, key=lambda link: (not link.edge.is_certain, file_order(link.view, link.file), link.edge.line))


def _key(definition: Definition) -> tuple[str | None, str, str, int]:
    """Overloads are followed apart, where calls tell them apart."""
    view, file, symbol = definition
    return view.name, file.path, symbol.qualified_name, symbol.line * dialect_of(file).has_overloads


def _edges_to(place: Place, view: View, links: Sequence[Link]) -> list[Edge]:
    return [each.edge for each in links if each.view is view and each.edge.target == place]
