"""SQL statements: those in a database's call, and those that a helper or a constant takes to one."""

import re
from collections.abc import Iterator

from vera.graph.code import Code
from vera.graph.evaluator.constants import Constants
from vera.graph.evaluator.conventions import strings
from vera.graph.evaluator.definitions import function_called
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.libraries import call_around
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import function_of, matched, parameters_of
from vera.graph.evaluator.variables import names_in
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.declarations import Declaration
from vera.graph.frameworks.rows import rules
from vera.graph.frameworks.statements import MAX_STATEMENT_LENGTH, is_a_statement, is_unmistakable, on_one_line
from vera.records import FileEntry, Site
from vera.syntax.expressions import Expression

MAX_WRAPPER_DEPTH = 4
_DATABASE_CALL = re.compile(rules().database_calls)
# C's functions that fill the buffer that is their first argument
_FILLS = ("sprintf", "snprintf", "strcpy")


class Statements:
    def __init__(self, evaluator: Evaluator, callers: Callers) -> None:
        self._evaluator = evaluator
        self._table = evaluator.table
        self._constants = Constants(evaluator)
        self._callers = callers
        self._forwards: dict[tuple[Place, Expression], bool] = {}

    def all(self) -> list[tuple[FileEntry, Site]]:
        deadline, files = self._table.deadline, self._table.marked("sql")
        marked = (each for file in deadline.in_time(files) for each in deadline.gather(self._marked(file), file.path))
        found = {(file.path, site.line): (file, site) for file, site in marked}
        listed = {(path, line) for (path, _), (_, site) in found.items() for line in range(site.line, site.end + 1)}
        for file in deadline.in_time(files):
            for home, site in deadline.gather(self._handed_on(file, listed), file.path):
                place = home.path, site.line
                if place not in listed or (place in found and found[place][1].value.split(".")[-1].isidentifier()):
                    found[place] = home, site
        return list(found.values())

    def _marked(self, file: FileEntry) -> Iterator[tuple[FileEntry, Site]]:
        code, covered = self._table.code(file), 0
        for read in (Declaration(self._constants, file, mark) for mark in code.marks("sql")):
            text = read.expression.text if "literal" in read.mark.settings else self._written(read.expression)
            # `execute(text("..."))` is one statement.
            if read.mark.start >= covered and (read.mark.kind == "sql.any" or is_a_statement(text)):
                covered, last = read.mark.end, code.line(read.mark.end - 1)
                yield file, Site("sql", read.line, max(read.line, last), on_one_line(text), "")

    def _written(self, expression: Expression, depth: int = 0) -> str:
        """The string that it is or starts with. What is joined to that stays as it is written."""
        value = self._filled(expression) or self._constants.followed(expression)
        code = self._table.code(value.file)
        if value.kind in ("string", "text"):
            return _heredoc(code, value).content
        if depth > 3 * MAX_WRAPPER_DEPTH:
            return value.text
        if value.kind == "operation" and (operands := value.each("operand")):
            rest = [
                self._written(each, depth + 1) if each.kind == "string" else f"{{{each.text}}}" for each in operands[1:]
            ]
            return " ".join([self._written(operands[0], depth + 1), *rest * (value.words != ["%"])])
        if value.kind not in ("call", "new", "list"):
            return expression.text
        firsts = filter(None, (value.receiver, *value.arguments[:1], *value.each("item")[:1]))
        return next(filter(is_a_statement, (self._written(each, depth + 1) for each in firsts)), expression.text)

    def _filled(self, buffer: Expression) -> Expression | None:
        function = buffer.enclosing("function") if buffer.kind == "name" and buffer.language.family == "c" else None
        earlier = (each for each in (function.walk() if function else ()) if each.end < buffer.start)
        calls = [each for each in earlier if each.kind == "call" and each.name in _FILLS]
        filling = (each for each in reversed(calls) if each.arguments and each.arguments[0].text == buffer.text)
        return next((text for each in filling for text in each.arguments if text.kind in ("string", "operation")), None)

    def _handed_on(self, file: FileEntry, listed: set[tuple[str, int]]) -> Iterator[tuple[FileEntry, Site]]:
        """Strings that can only be SQL, wherever they stand: a helper may take them to the database."""
        code = self._table.code(file)
        for start in code.names.inert[::2]:
            opening = code.source[start : start + MAX_STATEMENT_LENGTH].decode(errors="replace").lstrip("frFR@$\"'`")
            if not (is_a_statement(opening) or opening.startswith("<<")) or (file.path, code.line(start)) in listed:
                continue
            string = code.at(start)
            while string.parent and string.parent.kind in ("string", "operation") and string.parent.start >= start - 1:
                string = string.parent
            if string.kind not in ("string", "operation") or not is_unmistakable(
                text := on_one_line(self._written(string))
            ):
                continue
            for use in (string, *self._uses_of_holder(code, string)):
                call = next((each for each in _calls_around(use) if self._runs(each, use, _DATABASE_CALL, 0)), None)
                if call and call.head:
                    line = self._table.code(use.file).line(call.head.start)
                    yield (
                        use.file,
                        Site("sql", line, max(line, code.line(string.end - 1)) if use is string else line, text, ""),
                    )

    def _uses_of_holder(self, code: Code, string: Expression) -> list[Expression]:
        """Of the variable or the constant that a string is assigned to."""
        value = string.parent if string.parent and string.parent.kind == "call" else string
        target = value.parent.part("target") if value.parent and value.role == "value" else None
        if target and (own := self._table.on_line(target.name, code.file, code.line(target.start))):
            return self._callers.uses_of(own[0])
        return _later_uses(target) if target else []

    def _runs(self, call: Expression, argument: Expression, library_names: re.Pattern[str], depth: int) -> bool:
        """A library's call is judged by its name, and the project's by what it does with the argument."""
        if (function := function_called(self._evaluator, call)) is None:
            return bool(library_names.search(call.name))
        taken = matched(parameters_of(function_of(self._table, function)), call)
        given = (name for each, value in taken if each and value.holds(argument) for name in names_in(each.target))
        return depth < MAX_WRAPPER_DEPTH and any(self._is_forwarded(function, name, depth) for name in given)

    def _is_forwarded(self, function: Place, parameter: Expression, depth: int) -> bool:
        if (function, parameter) not in self._forwards:
            self._forwards[function, parameter] = False
            runs_sql, is_named_so = re.compile(rules().runs_sql), _DATABASE_CALL.search(function.symbol.name)
            self._forwards[function, parameter] = any(
                is_named_so or self._runs(call, use, runs_sql, depth + 1)
                for use in _uses_and_copies(parameter)
                for call in _calls_around(use)
            )
        return self._forwards[function, parameter]


def _heredoc(code: Code, string: Expression) -> Expression:
    """Ruby's stands on the lines below its opener. Any other string is itself."""
    if string.parts or not string.text.startswith("<<"):
        return string
    below = code.at(code.line_start(code.line(string.start) + 1))
    return below if below.kind == "string" else below.enclosing("string") or string


def _calls_around(argument: Expression) -> Iterator[Expression]:
    """Innermost first, up to one that only shows it."""
    while (call := call_around(argument)) and not re.search(
        rules().only_shows, call.name * (call.name not in strings().formats)
    ):
        yield from () if call.name in strings().formats else [call]
        argument = call


def _later_uses(name: Expression) -> list[Expression]:
    function = name.enclosing("function")
    later = (each for each in function.walk() if each.start > name.start and each.kind == "name") if function else ()
    return [each for each in later if each.text == name.text and not each.is_member_name]


def _uses_and_copies(name: Expression) -> list[Expression]:
    """Also the uses of variables that are made from it, as in `text = name.strip()`."""
    uses, seen = _later_uses(name), {name.text}
    for use in uses:
        holder = use.enclosing("bind", "assign", "function")
        if (copy := holder and holder.part("target")) and copy.text not in seen:
            seen.add(copy.text)
            uses += _later_uses(copy)
    return uses
