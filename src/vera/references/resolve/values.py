"""The type of an expression.

There is no type checker here. A type is known where the source states it, constructs it, calls a function that
declares it, or takes it from a collection or a query. Anything else is unknown, and that never rules a definition out.
"""

import re
from typing import TYPE_CHECKING

from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, TYPE_KINDS, VALUE_KINDS, FileEntry, Local
from vera.references.resolve.code import Code
from vera.references.resolve.conventions import collections, factories, mapper
from vera.references.resolve.resolution import (
    FOREIGN_NAME,
    FOREIGN_OBJECT,
    FOREIGN_VALUE,
    INHERITED,
    UNKNOWN,
    Place,
    Resolution,
    certainly,
    collection_of,
    element_of,
    values_of,
)
from vera.references.resolve.stated_types import (
    as_variable,
    assigned_end,
    bound_of,
    chain_end,
    has_no_bound,
    is_a_collection,
    is_a_map,
    iterated_end,
    returned_end,
    returned_types,
    switched_type,
    type_paths,
    visited_end,
)
from vera.syntax.languages import languages
from vera.syntax.spelling import spelled

if TYPE_CHECKING:
    from vera.references.resolve.resolver import Resolver

MAX_OVERLOADS = 4
MAX_RECEIVER_BYTES = 200
CONSTRUCTOR = "new"
PROPS = "props"
_COMPOSITE_LITERAL = re.compile(rb"(?<=\w)\{[^{}]*\}\Z")
_SEVERAL_OPERANDS = re.compile(rb"[|?,+]| (?:or|if|and) ")
_SLICE = re.compile(rb"[^\"']*(?::|\.\.)")
_CLASS_ARGUMENT = re.compile(rb"\(\s*(\\?[\w.\\]*?\b[A-Z]\w*)(?:(?:::|\.)class)?\s*[,)]|<([\w.]+)>\(")


class Values:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._table, self._scopes, self._types = resolver.table, resolver.scopes, resolver.types

    def before(self, code: Code, end: int) -> Resolution:
        """The type or module of the expression that ends at an offset."""
        return self._table.memoized(self._read_value, code, end)

    def of(self, resolved: Resolution) -> Resolution:
        """The type that a variable or a field has, or that a function returns."""
        if resolved.variable:
            return self._table.memoized(self._type_of_variable, *resolved.variable)
        if not resolved.places or resolved.module:
            return resolved
        values = [self._table.memoized(self._type_of_definition, place) for place in resolved.places[:MAX_OVERLOADS]]
        if resolved.is_certain and all(each == values[0] for each in values):
            return values[0]
        places = tuple(dict.fromkeys(place for each in values for place in each.places))
        names = {each.symbol.name for each in places}
        is_one_type = len(names) == 1 and all(each.is_certain and each.places for each in values)
        return Resolution(places, resolved.is_certain and is_one_type, is_instance=True)

    def stated(self, code: Code, offset: int, text: str, owner: Place | None = None) -> Resolution:
        """The types that an annotation names. The members of one that it writes out belong to `owner`."""
        outer, inner = type_paths(text)
        values = [self._named_type(code, offset, path) for path in outer]
        if "{" in text and "=>" not in text.partition("{")[0] and "interface" not in text:
            owner = owner or next((Place(code.file, each) for each in [code.symbol_at(offset)] if each), None)
            values.append(certainly([owner]) if owner and code.language.structural_types else UNKNOWN)
        if is_a_map(text) and len(outer + inner) == len(("map", "key", "value")):
            held_value = self._named_type(code, offset, (outer[1:] or inner)[-1])
            if held_value.is_certain and held_value.places and not values[0].places:
                return Resolution(held_value.places, is_instance=True, is_map=True)
        if len(values) == 1 and values[0].places and not (inner and is_a_collection(text)):
            value = values[0] if values[0].is_collection else values[0]._replace(is_instance=True)
            return collection_of(value) if text.endswith("[]") else value
        held = [self._named_type(code, offset, path) for path in inner]
        places = tuple(place for each in values + held for place in each.places)
        if not places:
            if not values or not all(each.foreign for each in values + held):
                return UNKNOWN
            # In Go only an interface may stand for the project's type, and nothing points to one.
            return INHERITED if code.language.embedding and text.startswith("*") else FOREIGN_VALUE
        if len(held) == 1 and held[0].places == places and is_a_collection(text):
            return collection_of(held[0])
        # Those that only a wrapper such as `Mapped<T>` holds are not sure.
        is_certain = not any(each.places for each in held) and all(each.is_certain for each in values)
        return Resolution(places, is_certain, is_instance=True)

    def queried(self, code: Code, end: int) -> Resolution | None:
        """The model that a mapper's function, whose name ends at an offset, works on. None for any other function."""
        start, word = code.word_before(code.before_type_arguments(end))
        members = mapper(code.language.family)
        if not members.has(word):
            return None
        if self._takes_a_model(code, start, word) and (first := chain_end(code, end + 1)):
            return element_of(self.before(code, first))
        if (receiver_end := code.receiver_end(start)) is not None:
            receiver = self._model_before(code, receiver_end)
            if any(each.symbol.name.endswith(tuple(members.managers)) for each in receiver.places):
                return UNKNOWN
            return element_of(receiver) if receiver.places or receiver.foreign in ("name", "value") else UNKNOWN
        if code.language.implicit_self:
            own = self._types.enclosing_type(code, start)
            return own if own.places and word != "create" else UNKNOWN
        outer = code.brackets.opening(start)  # a condition that is built for the query around it
        return (outer is not None and self.queried(code, outer)) or UNKNOWN

    def _takes_a_model(self, code: Code, start: int, word: str) -> bool:
        """`update(Order)` does, and `orders.update(...)` does not."""
        members = mapper(code.language.family)
        return word in members.takes and (word not in members.queries or code.receiver_end(start) is None)

    def _model_before(self, code: Code, end: int) -> Resolution:
        """A manager that the project defines still gives its model's rows, and a client has a member for each model."""
        start, word = code.word_before(end)
        members, receiver_end = mapper(code.language.family), code.receiver_end(start)
        if word in members.keeps and receiver_end is not None:
            return collection_of(element_of(self.before(code, receiver_end)))
        is_of_a_client = members.schema and receiver_end is not None
        if is_of_a_client and (models := self._models(spelled(word, "{Name}"), members.schema)):
            return collection_of(certainly(models))
        return self.before(code, end)

    def _read_value(self, code: Code, end: int) -> Resolution:
        last_byte = code.source[end - 1 : end]
        if last_byte in (b'"', b"'", b"`"):
            return FOREIGN_VALUE
        if last_byte == b"}":
            literal = _COMPOSITE_LITERAL.search(code.source, max(0, end - MAX_RECEIVER_BYTES), end)
            return self.before(code, literal.start()) if literal and not code.language.implicit_self else UNKNOWN
        if last_byte == b"]":
            if not (opening := code.brackets.openings.get(end)):
                return UNKNOWN
            if _SLICE.match(code.source, opening, end):
                return whole if (whole := self.before(code, opening)).is_collection else UNKNOWN
            return self._element_before(code, opening, by_key=True)
        is_called = last_byte == b")"
        if (name_end := code.opening_parenthesis(end) if is_called else end) is None:
            return UNKNOWN
        if is_called and (entry := code.import_at_argument(name_end)):
            return self._scopes.imported(code.file, entry)
        start, word = code.word_before(code.before_type_arguments(name_end))
        if not word and is_called and code.language.embedding and code.source.endswith(b".", 0, name_end):
            return self.stated(code, name_end, code.source[name_end + 1 : end - 1].decode())  # a type assertion
        if not word:
            is_one_operand = is_called and not _SEVERAL_OPERANDS.search(code.source, name_end, end)
            return self.before(code, end - 1) if is_one_operand else UNKNOWN
        return self._value_of_word(code, start, word, is_called)

    def _element_before(self, code: Code, end: int, by_key: bool = False) -> Resolution:
        value = values_of(self.before(code, end)) if by_key else self.before(code, end)
        return element_of(value) if value.is_collection else UNKNOWN

    def _value_of_word(self, code: Code, start: int, word: str, is_called: bool) -> Resolution:
        receiver_end = code.receiver_end(start)
        if receiver_end is None and word in code.language.self_names:
            return self._types.enclosing_type(code, start)._replace(is_instance=True)
        if receiver_end is None and word in code.language.super_names:
            own = self._types.enclosing_type(code, start).places
            if own and not self._resolver.variables(code, word).hiding(start):
                return self._types.inherited_by(own[0])
        if receiver_end is not None and word == "class" and not is_called and code.language.namespace_separator:
            return self.before(code, receiver_end)
        resolved = self._resolver.resolve(code, start, word)
        if word == PROPS and not resolved.places and code.source.endswith(b"this.", 0, start):
            own = self._types.enclosing_type(code, start).places
            return self._resolver.labels.expected.props_of(own[0]) if own else UNKNOWN
        if narrowed := self._narrowed(code, start, resolved):
            return self.stated(code, start, narrowed)
        if not is_called and word in collections().parameters and not resolved.variable and receiver_end is None:
            visited = visited_end(code, (code.brackets.opening(start) or 0) + 1, collections().visits)
            return self._element_before(code, visited) if visited else UNKNOWN
        if resolved.places and all(map(self._is_a_scope, resolved.places)):
            model = element_of(self.before(code, receiver_end)) if receiver_end is not None else None
            return collection_of(model or self._types.enclosing_type(code, start))
        if not (resolved.is_certain and (resolved.places or resolved.variable)):
            if receiver_end is not None and word == CONSTRUCTOR:
                receiver = self.before(code, receiver_end)
                return FOREIGN_VALUE if receiver.foreign else element_of(receiver)
            if (value := self._from_library(code, start, word, receiver_end)).places:
                return value
        if resolved.foreign == "name":
            return self._foreign_value(code, start, word, is_called)
        if resolved.foreign == "inherited" and word in mapper(code.language.family).inherited:
            return FOREIGN_NAME
        if resolved.foreign or (is_called and resolved.variable):
            return UNKNOWN
        value = self.of(self._scopes.or_default(resolved) if is_called else resolved)
        # A method that is not called may be a property, which stands for its value. A function is just itself.
        is_itself = not is_called and any(each.symbol.kind == "function" for each in resolved.places)
        return UNKNOWN if is_itself and value.places != resolved.places and not code.language.implicit_self else value

    def _narrowed(self, code: Code, offset: int, resolved: Resolution) -> str:
        """The type that holds only here: by a type switch, or by the bound that an `impl` sets on a field's type."""
        if resolved.variable:
            return switched_type(code, resolved.variable[1], offset) if code.language.embedding else ""
        if not resolved.is_certain or not resolved.places or not code.source.endswith(b"self.", 0, offset):
            return ""
        file, symbol = resolved.places[0]
        stated = as_variable(self._table.code(file), symbol).type if symbol.kind == "field" else ""
        return bound_of(code, offset, stated) if has_no_bound(stated) else ""

    def _is_a_scope(self, place: Place) -> bool:
        """A named query, which gives rows of the model that it is called on."""
        if place.symbol.kind != "method" or not (macro := mapper(languages()[place.file.language].family).scope):
            return False
        return self._table.code(place.file).lines[place.symbol.line - 1].lstrip().startswith(macro.encode())

    def _from_library(self, code: Code, start: int, word: str, receiver_end: int | None) -> Resolution:
        """What a member of a collection or a mapper's function gives."""
        members = mapper(code.language.family)
        if self._takes_a_model(code, start, word) and code.source.startswith(b"(", start + len(word)):
            model = self.queried(code, start + len(word)) or UNKNOWN
            return collection_of(model) if members.takes[word] == "many" else model._replace(is_instance=True)
        if word in factories() and (named := _CLASS_ARGUMENT.match(code.source, start + len(word))):
            made = self._types.type_named(code, start, (named[1] or named[2]).decode())
            if made.places and all(each.symbol.kind in TYPE_KINDS for each in made.places):
                return made._replace(is_instance=True)
        if receiver_end is None or not (members.has(word) or collections().has(word)):
            return UNKNOWN
        receiver = self._model_before(code, receiver_end)
        if is_map := receiver.is_map and word in collections().of_maps:
            receiver = values_of(receiver)
        is_a_model = receiver.is_certain and not receiver.is_instance and not receiver.module
        tables = (members,) if word in members.queries and not is_map else (members, collections())
        for each in tables if receiver.is_collection else (members,) if is_a_model else ():
            if word in each.keeps:
                return collection_of(element_of(receiver))
            if word in each.picks:
                return element_of(receiver)._replace(is_instance=True)
        return UNKNOWN

    def _foreign_value(self, code: Code, start: int, word: str, is_called: bool) -> Resolution:
        """A library's function may return anything, and a name that nothing defines may be an unseen variable."""
        is_a_type = word[:1].isupper() and not has_no_bound(word)
        if is_called:
            return FOREIGN_VALUE if is_a_type and code.language.visibility == "file" else UNKNOWN
        entries = self._scopes.bindings(code.file).get(word, ())
        if code.receiver_end(start) is not None or (is_a_type and entries):
            return FOREIGN_NAME
        if entries:
            return FOREIGN_OBJECT if entries[0].name and not code.language.static_modules else FOREIGN_NAME
        if word[:1].isupper() and (bound := bound_of(code, start, word)):
            return self.stated(code, start, bound)
        return FOREIGN_NAME if is_a_type and code.language.visibility == "file" else UNKNOWN

    def _type_of_definition(self, place: Place) -> Resolution:
        symbol = place.symbol
        if symbol.kind not in CALLABLE_KINDS | VALUE_KINDS:
            return certainly([place])
        code = self._table.code(place.file)
        if symbol.kind == "field" and "{" in (field := as_variable(code, symbol)).type:
            return self.stated(code, field.offset, field.type, place)
        if self._owns_members(place):
            return certainly([place])
        if symbol.kind in VALUE_KINDS:
            return self._type_of_variable(place.file, as_variable(code, symbol))
        if symbol.name == last_name(symbol.owner):  # a constructor
            return self._types.owner(place)
        texts, is_stated = returned_types(code, symbol)
        returned = (self.stated(code, code.line_start(symbol.line), text, place) for text in texts)
        stated = next((each for each in returned if is_stated or each.places), UNKNOWN)
        # A decorator may change what a function gives.
        end = None if stated.places or symbol.role == "decorated" else returned_end(code, symbol)
        inferred = self.before(code, end) if end else UNKNOWN
        return inferred if inferred.places and inferred.is_instance else stated

    def _owns_members(self, place: Place) -> bool:
        """As an object literal or a constructor function does."""
        members = self._table.code(place.file).members(place.symbol)
        if place.symbol.kind in VALUE_KINDS:
            return any(each.kind in ("method", "field") for each in members)
        return any(each.kind == "method" and each.line > place.symbol.end for each in members)

    def _type_of_variable(self, file: FileEntry, variable: Local) -> Resolution:
        code = self._table.code(file)
        if variable.type:
            return self.stated(code, variable.offset, variable.type)
        if self._resolver.labels.is_shorthand(code, variable.offset, variable.name):
            member = self._resolver.labels.resolve(code, variable.offset, variable.name)
            if member.places:
                return self.of(member)
        if end := iterated_end(code, variable, collections().visits):
            return self._element_before(code, end, by_key=code.language.embedding)
        end = assigned_end(code, variable)
        value = self.before(code, end) if end else UNKNOWN
        return UNKNOWN if value.foreign in ("name", "object") else value

    def _generated_from(self, code: Code, path: str) -> list[Place]:
        """The model behind a type of the client that is generated from a schema."""
        members = mapper(code.language.family)
        entries = self._scopes.bindings(code.file).get(path.partition(".")[0], ()) if members.schema else ()
        if not any(members.schema in each.module for each in entries):
            return []
        return self._models(re.sub(members.generated, "", last_name(path)), members.schema)

    def _models(self, name: str, family: str) -> list[Place]:
        return [each for each in self._table.in_family(name, family) if each.symbol.kind in NAMESPACE_KINDS]

    def _named_type(self, code: Code, offset: int, path: str) -> Resolution:
        if path.lower() in ("self", *code.language.self_names):
            return self._types.enclosing_type(code, offset)
        resolved = self._types.type_named(code, offset, path)
        is_a_type = bool(resolved.places) and all(each.symbol.kind in NAMESPACE_KINDS for each in resolved.places)
        if not is_a_type:
            if models := self._generated_from(code, path):
                return certainly(models)
            variable = self._resolver.variables(code, path).hiding(offset) if path[0].isupper() else None
            if bound := (variable and variable.type) or bound_of(code, offset, path):
                return self._table.memoized(self.stated, code, offset, bound)
            # A type parameter is never qualified, so `testing.T` is a type.
            name = last_name(path) if len(last_name(path)) > 1 else path
            if has_no_bound(name) or self._resolver.variables(code, path).hiding(offset):
                return UNKNOWN
        if resolved.foreign:
            return FOREIGN_VALUE
        # A variable that stands for a type may stand for any.
        value = self.of(resolved)
        return UNKNOWN if value.foreign else value
