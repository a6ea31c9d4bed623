"""Which definition a word refers to: by scope for a bare name, and by its receiver's type for a member.

There is no type checker here. A type is known where the source states it, constructs it, or calls a function that
declares it. Anything else is unknown, and an unknown type never rules a definition out.
"""

import re

from vera.deadline import Deadline
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, VALUE_KINDS, FileEntry, Local
from vera.references.resolve.code import Code
from vera.references.resolve.hierarchy import Hierarchy
from vera.references.resolve.resolution import (
    FOREIGN_NAME,
    FOREIGN_OBJECT,
    FOREIGN_VALUE,
    UNKNOWN,
    Place,
    Resolution,
    certainly,
)
from vera.references.resolve.scopes import Scopes
from vera.references.resolve.stated_types import as_variable, assigned_end, has_no_bound, returned_types, type_paths
from vera.references.resolve.symbol_table import MAX_OPEN_FILES, SymbolTable
from vera.references.resolve.variables import Variables
from vera.store.protocols import Snapshot

MAX_OVERLOADS = 4
MAX_RECEIVER_BYTES = 200
CONSTRUCTOR = "new"
_COMPOSITE_LITERAL = re.compile(rb"(?<=\w)\{[^{}]*\}\Z")
_SEVERAL_OPERANDS = re.compile(rb"[|?,+]| (?:or|if|and) ")


class Resolver:
    def __init__(self, snapshot: Snapshot, deadline: Deadline) -> None:
        self.table = SymbolTable(snapshot, deadline)
        self.scopes = Scopes(self.table)
        self.types = Hierarchy(self.table, self.scopes)
        self._known_variables: dict[tuple[Code, str], Variables] = {}

    def resolve(self, code: Code, offset: int, name: str) -> Resolution:
        """Of the word at an offset."""
        self.table.deadline.check()
        if (entry := code.imports_by_offset.get(offset)) and entry.name and entry.module:
            return self.scopes.imported(code.file, entry)
        if (end := code.receiver_end(offset)) is None:
            return self._bare(code, offset, name)
        receiver = self._value_before(code, end)
        resolved = self.types.member(receiver, name, code.file)
        if not resolved.is_certain and receiver.module and (default := self.scopes.default_of(receiver.module)):
            return self.types.member(self._value_of(default), name, code.file)
        if not resolved.is_certain:
            return self._by_path(code, end, name) or resolved
        return resolved._replace(receivers=receiver.places) if receiver.is_instance else resolved

    def is_the_same_throughout(self, code: Code, name: str) -> bool:
        """Whether a bare name resolves alike in all of a file."""
        if code.variables(name) or any(each.symbol.owner for each in self.table.in_file(name, code.file)):
            return False
        if not code.language.implicit_self:
            return True
        return len(self.table.free(name, code.file)) == len(self.table.named(name, code.file)) and name[0].isupper()

    def _bare(self, code: Code, offset: int, name: str) -> Resolution:
        if code.is_type_named_as_its_variable(offset, name):
            return self.types.type_named(code, offset, name)
        implicit_self = code.language.implicit_self
        variables = self._variables(code, name)
        variable = variables.hiding(offset)
        if variable and not (implicit_self and code.is_call(offset, name)) and not self._is_symbol(code, variable):
            # Without the variable's block, a call may still be of a function with its name.
            is_certain = variable.offset <= offset and (bool(variable.end) or not code.is_call(offset, name))
            return Resolution(is_certain=is_certain, variable=(code.file, variable))
        own_type = self.types.enclosing_type(code, offset) if implicit_self else UNKNOWN
        if nested := self.scopes.nested(code, offset, name):
            return Resolution(tuple(nested), is_certain=True, receivers=own_type.places)
        if own_type.places and (inherited := self.types.member(own_type, name, code.file)).is_certain:
            return inherited._replace(receivers=own_type.places)
        resolved = self.scopes.at_top(code.file, name)
        if (resolved.is_certain and resolved.places) or name in self.scopes.bindings(code.file):
            return resolved
        if variable := variables.outside_blocks(offset):
            is_declaration = variable.offset == offset
            return Resolution(() if is_declaration else resolved.places, is_declaration, variable=(code.file, variable))
        return resolved

    def _variables(self, code: Code, name: str) -> Variables:
        if (variables := self._known_variables.get((code, name))) is None:
            if len(self._known_variables) >= MAX_OPEN_FILES:
                self._known_variables.clear()
            variables = self._known_variables[code, name] = Variables(code, name)
        return variables

    def _is_symbol(self, code: Code, variable: Local) -> bool:
        """Whether a variable is one that the outline lists too, or is assigned a function that it lists."""
        for _, symbol in self.table.in_file(variable.name, code.file):
            line, function = code.line(variable.offset), code.function_at(variable.offset)
            if symbol.kind in VALUE_KINDS and symbol.line == line:
                return True
            last = code.line(variable.end) if variable.end else function.end if function else 0
            if symbol.kind == "function" and line < symbol.line <= last:
                return True
        return False

    def _by_path(self, code: Code, end: int, name: str) -> Resolution | None:
        """A receiver may be the whole path of a module, which needs no import."""
        start, first = code.word_before(end)
        while first and (before := code.receiver_end(start)) is not None and end - start < MAX_RECEIVER_BYTES:
            start, first = code.word_before(before)
        is_scoped = code.source.startswith(b":", end)
        if not first or code.variables(first) or first in self.scopes.bindings(code.file) or has_no_bound(first):
            return None
        if not is_scoped and (code.language.visibility == "file" or not code.word_before(end)[1][:1].isupper()):
            return None
        resolved = self.scopes.by_path(code.file, code.source[start:end].decode(errors="replace"), name)
        return resolved if resolved.is_certain and (resolved.places or (is_scoped and first.islower())) else None

    def _value_before(self, code: Code, end: int) -> Resolution:
        """The type or module of the expression that ends at an offset."""
        return self.table.memoized(self._read_value, code, end)

    def _read_value(self, code: Code, end: int) -> Resolution:
        last_byte = code.source[end - 1 : end]
        if last_byte in (b'"', b"'", b"`"):
            return FOREIGN_VALUE
        if last_byte == b"}":
            literal = _COMPOSITE_LITERAL.search(code.source, max(0, end - MAX_RECEIVER_BYTES), end)
            return self._value_before(code, literal.start()) if literal and not code.language.implicit_self else UNKNOWN
        is_called = last_byte == b")"
        if (name_end := code.opening_parenthesis(end) if is_called else end) is None:
            return UNKNOWN
        if is_called and (entry := code.import_at_argument(name_end)):
            return self.scopes.imported(code.file, entry)
        start, word = code.word_before(code.before_type_arguments(name_end))
        if not word:
            is_one_operand = is_called and not _SEVERAL_OPERANDS.search(code.source, name_end, end)
            return self._value_before(code, end - 1) if is_one_operand else UNKNOWN
        return self._value_of_word(code, start, word, is_called)

    def _value_of_word(self, code: Code, start: int, word: str, is_called: bool) -> Resolution:
        receiver_end = code.receiver_end(start)
        if receiver_end is None and word in code.language.self_names:
            return self.types.enclosing_type(code, start)._replace(is_instance=True)
        if receiver_end is None and word in code.language.super_names:
            own = self.types.enclosing_type(code, start).places
            if own and not self._variables(code, word).hiding(start):
                return self.types.inherited_by(own[0])
        resolved = self.resolve(code, start, word)
        if receiver_end is not None and word == CONSTRUCTOR and not resolved.places:
            return FOREIGN_VALUE if resolved.foreign else self._value_before(code, receiver_end)
        if resolved.foreign == "name":
            return self._foreign_value(code, start, word, is_called)
        if resolved.foreign or (is_called and resolved.variable):
            return UNKNOWN
        value = self._value_of(self.scopes.or_default(resolved) if is_called else resolved)
        # A method that is not called may be a property, which stands for its value. A function is just itself.
        is_itself = not is_called and any(each.symbol.kind == "function" for each in resolved.places)
        return UNKNOWN if is_itself and value.places != resolved.places and not code.language.implicit_self else value

    def _foreign_value(self, code: Code, start: int, word: str, is_called: bool) -> Resolution:
        """A library's function may return anything, and a name that nothing defines may be an unseen variable."""
        is_a_type = word[:1].isupper() and not has_no_bound(word)
        if is_called:
            return FOREIGN_VALUE if is_a_type and code.language.visibility == "file" else UNKNOWN
        entries = self.scopes.bindings(code.file).get(word, ())
        if code.receiver_end(start) is not None or (is_a_type and entries):
            return FOREIGN_NAME
        if entries:
            return FOREIGN_OBJECT if entries[0].name and not code.language.static_modules else FOREIGN_NAME
        return FOREIGN_NAME if is_a_type and code.language.visibility == "file" else UNKNOWN

    def _value_of(self, resolved: Resolution) -> Resolution:
        if resolved.variable:
            return self.table.memoized(self._type_of_variable, *resolved.variable)
        if not resolved.places or resolved.module:
            return resolved
        values = [self.table.memoized(self._type_of_definition, place) for place in resolved.places[:MAX_OVERLOADS]]
        if resolved.is_certain and all(each == values[0] for each in values):
            return values[0]
        places = tuple(dict.fromkeys(place for each in values for place in each.places))
        names = {each.symbol.name for each in places}
        is_one_type = len(names) == 1 and all(each.is_certain and each.places for each in values)
        return Resolution(places, resolved.is_certain and is_one_type, is_instance=True)

    def _type_of_definition(self, place: Place) -> Resolution:
        symbol = place.symbol
        if symbol.kind not in CALLABLE_KINDS | VALUE_KINDS or self._owns_methods(place):
            return certainly([place])
        code = self.table.code(place.file)
        if symbol.kind in VALUE_KINDS:
            return self._type_of_variable(place.file, as_variable(code, symbol))
        if symbol.name == last_name(symbol.owner):  # a constructor
            return self.types.owner(place)
        texts, is_stated = returned_types(code, symbol)
        returned = (self._stated_type(code, code.line_start(symbol.line), text) for text in texts)
        return next((each for each in returned if is_stated or each.places), UNKNOWN)

    def _owns_methods(self, place: Place) -> bool:
        """As an object literal or a constructor function does."""
        is_value, name = place.symbol.kind in VALUE_KINDS, place.symbol.qualified_name
        return any(
            each.owner == name and each.kind == "method" and (is_value or each.line > place.symbol.end)
            for each in self.table.code(place.file).symbols
        )

    def _type_of_variable(self, file: FileEntry, variable: Local) -> Resolution:
        code = self.table.code(file)
        if variable.type:
            return self._stated_type(code, variable.offset, variable.type)
        end = assigned_end(code, variable)
        value = self._value_before(code, end) if end else UNKNOWN
        return UNKNOWN if value.foreign in ("name", "object") else value

    def _stated_type(self, code: Code, offset: int, text: str) -> Resolution:
        """The types that an annotation names. Those that only a wrapper such as `List<T>` holds are not sure."""
        outer, inner = type_paths(text)
        values = [self._named_type(code, offset, path) for path in outer]
        if len(values) == 1 and values[0].places:
            return values[0]._replace(is_instance=True)
        held = [self._named_type(code, offset, path) for path in inner]
        places = tuple(place for each in values + held for place in each.places)
        if not places:
            return FOREIGN_VALUE if values and all(each.foreign for each in values + held) else UNKNOWN
        is_certain = not any(each.places for each in held) and all(each.is_certain for each in values)
        return Resolution(places, is_certain, is_instance=True)

    def _named_type(self, code: Code, offset: int, path: str) -> Resolution:
        if path.lower() in ("self", *code.language.self_names):
            return self.types.enclosing_type(code, offset)
        resolved = self.types.type_named(code, offset, path)
        is_a_type = bool(resolved.places) and all(each.symbol.kind in NAMESPACE_KINDS for each in resolved.places)
        # A type parameter is never qualified, so `testing.T` is a type.
        name = last_name(path) if len(last_name(path)) > 1 else path
        if not is_a_type and (has_no_bound(name) or self._variables(code, path).hiding(offset)):
            return UNKNOWN
        if resolved.foreign:
            return FOREIGN_VALUE
        # A variable that stands for a type may stand for any.
        value = self._value_of(resolved)
        return UNKNOWN if value.foreign else value
