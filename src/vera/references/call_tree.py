"""Follow references outwards from a symbol, or its calls inwards, level by level."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.lookup.definitions import Definition
from vera.lookup.names import last_name, spelling, split_name
from vera.lookup.order import file_order
from vera.lookup.pages import page_size
from vera.records import CALLABLE_KINDS, Symbol
from vera.references.callees import Callees
from vera.references.frameworks.handlers import is_inline
from vera.references.frameworks.records import Route
from vera.references.frameworks.web import Web
from vera.references.links import Link
from vera.references.occurrences import Occurrences, Use
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver
from vera.store.view import View

MAX_LISTED = 500
MAX_FOLLOWED_SYMBOLS = 400
# Far from the symbol, a uncertain use of a name with more definitions than this is noise.
MAX_NAMESAKES = 3
MAX_SEARCHES_OF_A_NAME = 20
# Once a page is full of certain hits, files past this many bytes are not read just to be counted.
MAX_COUNTED_BYTES = 4_000_000
_CONSTRUCTOR = re.compile(r"_*(?:init|construct|constructor|post_init)_*")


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
        self._resolvers = {view.name: Resolver(view.snapshot, deadline) for view in views}
        self._webs = {name: Web(resolver) for name, resolver in self._resolvers.items()}
        self._callees = {view.name: Callees(view, self.resolver(view), self._webs[view.name]) for view in views}
        self._certain_uses: dict[tuple[str | None, str, str], dict[tuple[str, str], list[Link]]] = {}

    def resolver(self, view: View) -> Resolver:
        return self._resolvers[view.name]

    def callers(self, query: str, definitions: Sequence[Definition]) -> list[Link]:
        *qualifiers, name = ["", *split_name(query)]
        if definitions and name != f"{definitions[0].symbol.name}=":  # or else only its setter is asked about
            name = spelling(definitions[0].file, definitions[0].symbol)
        links = self._uses(name, definitions, qualifiers[-1])
        if definitions and all(_is_constructor(each.symbol) for each in definitions):
            own = [] if name == last_name(definitions[0].symbol.owner) else links
            owners = {(each.view.name, each.file.path, each.symbol.owner): each for each in definitions}
            links = [link for each in owners.values() for link in self._constructions(each)] + own
            links.sort(key=lambda link: (not link.use.is_certain, file_order(link.view, link.file), link.use.line))
        links = self._with_routes(links, definitions)
        if not self.is_tree:
            return links
        first = self._callers_among(links + [link for each in definitions for link in self._requests_to(each)], query)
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
            searches[view.name] = Occurrences(self.resolver(view), name, targets, qualifier)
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
                uses = searches[view.name].in_file(file)
                links = [Link(view, file, use) for use in uses if use.kind == "call" or not only_calls]
                links = [link for link in links if self.is_tree or self._is_wanted(link)]
                found[file_order(view, file)] = links
                certain_count += sum(link.use.is_certain for link in links)
                read_bytes += file.size
            elif view.hides_as_generated(file) and self._deadline.gather(
                islice(searches[view.name].each_in(file), 1), file.path
            ):
                self.generated_files.append(view.shown_path(file))
        return sorted((link for key in sorted(found) for link in found[key]), key=lambda link: not link.use.is_certain)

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
                use = each.use._replace(is_certain=each.use.is_certain and link.use.is_certain)
                links.append(each._replace(use=use, depth=link.depth + 1, parent=position))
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
        symbol = definition.symbol
        if _is_constructor(symbol):
            return self._callers_among(self._constructions(definition), symbol.qualified_name)
        links = [] if is_inline(symbol) else self._with_routes(self._sure_uses(definition), [definition])
        return self._callers_among(links + self._requests_to(definition), symbol.qualified_name)

    def _sure_uses(self, definition: Definition) -> list[Link]:
        """The certain ones, and the calls of a name that has few definitions."""
        view, file, symbol = definition
        name = spelling(file, symbol)
        namesakes = self.resolver(view).table.named(name, file)
        if len(namesakes) > MAX_SEARCHES_OF_A_NAME:
            return self._uses_by_target(view, name, namesakes).get((file.path, symbol.qualified_name), [])
        overloads = [each for each in namesakes if each.file.path == file.path and each.symbol.owner == symbol.owner]
        links = self._uses(name, [Definition(view, *each) for each in overloads]) if overloads else []
        is_distinct = len(namesakes) <= MAX_NAMESAKES
        return [link for link in links if link.use.is_certain or (is_distinct and link.use.kind == "call")]

    def _uses_by_target(self, view: View, name: str, namesakes: Sequence[Place]) -> dict[tuple[str, str], list[Link]]:
        """One search serves them all, where one for each would grow with the square of their number."""
        key = (view.name, name, namesakes[0].file.language)
        if key not in self._certain_uses:
            found = self._certain_uses[key] = {}
            search = Occurrences(self.resolver(view), name, namesakes)
            for file in self._deadline.in_time(sorted(search.files(), key=lambda file: file_order(view, file))):
                search.follow_aliases(file)
                for use in self._deadline.gather(search.each_in(file), file.path):
                    if use.target:
                        target = (use.target.file.path, use.target.symbol.qualified_name)
                        found.setdefault(target, []).append(Link(view, file, use))
        return self._certain_uses[key]

    def _with_routes(self, links: list[Link], definitions: Sequence[Definition]) -> list[Link]:
        """A route refers to its handler, also where it names that in a string or by convention."""
        by_line: dict[tuple[str | None, str, int], Link] = {}
        for view, file, symbol in definitions:
            for route in self._webs[view.name].handlers.routes_naming(Place(file, symbol)):
                offset = self.resolver(view).table.code(route.file).line_start(route.line)
                link = Link(
                    view, route.file, Use(route.line, offset, "use", True, Place(file, symbol)), route=route.title
                )
                if self.is_tree or self._is_wanted(link):
                    by_line.setdefault((view.name, route.file.path, route.line), link)
        others = [each for each in links if (each.view.name, each.file.path, each.use.line) not in by_line]
        return [*by_line.values(), *others]

    def _requests_to(self, definition: Definition) -> list[Link]:
        view, file, symbol = definition
        links = []
        for request in [] if self._deadline.stops_work() else self._webs[view.name].requests_to(Place(file, symbol)):
            line = self.resolver(view).table.code(request.file).line(request.offset)
            use = Use(line, request.offset, "call", request.is_certain, target=None)
            links.append(Link(view, request.file, use, route=request.route.title))
        return sorted(links, key=lambda link: (not link.use.is_certain, file_order(view, link.file), link.use.line))

    def routes_served_by(self, definition: Definition) -> list[Route]:
        return self._webs[definition.view.name].handlers.routes_served_by(Place(definition.file, definition.symbol))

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
        place = self._webs[link.view.name].handlers.inline_at(link.file, link.use.offset)
        return place.symbol if place else None

    def _constructions(self, constructor: Definition) -> list[Link]:
        """A constructor's callers name its type."""
        view, file, symbol = constructor
        owners = [Definition(view, *each) for each in self.resolver(view).types.owner(Place(file, symbol)).places]
        return self._uses(last_name(symbol.owner), owners, only_calls=True) if owners else []

    def _callers_among(self, links: Sequence[Link], via: str) -> list[Link]:
        """One link for each enclosing symbol. An import or an export leads nowhere."""
        first: dict[object, Link] = {}
        for link in self._deadline.checked(sorted(links, key=lambda link: not link.use.is_certain)):
            symbol = self._inline_handler(link) or link.symbol
            listed = self.resolver(link.view).table.code(link.file).imports_by_offset
            if link.use.kind == "call" or (link.use.kind == "use" and link.use.offset not in listed):
                key = (link.view.name, link.file.path, symbol.qualified_name if symbol else "")
                first.setdefault(key, link._replace(via=via))
        return list(first.values())

    def _defined_calls_in(self, definition: Definition) -> list[Link]:
        return [link for link in self._calls_in(definition) if link.definitions]

    def _calls_in(self, definition: Definition) -> list[Link]:
        view, file, symbol = definition
        return [
            Link(view, file, use, via=symbol.qualified_name, callee=name, definitions=places, route=route)
            for name, use, places, route in self._callees[view.name].of(Place(file, symbol))
        ]

    def _is_wanted(self, link: Link) -> bool:
        if not link.view.admits(link.file):
            return False
        return not self._arguments.symbol_type or self._arguments.wants_symbol(link.symbol)


def _callee(link: Link) -> Definition | None:
    is_one = len({(each.file.path, each.symbol.qualified_name) for each in link.definitions}) == 1
    place = link.definitions[-1] if is_one else None
    return Definition(link.view, *place) if place and place.symbol.kind in CALLABLE_KINDS else None


def _is_constructor(symbol: Symbol) -> bool:
    is_named_so = symbol.role == "entry" and _CONSTRUCTOR.fullmatch(symbol.name)
    return symbol.kind == "method" and bool(is_named_so or symbol.name == last_name(symbol.owner))


def _key(definition: Definition) -> tuple[str | None, str, str]:
    return definition.view.name, definition.file.path, definition.symbol.qualified_name
