"""The types that extend or implement a type, and the methods that override or implement a method."""

from collections import defaultdict

from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, FileEntry, Site
from vera.references.resolve.conventions import library_methods
from vera.references.resolve.hierarchy import Hierarchy
from vera.references.resolve.resolution import Place
from vera.references.resolve.signatures import have_one_signature, type_names
from vera.references.resolve.symbol_table import SymbolTable
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages


class Subtypes:
    def __init__(self, table: SymbolTable, types: Hierarchy) -> None:
        self._table = table
        self._types = types
        self._implementers: dict[Place, list[Place]] = {}

    def overrides(self, method: Place) -> list[Place]:
        """The methods that a call of this one may run instead."""
        name, found = last_name(method.symbol.name), list[Place]()
        for owner in self._types.owner(method).places:
            is_implicit = languages()[owner.file.language].embedding
            for subtype in self.implementers(owner) if is_implicit else self.descendants([owner]):
                found += self._types.member_of(subtype, name).places
        return [each for each in dict.fromkeys(found) if each != method]

    def descendants(self, places: list[Place]) -> list[Place]:
        """The types that name one of these as a supertype, then theirs."""
        queue, seen = list(places), set(places)
        for place in self._table.deadline.checked(queue):
            for file, site in self._table.snapshot.cached(_sites_by_supertype).get(last_name(place.symbol.name), ()):
                if place in self._types.supertype(file, site).places:
                    new = [each for each in self._subtype_at(file, site) if each not in seen]
                    seen.update(new)
                    queue += new
        return queue[len(places) :]

    def implementers(self, interface: Place) -> list[Place]:
        """Where an interface need not be named, the types that have each of its methods, as their own or inherited."""
        if interface not in self._implementers:
            self._implementers[interface] = self._find_implementers(interface)
        return self._implementers[interface]

    def _find_implementers(self, interface: Place) -> list[Place]:
        if not self._types.is_abstract(interface) or not (required := self._methods(interface)):
            return []
        namesakes = min((self._table.named(name, interface.file) for name in required), key=len)
        methods = (each for each in self._table.deadline.checked(namesakes) if each.symbol.kind == "method")
        owners = list(dict.fromkeys(owner for each in methods for owner in self._types.owner(each).places))
        return [
            each
            for each in self._table.deadline.checked([*owners, *self.descendants(owners)])
            if each.symbol.kind != "interface" and each.symbol.line
            if all(self._has(each, name, method) for name, method in required.items())
        ]

    def _methods(self, interface: Place) -> dict[str, Place | None]:
        """Those that it takes from a library's interface have no place."""
        methods: dict[str, Place | None] = dict.fromkeys(self._library_methods(interface))
        for file, symbol in reversed(self._types.ancestors(interface).types):
            members = (
                each for each in self._table.snapshot.outline(file).symbols if each.owner == symbol.qualified_name
            )
            methods |= {each.name: Place(file, each) for each in members if each.kind == "method"}
        return methods

    def _library_methods(self, place: Place) -> list[str]:
        stated = (pair for each in self._types.ancestors(place).types for pair in self._types.stated_supertypes(each))
        foreign = (site.value for file, site in stated if not self._types.supertype(file, site).places)
        return [method for name in foreign for method in library_methods(name)]

    def _has(self, place: Place, name: str, wanted: Place | None) -> bool:
        found = [each for each in self._types.member_of(place, name).places if each.symbol.kind in CALLABLE_KINDS]
        if not found:
            return name in self._library_methods(place)
        if wanted is None or not languages()[place.file.language].embedding:
            return True
        is_visible = name[0].isupper() or found[0].file.folder == wanted.file.folder
        return is_visible and any(self.have_one_signature(each, wanted) for each in found)

    def have_one_signature(self, first: Place, second: Place) -> bool:
        code = self._table.code
        if not have_one_signature((code(first.file), first.symbol), (code(second.file), second.symbol)):
            return False
        ours, theirs = self._homes_of_types(first), self._homes_of_types(second)
        return all(not homes.isdisjoint(theirs.get(name, homes)) for name, homes in ours.items())

    def _homes_of_types(self, method: Place) -> dict[str, set[str | None]]:
        """The folders that define the types in a signature, or None for a library. An alias may be of any."""
        code, homes = self._table.code(method.file), defaultdict[str, set[str | None]](set)
        for path in type_names(code, method.symbol):
            found = self._types.type_named(code, 0, path)
            if found.foreign and "." in path:
                homes[last_name(path)].add(None)
            for file, symbol in found.places if found.is_certain else ():
                if b" = " not in self._table.code(file).lines[symbol.line - 1]:
                    homes[last_name(path)].add(file.folder)
        return homes

    def _subtype_at(self, file: FileEntry, site: Site) -> list[Place]:
        if not site.subject:
            return []
        name = last_name(site.subject)
        here = [each for each in self._table.in_file(name, file) if each.symbol.kind in NAMESPACE_KINDS]
        around = [each for each in here if each.symbol.start <= site.line <= each.symbol.end]
        return around or here or list(self._types.type_named(self._table.code(file), 0, name).places)


def _sites_by_supertype(snapshot: Snapshot) -> dict[str, list[tuple[FileEntry, Site]]]:
    by_supertype = defaultdict(list)
    for file, site in snapshot.sites("supertype"):
        by_supertype[site.value].append((file, site))
    return by_supertype
