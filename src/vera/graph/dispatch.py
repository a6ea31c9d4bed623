"""Whether a member of another type, a library's included, may stand for one of the members that were asked about."""

from collections.abc import Sequence
from functools import cached_property

from vera.graph.evaluator.conventions import builtins
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place, Resolution
from vera.graph.evaluator.signatures import function_of, parameters_of
from vera.graph.languages import dialect_of
from vera.syntax.languages import languages


class Dispatch:
    def __init__(self, evaluator: Evaluator, places: Sequence[Place]) -> None:
        self.members = [each for each in places if evaluator.table.is_member(each)]
        self._places = frozenset(places)
        self._evaluator = evaluator
        self._types = evaluator.types
        self._dispatches: dict[tuple[tuple[Place, ...], ...], bool] = {}
        self.are_fields = bool(places) and all(map(self._is_a_field, places))

    def _is_a_field(self, place: Place) -> bool:
        """A callback that an interface declares, as `onPick: () => void`, is a method in the outline."""
        file, symbol = place
        if symbol.kind != "method" or symbol.role or not languages()[file.language].object_literals:
            return symbol.kind == "field"
        return self._evaluator.table.code(file).field(symbol) is not None

    def may_dispatch(self, resolved: Resolution) -> bool:
        """A call through a supertype may run a target, and a call of an implementation is one of its interface."""
        if not resolved.receivers or not self.members:
            return False
        if (key := (resolved.receivers, resolved.places)) not in self._dispatches:
            if dialect_of(resolved.receivers[0].file).has_implicit_interfaces:
                self._dispatches[key] = any(map(self._shares_an_interface, resolved.places))
            else:
                may_override = self._evaluator.subtypes.may_override
                is_alike = not resolved.places or any(may_override(a, b) for a in resolved.places for b in self.members)
                self._dispatches[key] = is_alike and any(
                    self._is_related(each, bool(resolved.places)) for each in resolved.receivers
                )
        return self._dispatches[key]

    def _shares_an_interface(self, method: Place) -> bool:
        subtypes = self._evaluator.subtypes
        if method.symbol.kind != "method" or self.are_fields:
            return False
        if any(map(self._types.is_abstract, self._types.owner(method).places)):
            if any(map(self._types.is_abstract, self._owners)):
                return any(subtypes.may_override(method, each) for each in self.members)
            return not self._places.isdisjoint(subtypes.overrides(method))
        return method in self._overrides

    def _is_related(self, receiver: Place, has_member: bool) -> bool:
        if not has_member and receiver in self._siblings:
            return True
        language = languages()[receiver.file.language]
        is_structural = language.structural_types and not self.are_fields
        if has_member and self._types.is_abstract(receiver) and all(map(self._types.is_abstract, self._owners)):
            is_structural = False  # neither of two interfaces runs the other's method
        if receiver in self._lineage or not self._owners or (is_structural and self._types.is_abstract(receiver)):
            return True
        if interfaces := {owner for owner in self._owners if self.are_fields or self._types.is_abstract(owner)}:
            if (
                has_member and language.family == "php"
            ):  # whose traits are copied, and a class may leave one's method out
                interfaces = {each for each in interfaces if each.symbol.kind != "trait" or self._is_only_declared}
            return is_structural or not interfaces.isdisjoint(self._types.ancestors(receiver).types)
        return False

    @cached_property
    def _is_only_declared(self) -> bool:
        functions = (function_of(self._evaluator.table, each) for each in self.members)
        return any("abstract" in each.words for each in functions if each)

    @cached_property
    def _owners(self) -> set[Place]:
        return {owner for each in self.members for owner in self._types.owner(each).places}

    @cached_property
    def _lineage(self) -> set[Place]:
        return {ancestor for owner in self._owners for ancestor in self._types.ancestors(owner).types}

    @cached_property
    def _siblings(self) -> set[Place]:
        """The other bases of an owner's subtypes, which may count on having a target beside them."""
        heirs = self._evaluator.subtypes.descendants(list(self._owners))
        return {ancestor for heir in heirs for ancestor in self._types.ancestors(heir).types}.difference(heirs)

    @cached_property
    def _overrides(self) -> set[Place]:
        return {each for method in self.members for each in self._evaluator.subtypes.overrides(method)}

    @cached_property
    def is_added_to_others(self) -> bool:
        """Whether a target may be mixed into a type, or extend it, unseen."""
        parents = (self._evaluator.table.parent(each) for each in self._places if each.symbol.kind != "field")
        is_mixed_in = any(parent and parent.kind in ("module", "trait") for parent in parents)
        return is_mixed_in or self._may_be_an_extension or any(not each.symbol.line for each in self._owners)

    @cached_property
    def _may_be_an_extension(self) -> bool:
        rows = [languages()[each.file.language] for each in self._places]
        has_extensions = any(row.implicit_self and not row.static_modules for row in rows)
        return has_extensions and any(map(self._may_extend, self._places))

    @cached_property
    def may_serve_a_library(self) -> bool:
        """Whether a value of a library's type may have a target: as an override, or as an extension of that type."""
        if any(each.symbol.role in ("override", "callback") for each in self.members) or self._may_be_an_extension:
            return True
        if self.is_added_to_others and any(dialect_of(each.file).has_open_classes for each in self._places):
            return True
        return not self.are_fields and any(map(self._may_be_a_librarys, self._owners))

    def _may_be_a_librarys(self, owner: Place) -> bool:
        family = languages()[owner.file.language].family
        is_reopened = dialect_of(owner.file).has_open_classes and owner.symbol.name in builtins(family)
        if is_reopened or not owner.symbol.line:
            return True
        return self._types.is_abstract(owner) or self._types.ancestors(owner).is_open

    def _may_extend(self, place: Place) -> bool:
        """A free function, or one whose first parameter is marked as the receiver."""
        is_marked = any(each.is_receiver for each in parameters_of(function_of(self._evaluator.table, place)))
        return is_marked or (place.symbol.kind == "function" and not self._evaluator.table.is_member(place))
