"""Types: what a member belongs to, what a type inherits from, and which member a name finds in it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vera.graph.code import Code
from vera.graph.evaluator.components import component_of
from vera.graph.evaluator.conventions import forwarders
from vera.graph.evaluator.modules import closeness
from vera.graph.evaluator.resolution import FOREIGN_NAME, UNKNOWN, Place, Resolution, certainly
from vera.graph.evaluator.scopes import Scopes
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.lookup.names import last_name
from vera.manifests.imports import joined
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, FileEntry, Site, Symbol
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages
from vera.syntax.spelling import spelled

MAX_ANCESTORS = 60
ABSTRACT_KINDS = ("interface", "trait", "type_alias")


class Ancestry(NamedTuple):
    types: list[Place]  # a type and its supertypes, nearest first
    is_open: bool  # whether one of its supertypes is unknown or a library's


class Hierarchy:
    """`type_named` says what a name or a member means where a type is expected."""

    def __init__(self, table: SymbolTable, scopes: Scopes, type_named: Callable[[Expression], Resolution]) -> None:
        self._type_named = type_named
        self._table = table
        self._scopes = scopes

    def member(self, receiver: Resolution, name: str, user: FileEntry) -> Resolution:
        """Of a module, or of some types and what they inherit."""
        if receiver.foreign:
            return receiver
        if receiver.module:
            inner = self._scopes.in_module(receiver.module, name, user)
            if inner.is_certain or not receiver.places:
                return inner
        found = [self.member_of(place, name) for place in receiver.places[:MAX_ANCESTORS]]
        found = [each for each in found if each.is_certain]
        if len(found) == 1 and receiver.is_certain:
            return found[0]
        return Resolution(tuple(place for each in found for place in each.places), receiver.is_certain and bool(found))

    def member_of(self, place: Place, name: str) -> Resolution:
        return self._table.memoized(self._find_member, place, name)

    def owner(self, place: Place) -> Resolution:
        """The type that a member belongs to. One that the project does not define gets a symbol without lines."""
        if parent := self._table.parent(place):
            return certainly([Place(place.file, parent)])
        if not place.symbol.owner:
            return self._of_template(place.file)
        name = last_name(place.symbol.owner)
        resolved = self._scopes.at_top(place.file, name)
        if resolved.is_certain and resolved.places:
            return resolved
        types = [each for each in self._table.named(name, place.file) if each.symbol.kind in NAMESPACE_KINDS]
        if types and not resolved.foreign:
            return certainly(_nearest(types, place.file))
        stand_in = Symbol(name, "class", owner="", line=0, start=0, end=0, signature_end=0, role="")
        return certainly([Place(place.file, stand_in)])

    def enclosing_type(self, code: Code, offset: int) -> Resolution:
        if (of_template := self._of_template(code.file)).places:
            return of_template
        symbol = code.symbol_at(offset)
        return self._table.memoized(self._type_around, Place(code.file, symbol)) if symbol else UNKNOWN

    def inherited_by(self, place: Place) -> Resolution:
        supertypes = self._supertypes(place)
        if supertypes and all(each.foreign for each in supertypes):
            return FOREIGN_NAME
        places = tuple(each for supertype in supertypes for each in supertype.places)
        first = next((each for each in supertypes if each.places), UNKNOWN)
        return Resolution(places, first.is_certain)

    def ancestors(self, place: Place) -> Ancestry:
        line, is_open = [place], False
        for each in line:
            for supertype in self._supertypes(each):
                is_open |= not (supertype.is_certain and supertype.places)
                line += [new for new in supertype.places if new not in line][: MAX_ANCESTORS - len(line)]
        return Ancestry(line, is_open)

    def base_names(self, place: Place) -> list[str]:
        """Of all its supertypes, a library's included."""
        return [site.value for each in self.ancestors(place).types for _, site in self.stated_supertypes(each)]

    def fields_of(self, place: Place) -> list[Place]:
        """Its own, in order."""
        members = self._table.code(place.file).members(place.symbol)
        return [Place(place.file, each) for each in members if each.kind == "field"]

    def has_the_rest_from_a_library(self, place: Place) -> bool:
        """Whether a member that a class and its known ancestors lack can only be a library supertype's."""
        types = self.ancestors(place).types
        supertypes = [supertype for each in types for supertype in self._supertypes(each)]
        is_nominal = place.symbol.kind == "interface" and not languages()[place.file.language].structural_types
        if not (is_nominal or place.symbol.kind in ("class", "struct")) or not any(each.foreign for each in supertypes):
            return False
        is_known = all(each.foreign or (each.is_certain and each.places) for each in supertypes)
        is_known &= all(each.symbol.kind in NAMESPACE_KINDS for each in types)
        return is_known and not any(self.member_of(place, name).places for name in forwarders())

    def is_abstract(self, place: Place) -> bool:
        """Whether a type only describes what others implement."""
        sites = (site for _, site in self.stated_supertypes(place))
        return place.symbol.kind in ABSTRACT_KINDS or any(site.value.lower() == "protocol" for site in sites)

    def supertype(self, file: FileEntry, site: Site) -> Resolution:
        return self._table.memoized(self._supertype, file, site)

    def _supertypes(self, place: Place) -> list[Resolution]:
        return [self.supertype(file, site) for file, site in self.stated_supertypes(place)]

    def stated_supertypes(self, place: Place) -> Iterator[tuple[FileEntry, Site]]:
        name = last_name(place.symbol.name)
        for file, site in self._table.supertype_sites(name):
            twins = [each for each in self._table.in_file(name, file) if each.symbol.kind in NAMESPACE_KINDS]
            if file.path == place.file.path:
                is_its_own = len(twins) < 2 or place.symbol.start <= site.line <= place.symbol.end
            else:
                is_its_own = _is_among(place, twins or self._scopes.at_top(file, name).places)
            if is_its_own:
                yield file, site

    def _supertype(self, file: FileEntry, site: Site) -> Resolution:
        """The site keeps the bare name, and the tree its qualifiers."""
        code, word = self._table.code(file), site.value.encode()
        offsets = code.occurrences(word, code.line_start(site.line), code.line_start(site.end + 1))
        paths = [code.path_at(each, site.value) for each in offsets if code.is_whole(each, word)]
        # One line may name two of one name, such as the project's interface and a library's.
        wholes = [each for each in paths if each.kind == "member" or not code.is_inert(each.start)]
        found = [self._type_named(each) for each in sorted(wholes, key=lambda each: each.start - each.end)]
        return next(
            (each for each in found if each.places), found[0] if found else self._scopes.at_top(file, site.value)
        )

    def _of_template(self, file: FileEntry) -> Resolution:
        language = languages()[file.language]
        if language.component_folders:
            return self._named_after(file)
        has_class = language.template_tags or (language.component and language.implicit_self)
        places = self._classes_behind(file) if has_class else []
        return certainly(places) if places else UNKNOWN

    def _classes_behind(self, template: FileEntry) -> list[Place]:
        """A component itself and its other half, as in `Cart.razor.cs`, or those that name it as their template."""
        if component := component_of(template):
            half = self._table.file_at(f"{template.path}.cs")
            return [component, *(self._table.in_file(component.symbol.name, half) if half else ())]
        return self._table.remembered("templateUrl", self._classes_by_template).get(template.path, [])

    def _classes_by_template(self) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = {}
        for code in map(self._table.code, self._table.mentioning("templateUrl")):
            for key in map(code.at, code.occurrences(b"templateUrl")):
                url, symbol = key.parent and key.parent.part("value"), code.symbol_at(key.start)
                if key.role == "key" and url and symbol and symbol.kind == "class":
                    found.setdefault(joined(code.file.folder, url.content), []).append(Place(code.file, symbol))
        return found

    def _named_after(self, template: FileEntry) -> Resolution:
        *folders, filename = template.path.split("/")
        homes = set(languages()[template.language].component_folders).intersection(folders)
        named = self._table.free(spelled(filename.partition(".")[0], "{Name}"), template) if homes else ()
        places = [each for each in named if homes.intersection(each.file.path.lower().split("/"))]
        return certainly(places) if places else UNKNOWN

    def _type_around(self, place: Place) -> Resolution:
        while place.symbol.kind not in NAMESPACE_KINDS:
            symbol, parent = place.symbol, self._table.parent(place)
            is_inside = parent is not None and parent.start <= symbol.line <= parent.end
            if symbol.kind == "method":
                # An object written inside a function is not that function's.
                return UNKNOWN if parent and is_inside and parent.kind in CALLABLE_KINDS else self.owner(place)
            if parent is None or not is_inside or len(parent.owner) >= len(symbol.owner):
                return UNKNOWN
            place = Place(place.file, parent)
        return certainly([place])

    def _find_member(self, place: Place, name: str) -> Resolution:
        own = self._own_member(place, name)
        if own and own.places and not self.is_only_assigned(own.places[0]):
            return own
        bases = (self.supertype(*each) for each in self.stated_supertypes(place) if not self.is_only_asserted(*each))
        inherited = (self.member(supertype, name, place.file) for supertype in bases)
        found = (each for each in inherited if each.is_certain and (each.places or (each.variable and not own)))
        # What looks like a field of its own may be the use of an inherited one.
        if (first := next(found, None)) and own and own.places:
            return certainly([*first.places, *own.places])
        return first or own or UNKNOWN

    def is_only_asserted(self, file: FileEntry, site: Site) -> bool:
        """Go's `var _ Store = Memory{}` gives a type no member."""
        types = (each.symbol for each in self._table.in_file(last_name(site.subject), file))
        return file.language == "go" and not any(each.start <= site.line <= each.end for each in types)

    def is_only_assigned(self, place: Place) -> bool:
        if place.symbol.kind != "field":
            return False
        code = self._table.code(place.file)
        offset = code.name_offset(place.symbol)
        return not code.is_inert(offset) and code.function_at(offset) is not None

    def _own_member(self, place: Place, name: str) -> Resolution | None:
        file, symbol = place
        owner = last_name(symbol.name)
        is_component = symbol.line == 1 and place == component_of(file)
        here = self._table.owned_in_file(name, file).get("" if is_component else owner, [])
        inside = [each for each in here if symbol.start <= each.symbol.line <= symbol.end]
        if members := inside or [each for each in here if self._table.parent(each) in (symbol, None)]:
            return certainly(members)
        members = [each for each in self._table.owned(name, owner, file) if _is_among(place, self.owner(each).places)]
        return certainly(members) if members else None


def _is_among(place: Place, types: Sequence[Place]) -> bool:
    """Where names are global, a type may be opened again in another file."""
    language = languages()[place.file.language]
    if language.visibility != "global":
        return place in types
    kin = (each for each in types if languages()[each.file.language].family == language.family)
    return any(each.symbol.qualified_name == place.symbol.qualified_name for each in kin)


def _nearest(places: Sequence[Place], file: FileEntry) -> list[Place]:
    best = max(closeness(each.file.path, file.path) for each in places)
    return [each for each in places if closeness(each.file.path, file.path) == best]
