"""The type that a place expects: of a call's keyword arguments, of a literal, of a pattern or of a tag's props."""

import re
from typing import TYPE_CHECKING

from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, VALUE_KINDS
from vera.references.resolve.brackets import split_list
from vera.references.resolve.code import Code
from vera.references.resolve.conventions import mapper
from vera.references.resolve.resolution import NOTHING, UNKNOWN, Place, Resolution, element_of
from vera.references.resolve.signatures import parameter_list, parameters
from vera.references.resolve.stated_types import chain_end, returned_types
from vera.syntax.languages import languages

if TYPE_CHECKING:
    from vera.references.resolve.resolver import Resolver

MAX_TAG_BYTES = 4000
MAX_HEAD_BYTES = 200
_CONSTRUCTORS = ("__init__", "initialize", "__construct", "constructor")
_TAG = re.compile(rb"<(?:\w+\.)*([\w-]+)(?=[\s<])")
_TYPE_AFTER = re.compile(
    rb"(?:\s*\??:| as| satisfies)\s+(?!const\b)(\{|[\w.]+(?:<[^=;(){}]*>)?(?:\[\])?(?: [&|] [\w.{]+)*)"
)
_VALUE_AFTER = re.compile(rb"\s*(?:=\s*(?:await\s+)?|(?P<each>of\s+))")
_ASSIGNED_TO = re.compile(rb"([\w$]+)\??\s*(?::[^=;(){}]+)?=\s*\Z")
_KEY_BEFORE = re.compile(rb"""(?:[{,]|\n)\s*["']?([\w$]+)["']?\s*:\s*&?\Z|\s([\w$]+)=\{\s*\Z""")
_RETURNED = re.compile(rb"(?:\breturn\s*\(?|=>\s*\()\s*\Z")
_LITERAL_TYPE = re.compile(rb"(\w+)(?:<[^<>]*>|\[[\w., *]*\])?(?:\([^()]*\))?\s*\Z")
_REGISTERED = re.compile(rb"\bregister\([\w.]+")
_PROPS_TYPE = re.compile(rb"(?:FC|Component|ComponentType|memo)<([^;=]+?)>\s*[={(]|forwardRef<[^,;]+,([^;=]+?)>\(")


class ExpectedTypes:
    """`NOTHING` means that a label there names no field, and `UNKNOWN` that it may name any."""

    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._table = resolver.table

    def owner(self, code: Code, offset: int, name: str) -> Resolution:
        """The type whose member the label at an offset names."""
        if code.language.object_literals and code.source[code.previous_code(offset) - 1] not in b"{,":
            return self._props(code, offset)
        if (opening := code.brackets.opening(offset)) is None:
            return self._queried_without_brackets(code, offset)
        if code.source[opening] == ord("("):
            return self._built_by_call(code, opening, name)
        return element_of(self._expected(code, opening)) if code.source[opening] == ord("{") else NOTHING

    def _built_by_call(self, code: Code, opening: int, name: str) -> Resolution:
        """A label names a field where it sets no parameter that a function of the project spells out."""
        end = code.before_type_arguments(opening)
        start, word = code.word_before(end)
        callee = self._resolver.scopes.or_default(self._resolver.resolve(code, start, word)) if word else UNKNOWN
        if functions := [each for each in callee.places if each.symbol.kind in CALLABLE_KINDS and callee.is_certain]:
            heads = self._parameters(functions[0])
            is_handed_on = any(each.startswith("**") for each in heads) and not self._takes(functions[0], name)
            return UNKNOWN if is_handed_on else NOTHING
        if (model := self._resolver.values.queried(code, opening)) is None:
            model = self._resolver.values.before(code, end)
            if not model.places or model.places[0].symbol.kind not in NAMESPACE_KINDS:
                return NOTHING
        elif word != "new":
            return model
        # A constructor's own parameter often sets the field of its name, but need not.
        members = (self._resolver.types.member_of(place, each) for place in model.places for each in _CONSTRUCTORS)
        is_parameter = any(self._takes(place, name) for each in members for place in each.places)
        return model._replace(is_certain=model.is_certain and not is_parameter)

    def queried_around(self, code: Code, offset: int) -> Resolution:
        """The model of the nearest call around an offset, if that is a query, or else the one that a class is about."""
        opening = next((each for each in code.brackets.around(offset) if code.source[each] == ord("(")), None)
        if opening is not None and (model := self._resolver.values.queried(code, opening)):
            return model
        if mapper(code.language.family).lists_own_fields and not code.function_at(offset):
            own = self._resolver.types.enclosing_type(code, offset)
            return own if own.places else NOTHING
        if (field := mapper(code.language.family).model_field) and not code.function_at(offset):
            own = self._resolver.types.enclosing_type(code, offset)
            if (found := self._resolver.member(own, field, code)).places:
                return self._resolver.values.of(found)
            return self._described_by(code, own.places[0]) if own.places else NOTHING
        return NOTHING

    def typed_dictionary(self, code: Code, offset: int) -> Resolution | None:
        """The type that a dictionary around an offset is stated to have, as with Python's `TypedDict`."""
        if (opening := code.brackets.opening(offset)) is None or code.source[opening] != ord("{"):
            return None
        stated = self._table.memoized(self._by_context, code, opening)
        return stated if stated.is_certain and stated.places else None

    def _described_by(self, code: Code, place: Place) -> Resolution:
        """The class that another is nested in, as a model's `Meta` is, or is registered for."""
        symbol = place.symbol
        if registered := _REGISTERED.search(code.source, code.line_start(symbol.start), code.line_start(symbol.line)):
            return self._resolver.values.before(code, registered.end())
        return self._resolver.types.owner(place) if symbol.owner else NOTHING

    def _queried_without_brackets(self, code: Code, offset: int) -> Resolution:
        """As in Ruby's `book.update title: "A"`."""
        head = re.compile(rb"\.[\w!?]+(?= )").search(code.source, code.line_start(code.line(offset)), offset)
        return (head and self._resolver.values.queried(code, head.end())) or NOTHING

    def _expected(self, code: Code, opening: int) -> Resolution:
        """The type of the literal or the pattern that a bracket opens."""
        return self._table.memoized(self._find_expected, code, opening)

    def _find_expected(self, code: Code, opening: int) -> Resolution:
        if code.language.typed_literals:
            return self._of_typed_literal(code, opening)
        return self._by_context(code, opening) if code.language.object_literals else self.queried_around(code, opening)

    def _by_context(self, code: Code, opening: int) -> Resolution:
        """By what a literal is assigned to, passed as or returned as."""
        values, end = self._resolver.values, code.brackets.ends[opening]
        start, outer = code.previous_code(opening), code.brackets.opening(opening)
        window = (max(0, start - MAX_HEAD_BYTES), start)
        if code.source[start - 1] != ord("?") and (stated := _TYPE_AFTER.match(code.source, end)):
            return values.stated(code, opening, stated[1].decode())
        if (source := _VALUE_AFTER.match(code.source, end)) and (last := chain_end(code, source.end())):
            return element_of(values.before(code, last)) if source["each"] else values.before(code, last)
        if key := _KEY_BEFORE.search(code.source, *window):
            return self._of_key(code, key.start(key.lastindex or 1), (key[1] or key[2]).decode())
        if assigned := _ASSIGNED_TO.search(code.source, *window):
            return values.of(self._resolver.resolve(code, assigned.start(1), assigned[1].decode()))
        if _RETURNED.search(code.source, *window):
            return self._returned(code, opening)
        if outer is None or code.source[start - 1] not in b"[(,":
            return UNKNOWN
        if code.source[outer] == ord("("):
            function = code.symbol_at(outer)
            if function and opening == outer + 1 and (parameter_list(code, function) or [0])[0] in (outer, outer - 1):
                return self.props_of(Place(code.file, function))
            return self._of_argument(code, outer, code.brackets.position(outer, opening))
        return self._expected(code, outer) if code.source[outer] == ord("[") else UNKNOWN

    def _of_typed_literal(self, code: Code, opening: int) -> Resolution:
        """An item of a list or a map may leave its type out."""
        start, outer = code.previous_code(opening), code.brackets.opening(opening)
        if named := _LITERAL_TYPE.search(code.source, max(0, start - MAX_HEAD_BYTES), start):
            is_a_copy = named[1] == b"with"
            value = self._resolver.values.before(code, named.start() - 1 if is_a_copy else named.end(1))
            if named[1] == b"new":
                return self._of_assignee(code, named.start())
            if value.places or value.foreign or not is_a_copy:
                return value if value.places and value.places[0].symbol.kind in NAMESPACE_KINDS else NOTHING
            return UNKNOWN
        if outer is not None and code.source[outer] == ord("{") and code.source[start - 1] in b"{,:":
            return self._expected(code, outer)
        return self._of_assignee(code, start)

    def _of_assignee(self, code: Code, start: int) -> Resolution:
        """The type of what the value that starts at an offset is assigned to."""
        if assigned := _ASSIGNED_TO.search(code.source, max(0, start - MAX_HEAD_BYTES), start):
            return self._resolver.values.of(self._resolver.resolve(code, assigned.start(1), assigned[1].decode()))
        return UNKNOWN

    def _of_key(self, code: Code, offset: int, key: str) -> Resolution:
        """Under a key of a query, such as `where`, the keys are still the model's fields."""
        owner = self.owner(code, offset, key)
        member = self._resolver.member(owner, key, code)
        if not member.places:
            return owner if any(languages()[each.file.language].declarative for each in owner.places) else UNKNOWN
        return self._resolver.values.of(member)

    def _returned(self, code: Code, opening: int) -> Resolution:
        """Inside a call or a second function, it may be a callback that returns it."""
        if not (function := code.function_at(opening)):
            return UNKNOWN
        start = code.line_start(function.line)
        outer = [each for each in code.brackets.around(opening) if each >= start]
        if any(code.source[each] == ord("(") for each in outer[1:]) or code.source.count(b"=>", start, opening) > 1:
            return UNKNOWN
        texts, is_stated = returned_types(code, function)
        return self._resolver.values.stated(code, start, texts[0]) if is_stated else UNKNOWN

    def _of_argument(self, code: Code, opening: int, position: int) -> Resolution:
        start, word = code.word_before(code.before_type_arguments(opening))
        callee = self._resolver.scopes.or_default(self._resolver.resolve(code, start, word)) if word else UNKNOWN
        if not callee.is_certain or not callee.places:
            is_query = mapper(code.language.family).has(word)
            return (is_query and self._resolver.values.queried(code, opening)) or UNKNOWN
        function = callee.places[-1]
        if function.symbol.kind == "class":
            function = next(iter(self._resolver.types.member_of(function, "constructor").places), function)
        return self._of_parameter(function, position)

    def _props(self, code: Code, offset: int) -> Resolution:
        """Of the component whose tag has an attribute."""
        opening = code.brackets.opening(offset)
        tags = _TAG.finditer(code.source, max(opening or 0, offset - MAX_TAG_BYTES), offset)
        own = [tag for tag in tags if code.brackets.opening(tag.start()) == opening and not code.is_inert(tag.start())]
        if not own or not code.is_call(own[-1].start(1), name := own[-1][1].decode()):
            return NOTHING
        component = self._resolver.scopes.or_default(self._resolver.resolve(code, own[-1].start(1), name))
        if not component.is_certain or not component.places:
            return NOTHING if component.foreign == "name" else UNKNOWN
        return self.props_of(component.places[-1])

    def props_of(self, place: Place) -> Resolution:
        home = self._table.code(place.file)
        start = home.line_start(place.symbol.line)
        if stated := _PROPS_TYPE.search(home.source, start, home.line_start(place.symbol.signature_end + 1)):
            return self._resolver.values.stated(home, start, (stated[1] or stated[2]).decode())
        return self._of_parameter(place, 0)

    def _of_parameter(self, function: Place, position: int) -> Resolution:
        code, heads = self._table.code(function.file), self._parameters(function)
        if function.symbol.kind in VALUE_KINDS or position >= len(heads):
            return UNKNOWN
        # The colon before the type is the first outside the brackets of a pattern.
        _, *stated = split_list(heads[position].replace(":", ",")) or [""]
        text = re.split(r"=(?!>)", stated[0])[0] if stated else ""
        return self._resolver.values.stated(code, code.line_start(function.symbol.line), text, function)

    def _parameters(self, function: Place) -> list[str]:
        code = self._table.code(function.file)
        return parameters(code, span) if (span := parameter_list(code, function.symbol)) else []

    def _takes(self, function: Place, name: str) -> bool:
        taken = (last_name(re.split(r"[:=]", each)[0].strip()) for each in self._parameters(function))
        return name.removesuffix("=") in taken
