"""Whether what a word means is, may be or cannot be one of the definitions that were asked about."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from vera.lookup.names import last_name
from vera.records import VALUE_KINDS
from vera.references.dispatch import Dispatch
from vera.references.resolve.code import Code
from vera.references.resolve.conventions import mapper
from vera.references.resolve.resolution import Place, Resolution
from vera.references.resolve.resolver import Resolver
from vera.syntax.languages import languages

MAX_STATEMENT_BYTES = 2000
_NEXT_MEMBER = re.compile(rb"\w+\s*\.(\w+)")
_IN_BUILDER = re.compile(rb"[bB]uilder\b[^;]*\Z")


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
        self._dispatch = Dispatch(resolver, places)
        self._members = self._dispatch.members
        self.free = [each for each in places if not table.is_member(each) and not table.is_nested(each)]
        if places:
            table.named(name, places[0].file)  # so that no other file's outline is read to look for the name
        self.is_known_to_all = all(is_known_to_all(each.file.language) for each in places)
        self._are_fields = self._dispatch.are_fields
        self.homes = {each.file.path for each in places}
        self._near: dict[str, bool] = {}
        self._name = name
        self._qualifier = qualifier
        self._resolver = resolver
        self._types = resolver.types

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

    def label_verdict(self, resolved: Resolution, code: Code, is_read: bool = False) -> Verdict:
        """Of a word that can only name a member. Any object may have its key, so one of unknown type must be near."""
        if not resolved.places and code.language.object_literals and not (is_read or self._is_near(code)):
            return Verdict.OTHER
        if resolved.is_certain and not self.places.isdisjoint(resolved.places):
            return Verdict.CERTAIN
        if resolved.is_certain:
            is_possible = self._dispatch.may_dispatch(resolved)
        else:
            is_possible = not resolved.places or not self.places.isdisjoint(resolved.places)
        return Verdict.POSSIBLE if is_possible else Verdict.OTHER

    def _is_near(self, code: Code) -> bool:
        """Whether a file holds a target, or names its module or what else that defines. No file names a schema."""
        if (is_near := self._near.get(code.file.path)) is None:
            is_home = self.is_known_to_all or code.file.path in self.homes
            is_near = self._near[code.file.path] = is_home or bool(self._neighbours_word.search(code.source))
        return is_near

    def _is_possible(self, resolved: Resolution, code: Code, offset: int) -> bool:
        end = code.receiver_end(offset) if offset not in code.imports_by_offset else None
        if code.language.family not in self.families:
            return self._is_possible_from_afar(resolved, code, offset, end)
        if resolved.variable and not resolved.receivers and self._is_bound_by_name(resolved, code, offset):
            return True
        if not self._fits(code, offset):
            return False
        if resolved.foreign == "object":
            return bool(self._members)
        if resolved.foreign == "inherited" and self._dispatch.is_added_to_others:
            return True
        if resolved.is_certain:
            return (
                self._dispatch.may_serve_a_library
                if resolved.foreign == "value"
                else self._dispatch.may_dispatch(resolved)
            )
        if end is not None:
            if self._members:
                return True
            return self._may_be_exported_to(code, offset) and not self._is_of_a_value(code, end)
        is_at_home = code.file.path in self.homes and (code.language.component or not self._are_fields)
        if code.language.implicit_self or is_at_home:
            return True
        return bool(self.free) or not self.places.isdisjoint(resolved.places)

    def _is_possible_from_afar(self, resolved: Resolution, code: Code, offset: int, end: int | None) -> bool:
        """In another language: a template's tag names members and calls functions, and a schema's field is a member."""
        if not self.is_known_to_all:
            is_member = end is not None and bool(self._members)
            return code.is_in_template_tag(offset) and (is_member or (bool(self.free) and self._is_call(code, offset)))
        if not self._are_fields:
            if code.source.startswith(self._name.encode(), offset) or self._is_call(code, offset) or self._members:
                return True
            query = _NEXT_MEMBER.match(code.source, offset)  # a model's member in a client, as in `db.ticket.create()`
            return code.language.ignore_case or bool(query and mapper(code.language.family).has(query[1].decode()))
        return end is not None and not (resolved.is_certain and (resolved.places or resolved.foreign == "name"))

    def _fits(self, code: Code, offset: int) -> bool:
        """Where fields and methods are kept apart, only an accessor's or a builder's call is a use of a field."""
        if not code.language.separate_fields or not code.source.startswith(self._name.encode(), offset):
            return True
        if not self._are_fields or not self._is_call(code, offset):
            return True
        return bool(_IN_BUILDER.search(code.source, max(0, offset - MAX_STATEMENT_BYTES), offset))

    def _is_call(self, code: Code, offset: int) -> bool:
        return code.is_call(offset, self._name)

    def _is_bound_by_name(self, resolved: Resolution, code: Code, offset: int) -> bool:
        """A variable that unpacks the member of its name, or a test's parameter that asks for a fixture."""
        if resolved.variable is None or resolved.variable[0].path != code.file.path:
            return False
        declared, labels = resolved.variable[1].offset, self._resolver.labels
        if offset == declared and self._has_fixture and code.file.scope == "tests":
            return True
        is_relevant = offset == declared or self._is_call(code, offset)
        if not is_relevant or not labels.is_shorthand(code, declared, self._name):
            return False
        if self._members and self.label_verdict(labels.resolve(code, declared, self._name), code, offset == declared):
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
        return code.file.path in self.homes or any(name in code.source for name in self._module_names)

    def _is_of_a_value(self, code: Code, end: int) -> bool:
        """Whether a receiver cannot be a module."""
        if not code.language.static_modules or code.source.startswith(b":", end):
            return False
        start, word = code.word_before(end)
        is_plain = bool(word) and code.receiver_end(start) is None and not code.source.startswith(b"->", end)
        return not is_plain or word in code.language.self_names or bool(code.variables(word))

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
    def _neighbours_word(self) -> re.Pattern[bytes]:
        modules = self._resolver.scopes.modules
        outlines = (self._resolver.table.snapshot.outline(file) for file in {each.file for each in self._members})
        types = {re.escape(each.name) for outline in outlines for each in outline.symbols if not each.owner}
        homes = {
            rf"{re.escape(name)}(?:\.\w+)?[\"']"
            for each in self._members
            for name in modules(each.file).names_of(each.file)
        }
        return re.compile(rf"\b(?:{'|'.join(types)})\b|[/\"'](?:{'|'.join(homes)})".encode(errors="replace"))

    @cached_property
    def _has_fixture(self) -> bool:
        return any(each.symbol.role == "decorated" and each.file.scope == "tests" for each in self.places)

    @cached_property
    def has_labels(self) -> bool:
        """Whether a key or a keyword argument may name a target: a field, or a callback that an interface declares."""
        declared = (each for each in self._members if languages()[each.file.language].object_literals)
        owners = (owner for each in declared for owner in self._types.owner(each).places)
        return (
            self._are_fields
            or (self._name.endswith("=") and self._name[:-1].isidentifier())
            or any(each.symbol.kind in VALUE_KINDS for each in self._members)
            or any(map(self._types.is_abstract, owners))
            or any(map(self._is_a_prop, self.free))
        )

    def _is_a_prop(self, place: Place) -> bool:
        """Svelte's `export let`."""
        is_a_variable = languages()[place.file.language].component and place.symbol.kind == "variable"
        return is_a_variable and b"export " in self._resolver.table.code(place.file).lines[place.symbol.line - 1]


def is_known_to_all(language: str) -> bool:
    """A table, a message type or a style is named from the code of any language."""
    row = languages()[language]
    return row.declarative or row.category != "code"
