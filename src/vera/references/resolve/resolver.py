"""Which definition a word refers to: by scope for a bare name, and by its receiver's type for a member."""

import re
from bisect import bisect_right
from itertools import islice, takewhile

from vera.deadline import Deadline
from vera.records import CALLABLE_KINDS, VALUE_KINDS, Local
from vera.references.resolve.code import Code
from vera.references.resolve.conventions import origins
from vera.references.resolve.hierarchy import Hierarchy
from vera.references.resolve.labels import Labels
from vera.references.resolve.resolution import INHERITED, UNKNOWN, Resolution, element_of
from vera.references.resolve.scopes import Scopes
from vera.references.resolve.stated_types import has_no_bound
from vera.references.resolve.subtypes import Subtypes
from vera.references.resolve.symbol_table import MAX_OPEN_FILES, SymbolTable
from vera.references.resolve.values import MAX_RECEIVER_BYTES, Values
from vera.references.resolve.variables import Variables
from vera.store.protocols import Snapshot

_QUALIFIERS = re.compile(rb"[\w\\]*\\\Z")
_SYMBOL = re.compile(rb"[\s(\[&]:\Z")
_AS_TRAIT = re.compile(rb"(?<![\w:])<([\w:]+)(?:<[^<>]*>)?(?: as ([\w:]+)(?:<[^<>]*>)?)?>\Z")


class Resolver:
    def __init__(self, snapshot: Snapshot, deadline: Deadline) -> None:
        self.table = SymbolTable(snapshot, deadline)
        self.scopes = Scopes(self.table)
        self.types = Hierarchy(self.table, self.scopes)
        self.subtypes = Subtypes(self.table, self.types)
        self.values = Values(self)
        self.labels = Labels(self)
        self._known_variables: dict[tuple[Code, str], Variables] = {}

    def resolve(self, code: Code, offset: int, name: str) -> Resolution:
        """Of the word at an offset."""
        self.table.deadline.check()
        if (entry := code.imports_by_offset.get(offset)) and entry.name and entry.module:
            return self.scopes.imported(code.file, entry)
        if code.language.namespace_separator and code.source.endswith(b"\\", 0, offset):
            path = _QUALIFIERS.search(code.source, max(0, offset - MAX_RECEIVER_BYTES), offset)
            return self.scopes.in_namespace(code.file, path[0].decode() + name) if path else UNKNOWN
        end = code.receiver_end(offset)
        if end is None and code.language.implicit_self and _SYMBOL.search(code.source, max(0, offset - 2), offset):
            return self._symbol(code, offset, name)
        if end is None and self._is_a_key(code, offset, name):
            labelled = self.labels.resolve(code, offset, name)
            if labelled.is_certain and labelled.places:
                return labelled
        resolved = self._bare(code, offset, name) if end is None else self._of_receiver(code, end, name)
        return self._fitting(resolved, code, offset, name)

    def member(self, receiver: Resolution, name: str, code: Code) -> Resolution:
        """Also one that the name is an accessor of."""
        resolved = self.types.member(receiver, name, code.file)
        for origin, rule in origins(name, code.file.language) if receiver.places else ():
            if rule.kinds == "method" or not resolved.places:
                found = self.types.member(receiver, origin, code.file)
                if places := tuple(each for each in found.places if rule.serves(each.symbol)):
                    resolved = Resolution(resolved.places + places, found.is_certain)
        return resolved

    def _is_a_key(self, code: Code, offset: int, name: str) -> bool:
        """As in `new Cart { Total = 1 }` or `const { total: sum } = cart`."""
        may_be = code.language.implicit_self or code.source.startswith(b":", offset + len(name))
        return may_be and self.labels.is_shorthand(code, offset, name)

    def _of_receiver(self, code: Code, end: int, name: str) -> Resolution:
        if code.source.endswith(b">", 0, end) and (
            cast := _AS_TRAIT.search(code.source, max(0, end - MAX_RECEIVER_BYTES), end)
        ):
            types = (self.values.stated(code, end, each.decode()) for each in cast.groups() if each)
            found = [self.member(each, name, code) for each in types]
            return Resolution(
                tuple(place for each in found for place in each.places), any(each.is_certain for each in found)
            )
        receiver = self.values.before(code, end)
        resolved = self.member(receiver, name, code)
        if not resolved.is_certain and receiver.module and (default := self.scopes.default_of(receiver.module)):
            return self.types.member(self.values.of(default), name, code.file)
        if not resolved.is_certain:
            return self._by_path(code, end, name) or self._inherited(receiver) or resolved
        # `Trait::method(&value)` is a call through the trait too.
        is_dispatched = receiver.is_instance or any(each.symbol.kind == "trait" for each in receiver.places)
        return resolved._replace(receivers=receiver.places) if is_dispatched else resolved

    def _symbol(self, code: Code, offset: int, name: str) -> Resolution:
        """In `users.map(&:name)` it names a member of the receiver, and in `delegate :name` one of something else."""
        opening = code.brackets.opening(offset)
        start, method = code.word_before(opening or 0)
        if method and (end := code.receiver_end(start)) is not None:
            receiver = element_of(self.values.before(code, end))
            return self.member(receiver, name, code)._replace(receivers=receiver.places)
        resolved = self._bare(code, offset, name)
        is_declared_here = any(each.offset == offset - 1 for each in code.fields(name))
        return UNKNOWN if is_declared_here or resolved.variable or resolved.foreign == "inherited" else resolved

    def _inherited(self, receiver: Resolution) -> Resolution | None:
        is_library = (
            receiver.is_certain
            and receiver.places
            and all(map(self.types.has_the_rest_from_a_library, receiver.places))
        )
        return INHERITED._replace(receivers=receiver.places) if is_library else None

    def _fitting(self, resolved: Resolution, code: Code, offset: int, name: str) -> Resolution:
        """A field and a method may share a name."""
        if not code.language.separate_fields or not any(each.symbol.kind == "field" for each in resolved.places):
            return resolved
        is_call = code.is_call(offset, name)
        fitting = tuple(each for each in resolved.places if (each.symbol.kind in CALLABLE_KINDS) == is_call)
        return resolved._replace(places=fitting) if fitting else resolved

    def is_the_same_throughout(self, code: Code, name: str) -> bool:
        """Whether a bare name resolves alike in all of a file."""
        if code.variables(name) or any(self.table.owned_in_file(name, code.file)) or code.language.namespace_separator:
            return False
        if not code.language.implicit_self:
            return True
        return len(self.table.free(name, code.file)) == len(self.table.named(name, code.file)) and name[0].isupper()

    def _bare(self, code: Code, offset: int, name: str) -> Resolution:
        if code.is_type_named_as_its_variable(offset, name):
            return self.types.type_named(code, offset, name)
        implicit_self = code.language.implicit_self
        variables = self.variables(code, name)
        variable = variables.hiding(offset)
        if variable and not (implicit_self and code.is_call(offset, name)) and not self._is_symbol(code, variable):
            # Without the variable's block, a call may still be of a function with its name.
            is_certain = variable.offset <= offset and (bool(variable.end) or not code.is_call(offset, name))
            return Resolution(is_certain=is_certain, variable=(code.file, variable))
        sees_members = implicit_self or code.language.template_tags or code.language.component_folders
        own_type = self.types.enclosing_type(code, offset) if sees_members else UNKNOWN
        if nested := self.scopes.nested(code, offset, name):
            return Resolution(tuple(nested), is_certain=True, receivers=own_type.places)
        if own_type.places and (inherited := self.member(own_type, name, code)).is_certain:
            return inherited._replace(receivers=own_type.places)
        resolved = self.scopes.at_top(code.file, name)
        if name in self.scopes.bindings(code.file):
            return resolved
        if self._is_left_to_own_type(code, offset, name, resolved) and (inherited_call := self._inherited(own_type)):
            return inherited_call
        if resolved.is_certain and resolved.places:
            return resolved
        for origin, rule in () if implicit_self or resolved.places else origins(name, code.file.language):
            if rule.used_in and any(rule.serves(each.symbol) for each in self.scopes.at_top(code.file, origin).places):
                return self.scopes.at_top(code.file, origin)
        if variable := variables.outside_blocks(offset):
            is_declaration = variable.offset == offset
            return Resolution(() if is_declaration else resolved.places, is_declaration, variable=(code.file, variable))
        return resolved

    def _is_left_to_own_type(self, code: Code, offset: int, name: str, at_top: Resolution) -> bool:
        """Whether nothing else offers a bare name: no free function, outer type or block with its own receiver."""
        function = code.function_at(offset) if code.language.implicit_self and not at_top.foreign else None
        if not function or not (name[0].islower() or code.is_call(offset, name)) or code.variables(name):
            return False
        if any(each.symbol.kind != "method" for each in at_top.places) or (
            "*" in self.scopes.bindings(code.file) and at_top.is_certain
        ):
            return False
        start = code.line_start(function.line)
        blocks = [each for each in code.brackets.around(offset) if code.source[each] == ord("{")]
        return sum(each >= start for each in blocks) <= 1 and not self._is_in_inner_type(code, offset)

    def _is_in_inner_type(self, code: Code, offset: int) -> bool:
        outer = map(self.table.parent, self.types.enclosing_type(code, offset).places)
        return any(each and each.kind != "module" for each in outer)

    def variables(self, code: Code, name: str) -> Variables:
        if (variables := self._known_variables.get((code, name))) is None:
            if len(self._known_variables) >= MAX_OPEN_FILES:
                self._known_variables.clear()
            variables = self._known_variables[code, name] = Variables(code, name)
        return variables

    def _is_symbol(self, code: Code, variable: Local) -> bool:
        """Whether a variable is one that the outline lists too, or is assigned a function that it lists."""
        if not (places := self.table.in_file(variable.name, code.file)):
            return False
        line, function = code.line(variable.offset), code.function_at(variable.offset)
        if any(each.kind in VALUE_KINDS - {"field"} for each in self.table.on_line(variable.name, code.file, line)):
            return True
        last = code.line(variable.end) if variable.end else function.end if function else 0
        first = bisect_right(places, line, key=lambda place: place.symbol.line)
        later = takewhile(lambda place: place.symbol.line <= last, islice(places, first, None))
        return any(each.symbol.kind == "function" for each in later)

    def _by_path(self, code: Code, end: int, name: str) -> Resolution | None:
        """A receiver may be the whole path of a module, which needs no import."""
        start, first = code.word_before(end)
        while first and (before := code.receiver_end(start)) is not None and end - start < MAX_RECEIVER_BYTES:
            start, first = code.word_before(before)
        is_scoped = code.source.startswith(b":", end)
        if not first or code.variables(first) or first in self.scopes.bindings(code.file) or has_no_bound(first):
            return None
        path = code.source[start:end].decode(errors="replace")
        is_a_package = bool(self.scopes.modules(code.file).declared.files(tuple(path.split("."))))
        is_a_type = code.language.visibility != "file" and code.word_before(end)[1][:1].isupper()
        if not (is_scoped or is_a_package or is_a_type):
            return None
        resolved = self.scopes.by_path(code.file, path, name)
        return resolved if resolved.is_certain and (resolved.places or (is_scoped and first.islower())) else None
