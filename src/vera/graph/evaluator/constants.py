"""The constant value of an expression: through variables, objects, joins, formats and small functions, in any file."""

import re
from collections.abc import Mapping, Sequence

from vera.graph.evaluator.annotations import NULLS
from vera.graph.evaluator.conventions import strings
from vera.graph.evaluator.definitions import assigned, definition, function_around, function_called
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import function_of, matched, parameters_of
from vera.graph.evaluator.values import returned_by
from vera.syntax.expressions import Expression

MAX_STEPS = 200
MAX_DEPTH = 40
MAX_ALIASES = 8
MAX_TEXT_LENGTH = 1000
MAX_UNKNOWN_LENGTH = 40
UNKNOWN_PART = re.compile(r"\{\?[\w.]*\}")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|%(?:\(\w+\))?[sdvq]|\{(?!\?)(\w*)\}")

# The arguments of calls, the items of loops and the sides of choices that are being followed, by what takes each.
Bindings = Mapping[tuple[str, int], Expression]


def unknown(name: str) -> str:
    """Stands in a string for a part that can't be worked out."""
    return f"{{?{name.lstrip('$@')[:MAX_UNKNOWN_LENGTH]}}}" if re.fullmatch(r"[$@]?[\w.]*", name) else "{?}"


def key_of(target: Expression) -> tuple[str, int]:
    return target.file.path, target.start


def bindings_of(evaluator: Evaluation, function: Place, call: Expression) -> Bindings:
    parameters = parameters_of(function_of(evaluator.table, function))
    defaults = {
        key_of(each.target): each.default for each in parameters if each.default and each.default.role != "parameter"
    }
    return defaults | {key_of(each.target): value for each, value in matched(parameters, call) if each}


class Constants:
    def __init__(self, evaluator: Evaluation, bindings: Bindings | None = None) -> None:
        self.evaluator = evaluator
        self.bindings = bindings or {}
        self.open_functions: list[Place] = []  # whose parameters the latest text lacked
        self.open_choices: list[Expression] = []  # that it could not decide
        self._steps_left = MAX_STEPS
        self._depth = 0

    def given(self, bindings: Bindings) -> "Constants":
        return Constants(self.evaluator, {**self.bindings, **bindings})

    def text(self, expression: Expression) -> str:
        self._steps_left, self.open_functions, self.open_choices = MAX_STEPS, [], []
        return self._text(expression)

    def known_text(self, expression: Expression | None) -> str:
        """Empty unless all of it is known."""
        return "" if not expression or UNKNOWN_PART.search(text := self.text(expression)) else text

    def texts(self, expression: Expression) -> list[str]:
        """Of each item of a list, or of the one value."""
        items = self.items(expression)
        return [self.text(each) for each in ([expression] if items is None else items)]

    def items(self, expression: Expression) -> list[Expression] | None:
        """Those of a list or an object that is written out."""
        listed = self.followed(expression)
        if listed.kind in ("list", "object"):
            return [each for each in listed.parts if each.role or listed.kind == "list"]
        is_a_literal = (
            listed.kind == "new" and listed.language.typed_literals and (not listed.head or listed.text.endswith("}"))
        )
        makes_a_list = listed.path in strings().lists or listed.name in strings().lists
        return listed.arguments if is_a_literal or makes_a_list else None

    def options(self, arguments: Sequence[Expression]) -> dict[str, Expression]:
        """Keyword arguments, and the keys of objects among the arguments."""
        found: dict[str, Expression] = {}
        for argument in arguments:
            if argument.kind == "pair" and (key := argument.part("key")):
                found[key.content] = argument.part("value") or key
            elif (literal := self.followed(argument)).kind in ("object", "list", "new"):
                spread = [value for each in literal.parts if each.kind == "spread" for value in each.each("value")]
                inherited = (self.followed(each).entries for each in spread)
                found = {key: value for each in inherited for key, value in each.items()} | literal.entries | found
        return found

    def followed(self, expression: Expression) -> Expression:
        """What a name was given, and so on, until that is no name."""
        for _ in range(MAX_ALIASES):
            if (value := self.value_of(expression)) is None:
                break
            expression = value
        return expression

    def bound(self, expression: Expression) -> Expression:
        """What a loop's variable, or a member of it, stands for in this turn. Any other expression stays as it is."""
        named = definition(self.evaluator, expression.chain[0]) if self.bindings and expression.chain else None
        is_bound = named and named.source and key_of(named.source.target) in self.bindings
        return (is_bound and self.value_of(expression)) or expression

    def value_of(self, expression: Expression) -> Expression | None:
        """One step nearer to its value."""
        if self._depth >= MAX_DEPTH:
            return None
        self._depth += 1
        try:
            value = self._value_of(expression)
        finally:
            self._depth -= 1
        return None if value is expression else value

    def _value_of(self, expression: Expression) -> Expression | None:
        receiver, arguments = expression.receiver, expression.positional
        if expression.kind == "cast":
            return expression.part("value")
        if expression.kind == "index" and (holder := expression.part("receiver")) and arguments:
            return self._member(
                holder, int(key) if (key := arguments[0].text).isdecimal() else self._text(arguments[0])
            )
        if arguments and (expression.name in strings().keeps_value or expression.path in strings().keeps_value):
            return arguments[0]
        if receiver and not arguments and (found := self._member(receiver, expression.name, expression)):
            return found
        if receiver and expression.name in strings().trims:
            return receiver
        is_a_read = expression.kind in ("name", "member") or (
            expression.kind == "call" and not expression.text.endswith(")") and not arguments
        )
        if not is_a_read or expression.role == "key" or not (named := definition(self.evaluator, expression)):
            return None
        if (source := named.source) is None:
            return assigned(self.evaluator, named)
        value = self.bindings.get(key_of(source.target))
        if not value and source.parameter:
            self.open_functions += filter(None, [function_around(self.evaluator, source.parameter)])
        elif not value and source.holder.kind != "loop":
            value = source.value if source.steps else assigned(self.evaluator, named)
        for step in source.steps:
            value = value and self._member(value, step)
        return value

    def _member(self, holder: Expression, key: str | int, use: Expression | None = None) -> Expression | None:
        """Of a value that is written out: by its key, by its position, or by the place of its field in its type."""
        literal = self.followed(holder)
        if isinstance(key, int):
            items = literal.parts if literal.kind == "pair" else self.items(literal) or []
            return items[key] if key < len(items) else None
        if literal.kind not in ("object", "new", "list"):
            return None
        if literal.entries or not use or not literal.language.typed_literals:
            return self._entry(literal, key)
        named = definition(self.evaluator, use)
        owner = named and named.place and self.evaluator.table.parent(named.place)
        places = self.evaluator.types.fields_of(Place(named.name.file, owner)) if named and owner else []
        fields = [each.symbol.name for each in places]
        return self._member(literal, fields.index(key)) if key in fields else None

    def _entry(self, literal: Expression, key: str) -> Expression | None:
        """A later spread may replace it, as in `{url: "unset", ...settings}`. One that can't be read stands for it."""
        value = literal.entries.get(key)
        for spread in [each for each in literal.parts if value and each.kind == "spread" and each.start > value.start]:
            source = self.followed(spread.part("value") or spread)
            is_readable = source.kind == "object" and key_of(source) != key_of(literal)
            value = source.entries.get(key, value) if is_readable else spread
        return value

    def _text(self, expression: Expression) -> str:
        self._steps_left -= 1
        if self._steps_left < 0 or self._depth >= MAX_DEPTH:
            return unknown("")
        self._depth += 1
        try:
            text = self._made(expression)
        finally:
            self._depth -= 1
        return unknown(_shown(expression)) if text is None else text[:MAX_TEXT_LENGTH]

    def _made(self, expression: Expression) -> str | None:
        if expression.kind in ("string", "text"):
            return self._string(expression)
        if expression.kind == "literal" and expression.text.isdecimal():
            return expression.text
        if expression.kind == "symbol" or (expression.role == "key" and expression.language.object_literals):
            return expression.content
        if expression.kind in ("literal", "other") and (
            regex := re.fullmatch(r"/(.+)/[a-z]*|%r.(.+).", expression.text)
        ):
            return (regex[1] or regex[2]).replace("\\/", "/")
        if expression.kind == "choice":  # `ready ? url : null`
            values = [each for each in expression.each("value") if each.text not in NULLS]
            if chosen := self.bindings.get(key_of(expression)) or (len(values) == 1 and values[0]):
                return self._text(chosen)
            self.open_choices.append(expression)
            return None
        if expression.kind == "operation":
            return self._operation(expression.words, expression.each("operand"))
        if expression.kind == "member" and (verb := re.fullmatch(strings().method_constants, expression.path)):
            return verb[1].upper()
        if value := self.value_of(expression):
            text = self._text(value)
            # A constant's name says more than its value's does.
            return None if expression.name.isupper() and UNKNOWN_PART.fullmatch(text) else text
        return self._call(expression) if expression.kind == "call" else None

    def _string(self, string: Expression) -> str:
        prefix = re.split("[\"'`]", string.text[:4])[0].lower()
        pieces = []
        for part in string.parts or [string]:
            text = part.content if part.kind == "text" or part is string else None
            if text and ("f" in prefix or "$" in prefix):
                text = text.replace("{{", "{").replace("}}", "}")
            pieces.append(self._text(part) if text is None else text if "r" in prefix else text.replace("\\\\", "\\"))
        return "".join(pieces)

    def _operation(self, signs: list[str], operands: list[Expression]) -> str | None:
        if signs in (["&&"], ["and"]):
            return self._text(operands[-1])
        if signs == ["%"] and len(operands) == 2:
            return self._formatted(operands[0], self.items(operands[1]) or operands[1:])
        is_a_join = len(operands) > 1 and all(each in ("+", "<>", ".", "..") for each in signs)
        return "".join(map(self._text, operands)) if is_a_join else None

    def _call(self, call: Expression) -> str | None:
        name, receiver, arguments, names = call.name, call.receiver, call.arguments, strings()
        is_of_a_string = receiver is not None and self.followed(receiver).kind == "string"
        if name in names.uppers and (cased := next(iter(arguments), receiver)):
            return text if UNKNOWN_PART.search(text := self._text(cased)) else text.upper()
        if name == "nameof" and arguments:
            return arguments[0].name
        if name in names.formats and arguments:
            template, *values = [receiver, *arguments] if receiver and is_of_a_string else arguments
            return self._formatted(template, values)
        if name == "join" and receiver and len(arguments) == 1:
            separator, listed = (receiver, arguments[0]) if is_of_a_string else (arguments[0], receiver)
            if items := self.items(listed):
                return self._text(separator).join(map(self._text, items))
        if name in names.joins_texts and not receiver:
            return "".join(map(self._text, arguments))
        if name in names.joins_paths and not is_of_a_string:
            return re.sub(r"(?<!:)//+", "/", "/".join(map(self._text, arguments)))
        return self._returned(call)

    def _returned(self, call: Expression) -> str | None:
        """What a function returns last. Earlier returns are for special cases."""
        place = function_called(self.evaluator, call)
        function = place and function_of(self.evaluator.table, place)
        if not place or not function or not (values := returned_by(self.evaluator, function)):
            return None
        outer = self.bindings
        self.bindings = {**outer, **bindings_of(self.evaluator, place, call)}
        try:
            text = self._text(values[-1])
        finally:
            self.bindings = outer
        return None if UNKNOWN_PART.fullmatch(text) else text

    def _formatted(self, template: Expression, arguments: Sequence[Expression]) -> str:
        named, waiting = self.options([each for each in arguments if each.kind == "pair"]), iter(arguments)

        def filled(found: re.Match[str]) -> str:
            name = found[1] or ""
            if found[0] in ("{{", "}}"):
                return found[0][0]
            at = template.text.encode().find(found[0].encode())
            if name.isidentifier() and name not in named and at >= 0:
                code = self.evaluator.table.code(template.file)  # the name is that of a variable
                return self._text(code.word(template.start + at + 1, name, template))
            argument = named.get(name) or next(waiting, None)
            return self._text(argument) if argument else unknown(name)

        return _PLACEHOLDER.sub(filled, self._text(template))


def _shown(expression: Expression) -> str:
    """The names that it starts with."""
    while expression.kind in ("operation", "choice", "index", "cast", "spread") and expression.parts:
        expression = expression.parts[0]
    links = expression.chain
    end = next(
        (position + 1 for position, each in enumerate(links) if each.kind != "name" and each.kind != "member"),
        len(links),
    )
    return ".".join(each.name for each in links[:end]) if links else expression.text
