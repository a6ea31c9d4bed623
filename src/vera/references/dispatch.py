"""Whether a member of another type, a library's included, may stand for one of the members that were asked about."""

from collections.abc import Sequence
from functools import cached_property

from vera.references.resolve.resolution import Place, Resolution
from vera.references.resolve.resolver import Resolver
from vera.syntax.languages import languages


class Dispatch:
    def __init__(self, resolver: Resolver, places: Sequence[Place]) -> None:
        self.members = [each for each in places if resolver.table.is_member(each)]
        self._places = frozenset(places)
        self._resolver = resolver
        self._types = resolver.types
        self._dispatches: dict[tuple[tuple[Place, ...], ...], bool] = {}
        self.are_fields = bool(places) and all(map(self._is_a_field, places))

    def _is_a_field(self, place: Place) -> bool:
        """A callback that an interface declares, as `onPick: () => void`, is a method in the outline."""
        file, symbol = place
        if symbol.kind != "method" or symbol.role or not languages()[file.language].object_literals:
            return symbol.kind == "field"
        code = self._resolver.table.code(file)
        return any(code.line(each.offset) == symbol.line and "=>" in each.type for each in code.fields(symbol.name))

    def may_dispatch(self, resolved: Resolution) -> bool:
        """A call through a supertype may run a target, and a call of an implementation is one of its interface."""
        if not resolved.receivers or not self.members:
            return False
        if (key := (resolved.receivers, resolved.places)) not in self._dispatches:
            if languages()[resolved.receivers[0].file.language].embedding:
                self._dispatches[key] = any(map(self._shares_an_interface, resolved.places))
            else:
                self._dispatches[key] = any(
                    self._is_related(each, bool(resolved.places)) for each in resolved.receivers
                )
        return self._dispatches[key]

    def _shares_an_interface(self, method: Place) -> bool:
        subtypes = self._resolver.subtypes
        if method.symbol.kind != "method" or self.are_fields:
            return False
        if any(map(self._types.is_abstract, self._types.owner(method).places)):
            if any(map(self._types.is_abstract, self._owners)):
                return any(subtypes.have_one_signature(method, each) for each in self.members)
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
                has_member and language.namespace_separator
            ):  # PHP's traits are copied, and a class may leave one's method out
                interfaces = {each for each in interfaces if each.symbol.kind != "trait" or self._is_only_declared}
            return is_structural or not interfaces.isdisjoint(self._types.ancestors(receiver).types)
        return False

    @cached_property
    def _is_only_declared(self) -> bool:
        code = self._resolver.table.code
        return any(b"abstract " in code(file).lines[symbol.line - 1] for file, symbol in self.members)

    @cached_property
    def _owners(self) -> set[Place]:
        return {owner for each in self.members for owner in self._types.owner(each).places}

    @cached_property
    def _lineage(self) -> set[Place]:
        return {ancestor for owner in self._owners for ancestor in self._types.ancestors(owner).types}

    @cached_property
    def _siblings(self) -> set[Place]:
        """The other bases of an owner's subtypes, which may count on having a target beside them."""
        heirs = self._resolver.subtypes.descendants(list(self._owners))
        return {ancestor for heir in heirs for ancestor in self._types.ancestors(heir).types}.difference(heirs)

    @cached_property
    def _overrides(self) -> set[Place]:
        return {each for method in self.members for each in self._resolver.subtypes.overrides(method)}

    @cached_property
    def is_added_to_others(self) -> bool:
        """Whether a target may be mixed into a type, or extend it, unseen."""
        parents = (self._resolver.table.parent(each) for each in self._places if each.symbol.kind != "field")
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
        return not self.are_fields and any(
            not each.symbol.line or self._types.is_abstract(each) or self._types.ancestors(each).is_open
            for each in self._owners
        )

    def _may_extend(self, place: Place) -> bool:
        """A free function, or one whose first parameter is marked as the receiver."""
        code = self._resolver.table.code(place.file)
        signature = code.source[code.line_start(place.symbol.line) : code.line_start(place.symbol.signature_end + 1)]
        is_marked = any(f"({name} ".encode() in signature for name in code.language.self_names)
        return is_marked or (place.symbol.kind == "function" and not self._resolver.table.is_member(place))
