"""The string that an expression makes: through constants, joins, formats and small functions, in any file."""

import re
from collections.abc import Iterator, Sequence

from vera.references.frameworks.expressions import Expression, Step, Token, bare, options_in, whole_file
from vera.references.frameworks.names import Call, Named, Names
from vera.references.frameworks.rows import rules
from vera.references.resolve.resolution import Place

MAX_STEPS = 200
MAX_ALIASES = 8
MAX_WRAPPER_DEPTH = 4
MAX_TEXT_LENGTH = 1000
MAX_UNKNOWN_LENGTH = 40
UNKNOWN_PART = re.compile(r"\{\?[\w.]*\}")
_QUOTED = re.compile(r"""([a-zA-Z$@]{0,2}("{3}|'{3}|["'`]))(.*)\2""", re.DOTALL)
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sdvq]|\{(?!\?)(\w*)\}")
_RETURN = re.compile(rb"\breturn\b")
_ARROW = re.compile(rb"[^\n]*?(?:=>|\)(?:: \w+)? =(?!>))\s*(?=[^\s{])")
_EXPORTED = re.compile(rb"^(?:export default|module\.exports =)\s*", re.MULTILINE)
_AFTER_PATTERN = re.compile(rb"\s*=(?![=>])\s*")
_METHOD_CONSTANT = re.compile(r"\w+\.Method(Get|Post|Put|Patch|Delete|Head|Options)")
_REGEX_LITERAL = re.compile(r"/.+/[a-z]*|%r.+")


def unknown(name: str) -> str:
    """Stands in a string for a part that can't be worked out."""
    words = re.match(r"[\w.]*", re.sub(r"->|::|\?\.", ".", name).lstrip("$@&"))
    return f"{{?{words[0][:MAX_UNKNOWN_LENGTH] if words else ''}}}"


class Values:
    def __init__(self, names: Names) -> None:
        self.names = names
        self._steps_left = MAX_STEPS
        self._depth = 0
        self._open_functions: list[Place] = []

    def text(self, expression: Expression) -> str:
        self._steps_left = MAX_STEPS
        self._open_functions = []
        return self._text(expression)

    def texts(self, expression: Expression) -> list[str]:
        """Of each item of a list, or of the one value."""
        items = self.followed(expression).items()
        return [self.text(each) for each in ([expression] if items is None else items)]

    def through_callers(self, expression: Expression, depth: int = 0) -> Iterator[tuple[Call, Expression]]:
        """Where a string is made of a function's parameter: the calls that give it a value, and the string at each."""
        self.text(expression)
        for function in self._open_functions[:1] if depth < MAX_WRAPPER_DEPTH else ():
            for call in self.names.calls_of(function):
                bound = rebound(expression, function, call.bindings)
                self.text(bound)
                if not self._open_functions:
                    yield call, bound
                elif function not in self._open_functions:
                    yield from self.through_callers(bound, depth + 1)

    def followed(self, expression: Expression) -> Expression:
        """What a name was given, and so on, until that is no name."""
        for _ in range(MAX_ALIASES):
            if (value := self.value_of_name(expression)) is None:
                break
            expression = value
        return expression

    def given(self, expression: Expression) -> Expression:
        """What a loop's variable, or a member of it, stands for in this turn. Any other expression stays as it is."""
        is_bound = expression.chain and bare(expression.chain[0].name, expression.code) in expression.bindings
        return (is_bound and self.value_of_name(expression)) or expression

    def value_of_name(self, expression: Expression) -> Expression | None:
        steps, tokens = expression.chain, expression.tokens
        if len(tokens) > 1 and tokens[-1].text == "[" and (holder := expression.from_tokens(tokens[:-1])).chain:
            return self._member(holder, self._text(expression.inside(tokens[-1])))
        if not steps or tokens[0].kind == "string":
            return None
        last = steps[-1]
        given = last.arguments.split(",") if last.arguments else []
        if given and (last.name in rules().keeps_value or ".".join(each.name for each in steps) in rules().keeps_value):
            return given[0]
        holder = expression.at(expression.start, steps[-2:][0].end)
        if len(steps) > 1 and not last.arguments and not steps[-2].arguments and (found := self._member(holder, last)):
            return found
        if len(steps) > 1 and last.name in rules().trims:
            return holder
        if last.arguments:
            return None
        if len(steps) == 1 and (given_value := expression.bindings.get(bare(last.name, expression.code))):
            return given_value
        if (named := self.names.definition(expression.code, last)) is None:
            return None
        if parameter := self.names.parameter_of(named):
            self._open_functions.append(parameter[0])
        value = self._exported(named) or self.names.assigned(named) or self._taken_apart(named, last.name)
        if value and named.code is expression.code and not named.place:
            value.bindings = expression.bindings
        return value if value and (value.code, value.start) != (expression.code, expression.start) else None

    def options(self, arguments: Expression) -> dict[str, Expression]:
        """Keyword arguments, and the keys of objects among the arguments."""
        found: dict[str, Expression] = {}
        for argument in arguments.split(","):
            if pair := argument.pair():
                found.setdefault(*pair)
            else:
                found = options_in(argument) | found
        return found

    def _member(self, holder: Expression, key: Step | str) -> Expression | None:
        """Of an object that is written out: by its key, or by the place of its field in its type."""
        if self._depth >= MAX_ALIASES:
            return None
        self._depth += 1
        literal = self.followed(holder)
        self._depth -= 1
        if not literal.tokens or literal.tokens[-1].kind != "group":
            return None
        items = literal.items() or []
        if isinstance(key, str):
            return items[int(key)] if key.isdecimal() and int(key) < len(items) else options_in(literal).get(key)
        if literal.tokens[-1].text != "{":
            return None
        if not holder.code.language.embedding or any(each.pair() for each in items):
            return options_in(literal).get(key.name)
        position = self.names.position_of_field(holder.code, key)
        return items[position] if position is not None and position < len(items) else None

    def _exported(self, named: Named) -> Expression | None:
        """What a module stands for, where that has no name."""
        for code in map(self.names.table.code, named.module.files[:1] if named.module else ()):
            if found := _EXPORTED.search(code.source):
                return whole_file(code).statement_from(found.end())
        return None

    def _taken_apart(self, named: Named, name: str) -> Expression | None:
        """As in `const { name } = holder`."""
        code = named.code
        if named.module or code.source[: named.offset][-MAX_UNKNOWN_LENGTH:].rstrip()[-1:] not in (b"{", b",", b":"):
            return None
        opening = code.brackets.opening(named.offset)
        if opening is None or not (sign := _AFTER_PATTERN.match(code.source, code.brackets.ends[opening])):
            return None
        pattern, holder = whole_file(code).at(opening, sign.start()), whole_file(code).statement_from(sign.end())
        keys = (key for key, each in options_in(pattern).items() if each.source == name)
        return self._member(holder, next(keys, name))

    def _text(self, expression: Expression) -> str:
        self._steps_left -= 1
        tokens = expression.tokens
        if not tokens or self._steps_left < 0:
            return unknown("") if tokens else ""
        if all(each.kind == "string" for each in tokens):
            return "".join(self._string(expression, each) for each in tokens)[:MAX_TEXT_LENGTH]
        if tokens[0].text == ":" and len(tokens) == 2:
            return tokens[1].text.strip("\"'")
        if tokens[0].text in ("/", "%") and _REGEX_LITERAL.fullmatch(source := expression.source):
            return source[1 : source.rindex("/")].replace("\\/", "/") if source[0] == "/" else source[3:-1]
        if len(tokens) == 1 and tokens[0].text == "(":
            return self._text(expression.inside(tokens[0]))
        if only := _only_choice(expression):
            return self._text(only)
        if len(choices := expression.split("||", "??")) > 1 or any(each.text == "?" for each in tokens):
            return unknown(choices[0].source)
        if len(parts := expression.split("+", "<>", *rules().joins.get(expression.code.language.name, ()))) > 1:
            return "".join(map(self._text, parts))[:MAX_TEXT_LENGTH]
        if len(parts := expression.split("%")) == 2:
            return self._formatted(self._text(parts[0]), parts[1].items() or parts[1:])
        if separator := self._separator_and_items(expression):
            return self._text(separator[0]).join(map(self._text, separator[1]))[:MAX_TEXT_LENGTH]
        if len(tokens) == 3 and (verb := _METHOD_CONSTANT.fullmatch(expression.source)):
            return verb[1].upper()
        if value := self.value_of_name(expression):
            text = self._text(value)
            is_constant = tokens[-1].text.isupper()  # its name says more than its value's does
            return unknown(expression.source) if is_constant and UNKNOWN_PART.fullmatch(text) else text
        steps = expression.chain
        made = self._made_by_call(expression, steps) if steps else None
        return unknown(expression.source) if made is None else made

    def _separator_and_items(self, expression: Expression) -> tuple[Expression, list[Expression]] | None:
        """Of `items.join("/")` or `"/".join(items)`."""
        tokens = expression.tokens
        if len(tokens) < 4 or [each.text for each in tokens[-3:]] != [".", "join", "("]:
            return None
        sides = expression.from_tokens(tokens[:-3]), expression.inside(tokens[-1])
        separator, listed = sides if tokens[0].kind == "string" else sides[::-1]
        items = self.followed(listed).items()
        return (separator, items) if items else None

    def _string(self, expression: Expression, token: Token) -> str:
        if not (quoted := _QUOTED.fullmatch(token.text)):
            return token.text
        hole = rules().hole_in(expression.code.language.name, quoted[1])
        if hole is None:
            return quoted[3] if "r" in quoted[1].lower() else quoted[3].replace("\\\\", "\\")
        source, pieces = expression.code.source, []
        start, end = token.start + len(quoted[1]), token.end - len(quoted[2])
        for found in hole.finditer(source, start, end):
            pieces.append(source[start : found.start()].decode(errors="replace"))
            inner = found.lastindex and self._text(expression.at(*found.span(found.lastindex)))
            pieces.append(inner if isinstance(inner, str) else found[0][:1].decode())  # `{{` is a brace
            start = found.end()
        return "".join(pieces) + source[start:end].decode(errors="replace")

    def _made_by_call(self, expression: Expression, steps: list[Step]) -> str | None:
        last = steps[-1]
        arguments = last.arguments.split(",") if last.arguments else []
        if last.name in rules().uppers and (arguments or len(steps) > 1):
            text = self._text(arguments[0] if arguments else expression.at(expression.start, steps[-2].end))
            return text if UNKNOWN_PART.search(text) else text.upper()
        if last.arguments is None:
            return None
        if last.name == "nameof" and arguments:
            return arguments[0].tokens[-1].text
        if last.name in rules().formats and arguments:
            if expression.tokens[0].kind == "string":
                return self._formatted(self._string(expression, expression.tokens[0]), arguments)
            return self._formatted(self._text(arguments[0]), arguments[1:], arguments[0])
        if last.name in rules().joins_texts and len(steps) == 1:
            return "".join(map(self._text, arguments))
        if last.name in rules().joins_paths and expression.tokens[0].kind != "string":
            parts = [self._text(each) for each in arguments]
            return re.sub(r"(?<!:)//+", "/", "/".join(parts))
        function = self.names.function_called(expression.code, last)
        returned = self._returned(function) if function else None
        if function is None or returned is None:
            return None
        returned.bindings = self.names.bind(function, expression, last)
        text = self._text(returned)
        return None if UNKNOWN_PART.fullmatch(text) else text

    def _returned(self, function: Place) -> Expression | None:
        """What a function returns last. Earlier returns are for special cases."""
        code, offset, *_ = self.names.of_place(function)
        body = Expression(code, offset, code.line_start(function.symbol.end + 1))
        returns = [each for each in _RETURN.finditer(code.source, offset, body.end) if not code.is_inert(each.start())]
        found = returns[-1] if returns else _ARROW.match(code.source, offset)
        return body.statement_from(found.end()) if found else None

    def _formatted(self, template: str, arguments: Sequence[Expression], scope: Expression | None = None) -> str:
        named = dict(filter(None, (each.pair() for each in arguments)))
        waiting = iter(arguments)

        def filled(found: re.Match[str]) -> str:
            name = found[1] or ""
            if name.isidentifier() and name not in named and scope:  # the name is that of a variable
                at = scope.code.source.find(found[0].encode(), scope.start, scope.end) + 1
                return self._text(scope.at(at, at + len(name))) if at else found[0]
            argument = named.get(name) or next(waiting, None)
            return self._text(argument) if argument else unknown(name)

        pieces = re.split(r"(\{\{|\}\})", template)
        return "".join(each[0] if index % 2 else _PLACEHOLDER.sub(filled, each) for index, each in enumerate(pieces))


def _only_choice(expression: Expression) -> Expression | None:
    """Of `ready && url` or `ready ? url : null`, where the other choice is no string at all."""
    if any(each.text == "?" for each in expression.tokens):
        choices = [each for each in expression.split("?")[-1].split(":") if each.source not in ("null", "undefined")]
        return choices[0] if len(choices) == 1 else None
    return sides[-1] if len(sides := expression.split("&&")) > 1 and len(expression.split("||")) == 1 else None


def rebound(expression: Expression, function: Place, arguments: dict[str, Expression]) -> Expression:
    """With the arguments of one call of a function, which it or one of its own arguments stands in."""
    code = expression.code
    is_inside = (
        code.file == function.file and function.symbol.start <= code.line(expression.start) <= function.symbol.end
    )
    inner = {name: rebound(each, function, arguments) for name, each in expression.bindings.items()}
    return Expression(code, expression.start, expression.end, arguments | inner if is_inside else inner)
