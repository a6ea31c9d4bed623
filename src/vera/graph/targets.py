"""Whether what a name means is, may be or cannot be one of the definitions that were asked about."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from vera.graph.code import Code
from vera.graph.dispatch import Dispatch
from vera.graph.evaluator.conventions import mapper
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.labels import is_shorthand
from vera.graph.evaluator.resolution import Place, Resolution
from vera.graph.evaluator.variables import variable_at
from vera.lookup.names import last_name
from vera.records import VALUE_KINDS
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages


class Verdict(IntEnum):
    OTHER = 0
    POSSIBLE = 1
    CERTAIN = 2


class Targets:
    """Without places, the name is a library's or another repository's, and is judged by its qualifier."""

    def __init__(self, evaluator: Evaluator, word: str, places: Sequence[Place], qualifier: str) -> None:
        self.places = frozenset(places)
        self.families = {languages()[each.file.language].family for each in places}
        self._evaluator, self._table = evaluator, evaluator.table
        self._dispatch = Dispatch(evaluator, places)
        self._members = self._dispatch.members
        self.free = [each for each in places if not self._table.is_member(each) and not self._table.is_nested(each)]
        if places:
            self._table.named(word, places[0].file)  # so that no other file's outline is read to look for the name
        self.is_known_to_all = all(is_known_to_all(each.file.language) for each in places)
        self._are_fields = self._dispatch.are_fields
        self.homes = {each.file.path for each in places}
        self._near: dict[str, bool] = {}
        self._word = word
        self._qualifier = qualifier

    def verdict(self, resolved: Resolution, code: Code, name: Expression) -> Verdict:
        if code.file.problem == "fallback":
            return Verdict.POSSIBLE
        if not self.places:
            return self._by_qualifier(resolved, name)
        if resolved.is_certain and not self.places.isdisjoint(resolved.places):
            may_be_another = resolved.is_ambiguous and not self.places.issuperset(resolved.places)
            return Verdict.POSSIBLE if may_be_another else Verdict.CERTAIN
        # Where names are global, a bare one means one of its definitions, and all of them may be targets.
        is_global = code.language.visibility == "global" and not resolved.variable and not name.is_member_name
        if is_global and resolved.places and self.places.issuperset(resolved.places):
            return Verdict.CERTAIN
        return Verdict.POSSIBLE if self._is_possible(resolved, code, name) else Verdict.OTHER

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
            modules = {last_name(each.module.rpartition("/")[2].partition(".")[0]) for each in code.names.imports}
            is_home = self.is_known_to_all or code.file.path in self.homes or not modules.isdisjoint(self._module_names)
            is_near = self._near[code.file.path] = is_home or any(
                True for word in self._neighbours for _ in code.uses(word)
            )
        return is_near

    def _is_possible(self, resolved: Resolution, code: Code, name: Expression) -> bool:
        is_member = name.is_member_name and name.start not in code.imports_by_offset
        if code.language.family not in self.families:
            return self._is_possible_from_afar(resolved, code, name)
        if resolved.variable and not resolved.receivers and self._is_unpacked(resolved.variable.declared, code, name):
            return True
        # Where fields and methods are kept apart, only an accessor's or a builder's call is a use of a field.
        is_a_plain_call = code.language.separate_fields and name.text == self._word and code.is_call(name.start)
        if self._are_fields and is_a_plain_call and "builder" not in name.whole.path.lower():
            return False
        if resolved.foreign == "object":
            return bool(self._members)
        if resolved.foreign == "inherited" and self._dispatch.is_added_to_others:
            return True
        if resolved.is_certain:
            dispatch = self._dispatch
            return dispatch.may_serve_a_library if resolved.foreign == "value" else dispatch.may_dispatch(resolved)
        if is_member:
            return bool(self._members) or (self._may_be_exported_to(code, name) and not _is_of_a_value(code, name))
        is_at_home = code.file.path in self.homes and (code.language.component or not self._are_fields)
        return (
            code.language.implicit_self or is_at_home or bool(self.free) or not self.places.isdisjoint(resolved.places)
        )

    def _is_possible_from_afar(self, resolved: Resolution, code: Code, name: Expression) -> bool:
        """In another language: a template's tag names members and calls functions, and a schema's field is a member."""
        is_call = code.is_call(name.start)
        if not self.is_known_to_all:
            return code.is_in_template_tag(name.start) and bool(
                (name.is_member_name and self._members) or (self.free and is_call)
            )
        if not self._are_fields:
            query = name.whole.parent if name.whole.role == "receiver" else None  # as in `db.ticket.create()`
            is_queried = query is not None and mapper(code.language.family).has(query.name)
            return name.text == self._word or is_call or bool(self._members) or code.language.ignore_case or is_queried
        return name.is_member_name and not (resolved.is_certain and (resolved.places or resolved.foreign == "name"))

    def _is_unpacked(self, declared: Expression, code: Code, name: Expression) -> bool:
        """Whether a variable takes the member of its name, and is declared or called here."""
        if not (name is declared or code.is_call(name.start)) or not is_shorthand(declared):
            return False
        is_a_member = self._members and self.label_verdict(
            self._evaluator.label(declared, self._word), code, name is declared
        )
        return bool(is_a_member) or self._may_be_exported_to(code, name)

    def _may_be_exported_to(self, code: Code, name: Expression) -> bool:
        """Whether an unknown object's member may be a free target: its module is named here, or it is called."""
        if code.language.visibility != "file" or not self.free:
            return bool(self.free)
        if code.is_call(name.start) and any(each.symbol.kind not in VALUE_KINDS for each in self.free):
            return True
        return code.file.path in self.homes or any(
            each.encode(errors="replace") in code.source for each in self._module_names
        )

    def _by_qualifier(self, resolved: Resolution, name: Expression) -> Verdict:
        if resolved.is_certain and resolved.places:
            return Verdict.OTHER
        bindings, is_member = self._evaluator.scopes.bindings(name.file), name.is_member_name
        written = (
            (name.receiver.name if name.receiver and name.receiver.kind != "call" else "") if is_member else self._word
        )
        if not self._qualifier:
            is_imported = resolved.foreign == "name" and (not is_member or written in bindings)
            return Verdict.CERTAIN if is_imported else Verdict.POSSIBLE
        if resolved.variable and resolved.is_certain:
            return Verdict.OTHER
        entries = [each for each in bindings.get(written, ()) if each.name or is_member]
        if self._qualifier in (written * is_member, *(last_name(each.module) for each in entries)):
            return Verdict.CERTAIN
        return Verdict.OTHER if resolved.foreign == "name" and written in bindings else Verdict.POSSIBLE

    @cached_property
    def _module_names(self) -> set[str]:
        return {
            name for file in {each.file for each in self.places} for name in self._table.modules(file).names_of(file)
        }

    @cached_property
    def _neighbours(self) -> set[str]:
        files = {each.file for each in self._members}
        return {each.name for file in files for each in self._table.outline(file) if not each.owner}

    @cached_property
    def has_labels(self) -> bool:
        """Whether a key or a keyword argument may name a target: a field, or a callback that an interface declares."""
        types = self._evaluator.types
        declared = (each for each in self._members if languages()[each.file.language].object_literals)
        return (
            self._are_fields
            or (self._word.endswith("=") and self._word[:-1].isidentifier())
            or any(each.symbol.kind in VALUE_KINDS for each in self._members)
            or any(types.is_abstract(owner) for each in declared for owner in types.owner(each).places)
            or any(map(self._is_a_prop, self.free))
        )

    def _is_a_prop(self, place: Place) -> bool:
        """Svelte's `export let`."""
        is_a_variable = languages()[place.file.language].component and place.symbol.kind == "variable"
        return is_a_variable and self._table.code(place.file).declared(place.symbol).enclosing("export") is not None


def _is_of_a_value(code: Code, name: Expression) -> bool:
    """Whether a member's receiver cannot be a module."""
    if not code.language.static_modules or name.is_scoped:
        return False
    receiver = name.receiver
    is_plain = receiver and receiver.kind == "name" and not code.source.startswith(b"->", receiver.end)
    if not receiver or not is_plain:
        return True
    return receiver.text in code.language.self_names or bool(variable_at(code, receiver, receiver.text))


def is_known_to_all(language: str) -> bool:
    """A table, a message type or a style is named from the code of any language."""
    row = languages()[language]
    return row.declarative or row.category != "code"
