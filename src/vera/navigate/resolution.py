"""Which definition a word refers to: by scope for a bare name, and by its receiver's type for a member.

There is no type checker here. A type is known where the source states it, constructs it, or calls a function that
declares it. Anything else is unknown, and an unknown meaning never rules a definition out.
"""

import re
from collections.abc import Callable, Hashable, Iterator

from vera.navigate.catalog import FOREIGN_NAME, FOREIGN_VALUE, NAMESPACE_KINDS, UNKNOWN, Catalog, Meaning, Place
from vera.navigate.code import Code, last_name
from vera.navigate.definitions import split_name
from vera.navigate.scopes import Scopes, nearest
from vera.navigate.stated_types import assigned_end, has_no_bound, returned_type, type_paths
from vera.records import CALLABLE_KINDS, VALUE_KINDS, FileEntry, Local, Symbol
from vera.store.snapshot import Snapshot
from vera.syntax.languages import languages

MAX_STEPS = 24
MAX_ANCESTORS = 60
CONSTRUCTOR = "new"


class Resolver:
    def __init__(self, snapshot: Snapshot) -> None:
        self.catalog = Catalog(snapshot)
        self.scopes = Scopes(self.catalog)
        self._known: dict[Hashable, Meaning] = {}
        self._steps = 0

    def meaning(self, code: Code, offset: int, name: str) -> Meaning:
        """Of the word at an offset."""
        if (entry := code.imports_by_offset.get(offset)) and entry.name:
            return self.scopes.imported(code.file, entry) if entry.module else self._bare(code, offset, name)
        if (end := code.receiver_end(offset)) is None:
            return self._bare(code, offset, name)
        return self.member(self._value_before(code, end), name, code.file)

    def member(self, receiver: Meaning, name: str, user: FileEntry) -> Meaning:
        if receiver.foreign:
            return receiver
        if receiver.module:
            inner = self.scopes.in_module(receiver.module, name, user)
            if inner.is_sure or not (receiver.places or (default := self.scopes.default_of(receiver.module))):
                return inner
            receiver = receiver if receiver.places else self._value_of(default or UNKNOWN, user)
        found = [self.member_of(place, name) for place in receiver.places[:MAX_ANCESTORS]]
        found = [each for each in found if each.is_sure]
        if len(found) == 1 and receiver.is_sure:
            return found[0]
        return Meaning(tuple(place for each in found for place in each.places), receiver.is_sure and bool(found))

    def owner(self, place: Place) -> Meaning:
        """The type that a member belongs to, wherever that is defined."""
        if parent := self.catalog.parent(place):
            return Meaning((Place(place.file, parent),), True)
        if not place.symbol.owner:
            return UNKNOWN
        name = last_name(place.symbol.owner)
        meaning = self.scopes.at_top(place.file, name)
        if meaning.is_sure and meaning.places:
            return meaning
        types = [each for each in self.catalog.named(name, place.file) if each.symbol.kind in NAMESPACE_KINDS]
        if types and not meaning.foreign:
            return Meaning(tuple(nearest(types, place.file)), True)
        return Meaning((Place(place.file, Symbol(name, "class", "", 0, 0, 0, 0, "")),), True, foreign="")

    def supertypes(self, place: Place) -> Iterator[Meaning]:
        for file, site in self.catalog.supertype_sites(last_name(place.symbol.name)):
            is_here = file.id == place.file.id
            if is_here and len(self.catalog.in_file(site.subject, file)) > 1:
                is_here = place.symbol.start <= site.line <= place.symbol.end
            elif not is_here and not self.catalog.in_file(last_name(site.subject), file):
                is_here = place in self.scopes.at_top(file, last_name(site.subject)).places
            if is_here:
                yield self._once((file.id, site), self._supertype, file, site.line, site.end, site.value)

    def ancestors(self, place: Place) -> tuple[list[Place], bool]:
        """A type and its supertypes, nearest first, and whether one of those is unknown or a library's."""
        line, is_open = [place], False
        for each in line:
            for supertype in self.supertypes(each):
                is_open |= not (supertype.is_sure and supertype.places)
                line += [new for new in supertype.places if new not in line][: MAX_ANCESTORS - len(line)]
        return line, is_open

    def _bare(self, code: Code, offset: int, name: str) -> Meaning:
        is_member_call = code.language.implicit_self and code.is_call(offset, name)
        variable = None if is_member_call else self.scopes.variable(code, offset, name)
        if variable and not any(
            code.line(variable.offset) == each.symbol.line and each.symbol.kind != "method"
            for each in self.catalog.in_file(name, code.file)
            if each.symbol.kind in VALUE_KINDS
        ):
            # Without the variable's block, a call may still be of a function with its name.
            is_sure = bool(variable.end) or not code.is_call(offset, name)
            return Meaning((), is_sure, variable=(code.file, variable))
        if nested := self.scopes.nested(code, offset, name):
            return Meaning(tuple(nested), True)
        is_bound = name in self.scopes.bindings(code.file)
        if code.language.implicit_self and not is_bound:
            inherited = self.member(self.enclosing_type(code, offset), name, code.file)
            if inherited.is_sure:
                return inherited
        meaning = self.scopes.at_top(code.file, name)
        if not is_bound and not (meaning.is_sure and meaning.places):
            earlier = [each for each in code.variables(name) if each.offset <= offset and not each.end]
            if earlier:
                return Meaning(meaning.places, earlier[-1].offset == offset, variable=(code.file, earlier[-1]))
        return meaning

    def _value_before(self, code: Code, end: int) -> Meaning:
        """The type or module of the expression that ends at an offset."""
        return self._once((code.file.id, end), self._read_value, code, end)

    def _read_value(self, code: Code, end: int) -> Meaning:
        if code.source[end - 1 : end] in (b'"', b"'", b"`"):
            return FOREIGN_VALUE
        is_called = code.source[end - 1 : end] == b")"
        name_end = code.opening(end) if is_called else end
        if name_end is None:
            return UNKNOWN
        start, word = code.word_before(code.before_type_arguments(name_end))
        if not word:
            is_one_expression = is_called and not re.search(rb"[|?,+]| (or|if|and) ", code.source[name_end:end])
            return self._value_before(code, end - 1) if is_one_expression else UNKNOWN
        if code.receiver_end(start) is None:
            if word in code.language.self_names:
                return self.enclosing_type(code, start)
            if word in code.language.super_names and (own := self.enclosing_type(code, start)).places:
                return self._inherited_by(own.places[0])
        elif word == CONSTRUCTOR and not (made := self.meaning(code, start, word)).places:
            return self._value_before(code, code.receiver_end(start) or 0) if not made.foreign else FOREIGN_VALUE
        meaning = self.meaning(code, start, word)
        if meaning.foreign:
            return self._foreign_value(code, start, word, meaning, is_called)
        if is_called and meaning.variable:
            return UNKNOWN
        return self._value_of(meaning, code.file)

    def _foreign_value(self, code: Code, start: int, word: str, meaning: Meaning, is_called: bool) -> Meaning:
        """A library's function may return anything, and a name that nothing defines may be an unseen variable."""
        is_capital = word[:1].isupper()
        if is_called:
            return FOREIGN_VALUE if is_capital and meaning.foreign == "name" and not has_no_bound(word) else UNKNOWN
        if code.receiver_end(start) is not None:
            return FOREIGN_NAME if meaning.foreign == "name" else UNKNOWN
        if word in self.scopes.bindings(code.file):
            return FOREIGN_NAME
        module = self.scopes.module(code.file, word) if self._is_path(code, start, word) else None
        if module and (module.files or not module.is_foreign):
            return Meaning((), True, module)
        return FOREIGN_NAME if is_capital and code.language.visibility == "file" else UNKNOWN

    def _is_path(self, code: Code, start: int, word: str) -> bool:
        """Whether a receiver is written as a module's path, which needs no import."""
        return code.source.startswith(b":", start + len(word.encode())) and not code.variables(word)

    def _value_of(self, meaning: Meaning, user: FileEntry) -> Meaning:
        if meaning.variable:
            return self._once(meaning.variable, self._type_of_variable, *meaning.variable)
        if not meaning.places or meaning.module:
            return meaning
        values = [self._once(place, self._type_of_definition, place) for place in meaning.places[:4]]
        if meaning.is_sure and all(each == values[0] for each in values):
            return values[0]
        places = tuple(dict.fromkeys(place for each in values for place in each.places))
        is_one_name = all(each.is_sure and each.places for each in values) and len({p.symbol.name for p in places}) == 1
        return Meaning(places, meaning.is_sure and is_one_name)

    def _type_of_definition(self, place: Place) -> Meaning:
        file, symbol = place
        if symbol.kind in CALLABLE_KINDS:
            if self.catalog.supertype_sites(symbol.name) or self._owns_methods(place):
                return Meaning((place,), True)
            code = self.catalog.code(file)
            text, is_stated = returned_type(code, symbol)
            returned = self._stated_type(code, code.line_start(symbol.line), text)
            return returned if is_stated or returned.places else UNKNOWN
        if symbol.kind in VALUE_KINDS and not self._owns_methods(place):
            code = self.catalog.code(file)
            offset = code.source.find(symbol.name.encode(), code.line_start(symbol.line))
            typed = (each for each in code.variables(symbol.name) if each.offset == offset)
            return self._type_of_variable(file, next(typed, Local(offset, symbol.name, "")))
        return Meaning((place,), True)

    def _owns_methods(self, place: Place) -> bool:
        """As an object literal or a constructor function does."""
        symbols = self.catalog.snapshot.outline(place.file).symbols
        is_value, name = place.symbol.kind in VALUE_KINDS, place.symbol.qualified_name
        return any(
            each.owner == name and each.kind == "method" and (is_value or each.line > place.symbol.end)
            for each in symbols
        )

    def _type_of_variable(self, file: FileEntry, variable: Local) -> Meaning:
        code = self.catalog.code(file)
        if variable.type:
            return self._stated_type(code, variable.offset, variable.type)
        end = assigned_end(code, variable.offset + len(variable.name.encode()))
        value = self._value_before(code, end) if end else UNKNOWN
        return UNKNOWN if value.foreign == "name" else value

    def _stated_type(self, code: Code, offset: int, text: str) -> Meaning:
        """The types that an annotation names. Those that only a wrapper such as `List<T>` holds are not sure."""
        outer, inner = type_paths(text)
        values = [self._named_type(code, offset, path) for path in outer]
        if len(values) == 1 and values[0].places:
            return values[0]
        held = [self._named_type(code, offset, path) for path in inner]
        places = tuple(place for each in values + held for place in each.places)
        if not places:
            return FOREIGN_VALUE if values and all(each.foreign for each in values + held) else UNKNOWN
        return Meaning(places, not any(each.places for each in held) and all(each.is_sure for each in values))

    def _named_type(self, code: Code, offset: int, path: str) -> Meaning:
        first, *rest = split_name(path)
        if not rest and first.lower() in ("self", *code.language.self_names):
            return self.enclosing_type(code, offset)
        if has_no_bound(last_name(path)) and not self.catalog.named(last_name(path), code.file):
            return UNKNOWN
        if not rest and self.scopes.variable(code, offset, first):
            return UNKNOWN
        nested = [each for each in self.scopes.nested(code, offset, first) if each.symbol.kind in NAMESPACE_KINDS]
        meaning = Meaning(tuple(nested), True) if nested else self.scopes.at_top(code.file, first)
        if rest and meaning.foreign and first not in self.scopes.bindings(code.file):
            meaning = self.scopes.in_module(
                self.scopes.module(code.file, path[: -len(rest[-1])].rstrip(".:\\")),
                rest[-1],
                code.file,
                ([first, *rest])[-2],
            )
            rest = []
        for name in rest:
            meaning = self.member(meaning, name, code.file)
        if meaning.module and not meaning.places:
            meaning = self.scopes.default_of(meaning.module) or UNKNOWN
        return FOREIGN_VALUE if meaning.foreign else self._value_of(meaning, code.file)

    def enclosing_type(self, code: Code, offset: int) -> Meaning:
        symbol = code.symbol_at(offset)
        return self._once((code.file.id, symbol), self._type_around, Place(code.file, symbol)) if symbol else UNKNOWN

    def _type_around(self, place: Place) -> Meaning:
        while place.symbol.kind not in NAMESPACE_KINDS:
            if place.symbol.kind == "method":
                owner = self.owner(place)
                is_literal = any(
                    each.symbol.start <= place.symbol.line <= each.symbol.end and each.symbol.kind in CALLABLE_KINDS
                    for each in owner.places
                    if each.file is place.file
                )
                return UNKNOWN if is_literal else owner
            if (
                not (parent := self.catalog.parent(place))
                or parent.start > place.symbol.start
                or parent == place.symbol
            ):
                return UNKNOWN
            place = Place(place.file, parent)
        return Meaning((place,), True)

    def _inherited_by(self, place: Place) -> Meaning:
        supertypes = list(self.supertypes(place))
        if supertypes and all(each.foreign for each in supertypes):
            return FOREIGN_NAME
        places = tuple(each for supertype in supertypes for each in supertype.places)
        return Meaning(places, all(each.is_sure for each in supertypes))

    def _supertype(self, file: FileEntry, line: int, end: int, name: str) -> Meaning:
        code = self.catalog.code(file)
        start = code.line_start(line)
        offset = next((each for each in code.uses(name) if each >= start), None) if name else None
        if offset is None or code.receiver_end(offset) is None:
            meaning = self.scopes.at_top(file, name)
            nested = self.scopes.nested(code, start, name)
            meaning = Meaning(tuple(nested), True) if nested else meaning
        else:
            meaning = self.meaning(code, offset, name)
        if meaning.module and not meaning.places:
            return self.scopes.default_of(meaning.module) or UNKNOWN
        return meaning._replace(places=tuple(each for each in meaning.places if each.symbol.kind != "method"))

    def member_of(self, place: Place, name: str) -> Meaning:
        return self._once((place, name), self._find_member, place, name)

    def _find_member(self, place: Place, name: str) -> Meaning:
        if own := self._own_member(place, name):
            return own
        inherited = (self.member(supertype, name, place.file) for supertype in self.supertypes(place))
        return next((each for each in inherited if each.is_sure and not each.foreign), UNKNOWN)

    def _own_member(self, place: Place, name: str) -> Meaning | None:
        file, symbol = place
        owner = last_name(symbol.name)
        here = [each for each in self.catalog.in_file(name, file) if last_name(each.symbol.owner) == owner]
        inside = [each for each in here if symbol.start <= each.symbol.line <= symbol.end]
        if members := inside or [each for each in here if self.catalog.parent(each) in (symbol, None)]:
            return Meaning(tuple(members), True)
        fields = [each for each in self.catalog.snapshot.names(file).fields if each.name == name]
        if fields := [
            each for each in fields if symbol.start <= self.catalog.code(file).line(each.offset) <= symbol.end
        ]:
            return Meaning((), True, variable=(file, next((each for each in fields if each.type), fields[0])))
        if languages()[file.language].visibility == "file" and "::" not in languages()[file.language].member_operators:
            return None
        elsewhere = [each for each in self.catalog.named(name, file) if last_name(each.symbol.owner) == owner]
        members = [each for each in elsewhere if self._is_same_type(place, self.owner(each))]
        return Meaning(tuple(members), True) if members else None

    def _is_same_type(self, place: Place, other: Meaning) -> bool:
        """Where names are global, a type may be opened again in another file."""
        is_global = languages()[place.file.language].visibility == "global"
        name = place.symbol.qualified_name
        return any(each == place or (is_global and each.symbol.qualified_name == name) for each in other.places)

    def _once(self, key: Hashable, find: Callable[..., Meaning], *arguments: object) -> Meaning:
        """Remembers each answer. A question that leads back to itself, or too far, has an unknown one."""
        if (meaning := self._known.get(key)) is None:
            if self._steps >= MAX_STEPS:
                return UNKNOWN
            self._known[key] = UNKNOWN
            self._steps += 1
            meaning = self._known[key] = find(*arguments)
            self._steps -= 1
        return meaning
