"""Where the names in an expression are defined, and how a call's arguments meet a function's parameters."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from vera.lookup.names import last_name, spelling
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, Local
from vera.references.frameworks.expressions import Expression, Step, bare, destructured, whole_file
from vera.references.occurrences import Occurrences
from vera.references.resolve.code import Code
from vera.references.resolve.modules import Module
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver

_OWN_VALUE = re.compile(rb"[\w$]+ *:?=(?![=>])(?:(?!=>)[^\n;{])*")
_LONE_PARAMETER = re.compile(rb"[\w$]+\s*=\s*(?:async\s+)?([\w$]+)\s*=>")
_BEFORE_PARAMETERS = re.compile(rb"[^(\n]{0,300}\(|[\w?!]+(?= )")
_ASSIGNMENT = re.compile(rb"[\w$@]+(?:, \w+)*[\w.&'*<>\[\]|?: \t]{0,120}?(?:\{ ?get;[\w; ]*\} )?=(?![=>])\s*")
_OPENED = re.compile(rb"[ \t]*(?:async )?with ")
_RECEIVER = re.compile(r"(?:&(?:mut )?|mut )?(?:self|cls)\b|this\b")


class Named(NamedTuple):
    """What a name stands for: a variable, a symbol or a module. `offset` is that of the name where it is defined."""

    code: Code
    offset: int
    place: Place | None = None
    module: Module | None = None


class Call(NamedTuple):
    code: Code
    step: Step
    bindings: dict[str, Expression]  # its arguments, by the names of the parameters


class Names:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.table = resolver.table
        self._calls: dict[Place, list[Call]] = {}
        self._parameters: dict[Place, dict[str, Expression]] = {}

    def definition(self, code: Code, step: Step) -> Named | None:
        """A member of an unknown object is taken for the only definition of its name."""
        name = bare(step.name, code)
        offset = step.start + len(step.name.encode()) - len(name.encode())
        is_member = code.receiver_end(step.start) is not None
        if not is_member and (variable := _latest_variable(code, name, offset)):
            own = [
                each for each in self.table.in_file(name, code.file) if each.symbol.line == code.line(variable.offset)
            ]
            if (later := _latest_assignment(code, variable, offset)) is not None:
                return Named(code, later)
            return Named(code, variable.offset, own[0] if own else None)
        function = None if is_member else code.function_at(offset)
        if function and (parameter := self.parameters(Place(code.file, function)).get(name)):
            return Named(code, parameter.start)
        resolved = self.resolver.scopes.or_default(self.resolver.resolve(code, offset, name))
        if resolved.variable and not resolved.places:
            return Named(self.table.code(resolved.variable[0]), resolved.variable[1].offset)
        places = resolved.places
        if not places and is_member and not resolved.module and resolved.foreign in ("", "object"):
            places = tuple(each for each in self.table.named(name, code.file) if each.file.scope == code.file.scope)
        may_guess = is_member or code.language.visibility != "file"
        if places and (resolved.is_certain or (may_guess and len(places) == 1)):
            return self.of_place(places[0])
        module = resolved.module or (None if is_member else self._module_of_default(code, name))
        return Named(code, offset, module=module) if module else None

    def _module_of_default(self, code: Code, name: str) -> Module | None:
        """A default export may have no name, and then it is no symbol."""
        entries = self.resolver.scopes.bindings(code.file).get(name, ()) if code.language.family == "javascript" else ()
        defaults = (each for each in entries if each.module and code.source.endswith(b"import ", 0, each.offset))
        return next(
            (module for each in defaults if (module := self.resolver.scopes.module(code.file, each.module)).files), None
        )

    def of_place(self, place: Place) -> Named:
        code = self.table.code(place.file)
        start = code.line_start(place.symbol.line)
        word = re.compile(rb"(?<![\w$])%b(?!\w)" % re.escape(last_name(place.symbol.name).encode()))
        found = [each.start() for each in word.finditer(code.source, start, code.line_start(place.symbol.line + 1))]
        return Named(code, next(filter(code.is_inert, found), found[0] if found else start), place)

    def function_called(self, code: Code, step: Step) -> Place | None:
        named = self.definition(code, step)
        return named.place if named and named.place and named.place.symbol.kind in CALLABLE_KINDS else None

    def assigned(self, named: Named) -> Expression | None:
        """The value that a variable or a constant is given where it is defined."""
        is_value = not named.place or named.place.symbol.kind not in CALLABLE_KINDS | NAMESPACE_KINDS
        if named.module or not is_value or self.parameter_of(named):
            return None
        found = _ASSIGNMENT.match(named.code.source, named.offset)
        if not found and named.place and named.place.symbol.kind == "field":  # declared here, and set further down
            name = re.escape(named.place.symbol.name.encode())
            setting = rb"\.%b\s*=(?![=>])\s*" % name + (rb"|[{,]\s*%b:\s*" % name) * named.code.language.embedding
            settings = list(re.finditer(setting, named.code.source))
            found = settings[0] if len(settings) == 1 else None
        if not found and named.code.source.endswith(b" as ", 0, named.offset):
            found = _OPENED.match(named.code.source, named.code.line_start(named.code.line(named.offset)))
        return whole_file(named.code).statement_from(found.end()) if found else None

    def position_of_field(self, code: Code, step: Step) -> int | None:
        """Among those of its type."""
        named = self.definition(code, step)
        if not named or not named.place or not (owner := self.table.parent(named.place)):
            return None
        fields = (Place(named.code.file, each) for each in named.code.members(owner) if each.kind == "field")
        return sum(self.of_place(each).offset < named.offset for each in fields)

    def parameter_of(self, named: Named) -> tuple[Place, str] | None:
        """The function whose parameter a variable is, and the parameter's name."""
        if named.module or not (function := named.code.function_at(named.offset)):
            return None
        place = Place(named.code.file, function)
        for name, parameter in self.parameters(place).items():
            if parameter.start <= named.offset < parameter.end:
                return place, name
        return None

    def parameters(self, function: Place) -> dict[str, Expression]:
        if function not in self._parameters:
            self._parameters[function] = dict(self._read_parameters(function))
        return self._parameters[function]

    def bind(self, function: Place, caller: Expression, step: Step) -> dict[str, Expression]:
        parameters = self.parameters(function)
        bound = {name: sides[1] for name, each in parameters.items() if len(sides := each.split("=")) == 2}
        names = [name for name, each in parameters.items() if not _RECEIVER.match(each.source)]
        if (end := caller.code.receiver_end(step.start)) is not None and len(names) < len(parameters):
            bound[next(iter(parameters))] = caller.at(chain_start(caller.code, end), end)
        for position, argument in enumerate(step.arguments.split(",") if step.arguments else ()):
            if (pair := argument.pair()) and pair[0] in parameters:
                bound[pair[0]] = pair[1]
            elif position < len(names) and (pattern := parameters[names[position]]).source.startswith("{"):
                bound |= destructured(pattern, argument)
            elif position < len(names):
                bound[names[position]] = argument
        return bound

    def calls_of(self, function: Place) -> list[Call]:
        if function not in self._calls:
            self._calls[function] = [
                Call(code, step, self.bind(function, whole_file(code), step))
                for code, offset in self.uses_of(function)
                if (step := whole_file(code).call_at(offset))
            ]
        return self._calls[function]

    def uses_of(self, place: Place) -> Iterator[tuple[Code, int]]:
        """The certain ones, and all where nothing else has the name."""
        name = spelling(*place)
        is_distinct = len(self.table.named(name, place.file)) == 1 and len(name) > len("get")
        search = Occurrences(self.resolver, name, [place])
        files = search.files()
        for file in files:
            files += [each for each in search.follow_aliases(file) if each not in files]
            uses = (use for use in search.each_in(file) if use.kind != "import" and (use.is_certain or is_distinct))
            yield from ((self.table.code(file), use.offset) for use in uses)

    def _read_parameters(self, function: Place) -> Iterator[tuple[str, Expression]]:
        code, offset, *_ = self.of_place(function)
        whole = whole_file(code)
        if lone := _LONE_PARAMETER.match(code.source, offset):
            listed = whole.at(*lone.span(1))
        else:
            opening = _BEFORE_PARAMETERS.match(code.source, offset)
            listed = whole.statement_from(opening.end() if opening else offset, past_commas=True)
        for position, parameter in enumerate(listed.split(",")):
            words = [token for token in parameter.tokens if token.kind == "word"]
            words = [word for word in words if word.text.startswith("$")] or words
            declared = (
                name
                for word in words
                for name in [bare(word.text, code)]
                if any(word.start <= each.offset < word.end for each in _variables_from(code, name, word.start))
            )
            yield next(declared, words[0].text if words else str(position)), parameter


def _variables_from(code: Code, name: str, offset: int) -> list[Local]:
    variables = code.variables(name)
    return variables[(position := bisect_left(variables, (offset,))) : position + 1]


def _latest_variable(code: Code, name: str, offset: int) -> Local | None:
    """The last one assigned before an offset, in a block around it. What a branch only may assign comes second."""
    variables, in_a_branch = code.variables(name), None
    for index in reversed(range(bisect_left(variables, (offset + 1,)))):
        variable = variables[index]
        if variable.end:
            is_visible = variable.start <= offset < variable.end
        else:
            function = code.function_at(variable.offset)
            is_visible = function is None or function.start <= code.line(offset) <= function.end
        is_own_value = variable.offset < offset and _OWN_VALUE.fullmatch(code.source, variable.offset, offset)
        if is_visible and not is_own_value:
            if not _has_block_ended(code, variable.offset, offset):
                return variable
            in_a_branch = in_a_branch or variable
    return in_a_branch


def _latest_assignment(code: Code, variable: Local, use: int) -> int | None:
    """In most languages, giving a variable another value declares nothing, so the index doesn't hold it."""
    function = code.function_at(use)
    start = max(variable.offset, code.line_start(function.line) if function else 0)
    name = variable.name.encode()
    if code.source.find(b"%b = " % name, start + 1, use) < 0:
        return None
    found = re.compile(rb"\n[ \t]*(%b) = " % re.escape(name)).finditer(code.source, start, use)
    offsets = (each.start(1) for each in reversed(list(found)) if not code.is_inert(each.start(1)))
    before = (each for each in offsets if not _OWN_VALUE.fullmatch(code.source, each, use))
    return next((each for each in before if not _has_block_ended(code, each, use)), None)


def _has_block_ended(code: Code, assignment: int, use: int) -> bool:
    indent = assignment - code.line_start(code.line(assignment))
    is_first_on_its_line = code.source[assignment - indent : assignment].isspace()
    return is_first_on_its_line and bool(
        re.compile(rb"\n[ \t]{0,%d}\w" % (indent - 1)).search(code.source, assignment, use)
    )


def chain_start(code: Code, end: int) -> int:
    """Where the chain of names and calls starts that ends at an offset."""
    while True:
        opening = code.opening_parenthesis(end) if code.source[end - 1 : end] == b")" else end
        start = code.word_before(code.before_type_arguments(opening or end))[0]
        if (before := code.receiver_end(start)) is None or before >= end:
            return start
        end = before
