"""Whether what a word means is, may be or cannot be one of the definitions that were asked about."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from vera.lookup.names import last_name
from vera.records import VALUE_KINDS
from vera.references.resolve.code import Code
from vera.references.resolve.resolution import Place, Resolution
from vera.references.resolve.resolver import Resolver
from vera.syntax.languages import languages


class Verdict(IntEnum):
    OTHER = 0
    POSSIBLE = 1
    CERTAIN = 2


class Targets:
    """Without places, the name is a library's or another repository's, and is judged by its qualifier."""

    def __init__(self, resolver: Resolver, name: str, places: Sequence[Place], qualifier: str) -> None:
        self.places = frozenset(places)
        self.families = {languages()[each.file.language].family for each in places}
        table = resolver.table
        self._members = [each for each in places if table.is_member(each)]
        self.free = [each for each in places if not table.is_member(each) and not table.is_nested(each)]
        if places:
            table.named(name, places[0].file)  # so that no other file's outline is read to look for the name
        self.is_known_to_all = all(is_known_to_all(each.file.language) for each in places)
        self._are_fields = bool(places) and all(each.symbol.kind == "field" for each in places)
        self._homes = {each.file.path for each in places}
        self._name = name
        self._qualifier = qualifier
        self._resolver = resolver
        self._types = resolver.types
        self._dispatches: dict[tuple[tuple[Place, ...], ...], bool] = {}

    def verdict(self, resolved: Resolution, code: Code, offset: int) -> Verdict:
        if code.file.problem == "fallback":
            return Verdict.POSSIBLE
        if not self.places:
            return self._by_qualifier(resolved, code, offset)
        if resolved.is_certain and not self.places.isdisjoint(resolved.places):
            return Verdict.CERTAIN
        if self._is_every_definition(resolved, code, offset):
            return Verdict.CERTAIN
        return Verdict.POSSIBLE if self._is_possible(resolved, code, offset) else Verdict.OTHER

    def _is_every_definition(self, resolved: Resolution, code: Code, offset: int) -> bool:
        """Where names are global, a bare one means one of its definitions, and all of them may be targets."""
        if code.language.visibility != "global" or resolved.variable or not resolved.places:
            return False
        return code.receiver_end(offset) is None and self.places.issuperset(resolved.places)

    def label_verdict(self, resolved: Resolution) -> Verdict:
        """Of a word that can only name a member."""
        if resolved.is_certain and not self.places.isdisjoint(resolved.places):
            return Verdict.CERTAIN
        is_possible = (
            self._may_dispatch(resolved)
            if resolved.is_certain
            else not resolved.places or not self.places.isdisjoint(resolved.places)
        )
        return Verdict.POSSIBLE if is_possible else Verdict.OTHER

    def _is_possible(self, resolved: Resolution, code: Code, offset: int) -> bool:
        end = code.receiver_end(offset) if offset not in code.imports_by_offset else None
        if code.language.family not in self.families:
            return self._is_possible_from_afar(resolved, code, offset, end)
        if resolved.variable and not resolved.receivers and self._is_bound_by_name(resolved, code, offset):
            return True
        if not self._fits(code, offset, end):
            return False
        if resolved.foreign == "object":
            return bool(self._members)
        if resolved.foreign == "inherited" and self._is_added_to_others:
            return True
        if resolved.is_certain:
            return self._may_serve_a_library if resolved.foreign == "value" else self._may_dispatch(resolved)
        if end is not None:
            if self._members:
                return True
            return self._may_be_exported_to(code, offset) and not self._is_of_a_value(code, end)
        if code.language.implicit_self or (code.file.path in self._homes and not self._are_fields):
            return True
        return bool(self.free) or not self.places.isdisjoint(resolved.places)

    def _is_possible_from_afar(self, resolved: Resolution, code: Code, offset: int, end: int | None) -> bool:
        """In another language: a template's tag names members and calls functions, and a schema's field is a member."""
        if not self.is_known_to_all:
            is_member = end is not None and bool(self._members)
            return code.is_in_template_tag(offset) and (is_member or (bool(self.free) and self._is_call(code, offset)))
        if not self._are_fields:
            return True
        return end is not None and not (resolved.is_certain and (resolved.places or resolved.foreign == "name"))

    def _fits(self, code: Code, offset: int, end: int | None) -> bool:
        """Where fields and methods are kept apart, a call is no use of a field, unless it is an accessor's."""
        if not code.language.separate_fields or not code.source.startswith(self._name.encode(), offset):
            return True
        return not (self._are_fields and self._is_call(code, offset))

    def _is_call(self, code: Code, offset: int) -> bool:
        return code.is_call(offset, self._name)

    def _is_bound_by_name(self, resolved: Resolution, code: Code, offset: int) -> bool:
        """A variable that unpacks the member of its name, or a test's parameter that asks for a fixture."""
        if resolved.variable is None or resolved.variable[0].path != code.file.path:
            return False
        declared, labels = resolved.variable[1].offset, self._resolver.labels
        if offset == declared and self._has_fixture and code.file.scope == "tests":
            return True
        if (offset != declared and not self._is_call(code, offset)) or not labels.is_shorthand(
            code, declared, self._name
        ):
            return False
        if self._members and self.label_verdict(labels.resolve(code, declared, self._name)):
            return True
        return self._may_be_exported_to(code, offset)

    def _may_be_exported_to(self, code: Code, offset: int) -> bool:
        """Whether an unknown object's member may be a free target: its module is named here, or it is called."""
        if code.language.visibility != "file":
            return bool(self.free)
        if code.is_call(offset, self._name) and any(each.symbol.kind not in VALUE_KINDS for each in self.free):
            return True
        if not self.free:
            return False
        return code.file.path in self._homes or any(name in code.source for name in self._module_names)

    def _is_of_a_value(self, code: Code, end: int) -> bool:
        """Whether a receiver cannot be a module."""
        if not code.language.static_modules or code.source.startswith(b":", end):
            return False
        start, word = code.word_before(end)
        is_plain = bool(word) and code.receiver_end(start) is None and not code.source.startswith(b"->", end)
        return not is_plain or word in code.language.self_names or bool(code.variables(word))

    def _may_dispatch(self, resolved: Resolution) -> bool:
        """A call through a supertype may run a target, and a call of an implementation is one of its interface."""
        if not resolved.receivers or not self._members:
            return False
        if (key := (resolved.receivers, resolved.places)) not in self._dispatches:
            if languages()[resolved.receivers[0].file.language].embedding:
                self._dispatches[key] = any(map(self._shares_an_interface, resolved.places))
            else:
                self._dispatches[key] = any(map(self._is_related, resolved.receivers))
        return self._dispatches[key]

    def _shares_an_interface(self, method: Place) -> bool:
        subtypes = self._resolver.subtypes
        if method.symbol.kind != "method" or self._are_fields:
            return False
        if any(map(self._types.is_abstract, self._types.owner(method).places)):
            if any(map(self._types.is_abstract, self._owners)):
                return any(subtypes.have_one_signature(method, each) for each in self._members)
            return not self.places.isdisjoint(subtypes.overrides(method))
        return method in self._overrides

    def _is_related(self, receiver: Place) -> bool:
        is_structural = languages()[receiver.file.language].structural_types and not self._are_fields
        if receiver in self._lineage or not self._owners or (is_structural and self._types.is_abstract(receiver)):
            return True
        if interfaces := {owner for owner in self._owners if self._are_fields or self._types.is_abstract(owner)}:
            return is_structural or not interfaces.isdisjoint(self._types.ancestors(receiver).types)
        return False

    def _by_qualifier(self, resolved: Resolution, code: Code, offset: int) -> Verdict:
        if resolved.is_certain and resolved.places:
            return Verdict.OTHER
        bindings = self._resolver.scopes.bindings(code.file)
        end = code.receiver_end(offset)
        written = self._name if end is None else code.word_before(end)[1]
        if not self._qualifier:
            is_a_library_name = resolved.foreign == "name" and (end is None or written in bindings)
            return Verdict.CERTAIN if is_a_library_name else Verdict.POSSIBLE
        if resolved.variable and resolved.is_certain:
            return Verdict.OTHER
        entries = [each for each in bindings.get(written, ()) if each.name or end is not None]
        if self._qualifier in ("" if end is None else written, *(last_name(each.module) for each in entries)):
            return Verdict.CERTAIN
        return Verdict.OTHER if resolved.foreign == "name" and written in bindings else Verdict.POSSIBLE

    @cached_property
    def _module_names(self) -> set[bytes]:
        modules = self._resolver.scopes.modules
        return {name.encode(errors="replace") for each in self.free for name in modules(each.file).names_of(each.file)}

    @cached_property
    def _has_fixture(self) -> bool:
        return any(each.symbol.role == "decorated" and each.file.scope == "tests" for each in self.places)

    @cached_property
    def _owners(self) -> set[Place]:
        return {owner for each in self._members for owner in self._types.owner(each).places}

    @cached_property
    def _lineage(self) -> set[Place]:
        """The types through which a target may be reached: a subtype may bring an owner together with other bases."""
        owners = list(self._owners)
        heirs = [] if self._are_fields else self._resolver.subtypes.descendants(owners)
        siblings = {ancestor for heir in heirs for ancestor in self._types.ancestors(heir).types}.difference(heirs)
        return siblings.union(*(self._types.ancestors(owner).types for owner in owners))

    @cached_property
    def _overrides(self) -> set[Place]:
        return {each for method in self._members for each in self._resolver.subtypes.overrides(method)}

    @cached_property
    def has_labels(self) -> bool:
        """Whether a key or a keyword argument may name a target: a field, or a callback that an interface declares."""
        return any(
            each.symbol.kind in VALUE_KINDS
            or (
                languages()[each.file.language].object_literals
                and any(map(self._types.is_abstract, self._types.owner(each).places))
            )
            for each in self._members
        )

    @cached_property
    def _is_added_to_others(self) -> bool:
        """Whether a target may be mixed into a type, or extend it, unseen."""
        parents = (self._resolver.table.parent(each) for each in self.places if each.symbol.kind != "field")
        is_mixed_in = any(parent and parent.kind in ("module", "trait") for parent in parents)
        return is_mixed_in or self._may_be_an_extension or any(not each.symbol.line for each in self._owners)

    @cached_property
    def _may_be_an_extension(self) -> bool:
        rows = [languages()[each.file.language] for each in self.places]
        has_extensions = any(row.implicit_self and not row.static_modules for row in rows)
        return has_extensions and any(map(self._may_extend, self.places))

    @cached_property
    def _may_serve_a_library(self) -> bool:
        """Whether a value of a library's type may have a target: as an override, or as an extension of that type."""
        if any(each.symbol.role == "override" for each in self._members) or self._may_be_an_extension:
            return True
        return not self._are_fields and any(
            not each.symbol.line or self._types.is_abstract(each) or self._types.ancestors(each).is_open
            for each in self._owners
        )

    def _may_extend(self, place: Place) -> bool:
        """A free function, or one whose first parameter is marked as the receiver."""
        code = self._resolver.table.code(place.file)
        signature = code.source[code.line_start(place.symbol.line) : code.line_start(place.symbol.signature_end + 1)]
        is_marked = any(f"({name} ".encode() in signature for name in code.language.self_names)
        return is_marked or (place.symbol.kind == "function" and place in self.free)


def is_known_to_all(language: str) -> bool:
    """A table, a message type or a style is named from the code of any language."""
    row = languages()[language]
    return row.declarative or row.category != "code"
