"""The types that extend or implement a type, and the methods that override or implement a method."""

from vera.graph.evaluator.conventions import library_methods
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.overloads import have_one_signature
from vera.graph.evaluator.resolution import Place
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, FileEntry, Site


class Subtypes:
    def __init__(self, evaluator: Evaluation) -> None:
        self._evaluator = evaluator
        self._table, self._types = evaluator.table, evaluator.types

    def overrides(self, method: Place) -> list[Place]:
        """The methods that a call of this one may run instead."""
        name, found = last_name(method.symbol.name), list[Place]()
        for owner in self._types.owner(method).places:
            is_implicit = self._evaluator.dialect_of(owner.file).has_implicit_interfaces
            for subtype in self.implementers(owner) if is_implicit else self.descendants([owner]):
                found += self._types.member_of(subtype, name).places
        return [each for each in dict.fromkeys(found) if each != method and self.may_override(each, method)]

    def descendants(self, places: list[Place]) -> list[Place]:
        """The types that name one of these as a supertype, then theirs."""
        queue, seen = list(places), set(places)
        for place in self._table.deadline.checked(queue):
            for file, site in self._table.subtype_sites(last_name(place.symbol.name)):
                if place in self._types.supertype(file, site).places:
                    new = [each for each in self._subtype_at(file, site) if each not in seen]
                    seen.update(new)
                    queue += new
        return queue[len(places) :]

    def implementers(self, interface: Place) -> list[Place]:
        """Where an interface need not be named, the types that have each of its methods, as their own or inherited."""
        return self._table.remembered((Subtypes, interface), lambda: self._find_implementers(interface))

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
            members = (each for each in self._table.outline(file) if each.owner == symbol.qualified_name)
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
        return wanted is None or any(self.may_override(each, wanted) for each in found)

    def may_override(self, first: Place, second: Place) -> bool:
        """Of two methods of one name, by their signatures."""
        dialect = self._evaluator.dialect_of(first.file)
        if dialect.has_overloads and first.symbol.kind == second.symbol.kind == "method":
            return have_one_signature(self._evaluator, first, second)
        return dialect.may_override(self._evaluator, first, second)

    def _subtype_at(self, file: FileEntry, site: Site) -> list[Place]:
        if not site.subject:
            return []
        name = last_name(site.subject)
        here = [each for each in self._table.in_file(name, file) if each.symbol.kind in NAMESPACE_KINDS]
        around = [each for each in here if each.symbol.start <= site.line <= each.symbol.end]
        return around or here or list(self._evaluator.scopes.at_top(file, name).places)
