"""SQL statements: those in a database's call, and those that a helper or a constant takes to one."""

import re
from collections.abc import Iterator

from vera.records import FileEntry, Site
from vera.references.frameworks.expressions import Step, calls_between, whole_file
from vera.references.frameworks.names import Names
from vera.references.frameworks.rows import rules
from vera.references.resolve.code import Code
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver
from vera.syntax.marks import mark_of

MAX_WRAPPER_DEPTH = 4
MAX_CALL_BYTES = 300
MAX_NAME_BYTES = 200
_ASSIGNED_TO = re.compile(rb"([\w$]+)(?:[ \t]*:[ \t]*[\w&' ]+| string)?[ \t]*:?=\s*\(?\s*(?:[\w.!]+\(\s*)?\Z")
_COPIED_TO = re.compile(rb"(\w+)(?:: \w+)? :?= [^=;]*\Z")
_DATABASE_CALL = re.compile(r"(?i)quer(?:y|ies)|sql|exec")


def find_statements(resolver: Resolver) -> list[tuple[FileEntry, Site]]:
    snapshot, finder = resolver.table.snapshot, _Finder(resolver)
    found = {(file.path, site.line): (file, site) for file, site in snapshot.sites("sql")}
    listed = {(path, line) for (path, _), (_, site) in found.items() for line in range(site.line, site.end + 1)}
    for file, site in snapshot.sites("sql.string"):
        calls = () if (file.path, site.line) in listed else finder.calls_that_run(file, site)
        for code, call in resolver.table.deadline.gather(calls, file.path):
            place = code.file.path, code.line(call.start)
            is_named_only = place in found and found[place][1].value.split(".")[-1].isidentifier()
            if place not in listed or is_named_only:
                end = max(place[1], site.end) if code.file == file and place[1] <= site.line else place[1]
                found[place] = code.file, Site("sql", place[1], end, site.value, "")
    return list(found.values())


class _Finder:
    def __init__(self, resolver: Resolver) -> None:
        self._table = resolver.table
        self._names = Names(resolver)
        self._forwards: dict[tuple[Place, str], bool] = {}

    def calls_that_run(self, file: FileEntry, string: Site) -> Iterator[tuple[Code, Step]]:
        code, start = self._table.code(file), mark_of(string).start
        for user, offset in [(code, start), *self._uses_of_holder(code, start)]:
            calls = self._calls_around(user, offset)
            if call := next((each for each in calls if self._runs(user, each, offset, _DATABASE_CALL, 0)), None):
                yield user, call

    def _uses_of_holder(self, code: Code, start: int) -> Iterator[tuple[Code, int]]:
        """Of the variable or the constant that a string is assigned to."""
        if not (assigned := _ASSIGNED_TO.search(code.source, max(0, start - MAX_NAME_BYTES), start)):
            return
        name, line = assigned[1].decode(errors="replace"), code.line(assigned.start())
        if own := [each for each in self._table.in_file(name, code.file) if each.symbol.line == line]:
            yield from self._names.uses_of(own[0])
        elif function := code.function_at(start):
            later = _uses_between(code, name, start, code.line_start(function.end + 1))
            yield from ((code, offset) for offset in later)

    def _calls_around(self, code: Code, offset: int) -> Iterator[Step]:
        """Those that have an offset among their arguments, innermost first."""
        for start, _ in reversed(calls_between(code, offset - MAX_CALL_BYTES, offset)):
            call = whole_file(code).call_at(start)
            if call and call.arguments and call.arguments.start <= offset < call.end:
                between = code.source[call.arguments.start : offset]
                if call.name in rules().formats:
                    continue
                if re.search(rules().only_shows, call.name) or re.search(rb"=>|->|\bfunc|\bdo\b", between):
                    return
                yield call

    def _runs(self, code: Code, call: Step, offset: int, library_names: re.Pattern[str], depth: int) -> bool:
        """A library's call is judged by its name, and the project's by what it does with the argument."""
        if (function := self._names.function_called(code, call)) is None:
            return bool(library_names.search(call.name))
        bound = self._names.bind(function, whole_file(code), call).items()
        given = (name for name, each in bound if each.code is code and each.start <= offset < each.end)
        return depth < MAX_WRAPPER_DEPTH and any(self._is_forwarded(function, name, depth) for name in given)

    def _is_forwarded(self, function: Place, parameter: str, depth: int) -> bool:
        if (function, parameter) not in self._forwards:
            self._forwards[function, parameter] = False
            code = self._table.code(function.file)
            start, end = self._names.parameters(function)[parameter].end, code.line_start(function.symbol.end + 1)
            runs_sql = re.compile(rules().runs_sql)
            is_named_so = _DATABASE_CALL.search(function.symbol.name)
            self._forwards[function, parameter] = any(
                is_named_so or self._runs(code, call, offset, runs_sql, depth + 1)
                for offset in _uses_and_copies(code, parameter, start, end)
                for call in self._calls_around(code, offset)
            )
        return self._forwards[function, parameter]


def _uses_and_copies(code: Code, name: str, start: int, end: int) -> list[int]:
    """Also the uses of variables that are made from it, as in `text = name.strip()`."""
    offsets, seen = _uses_between(code, name, start, end), {name}
    for offset in offsets:
        copy = _COPIED_TO.search(code.source, code.line_start(code.line(offset)), offset)
        if copy and (word := copy[1].decode(errors="replace")) not in seen:
            seen.add(word)
            offsets += _uses_between(code, word, offset, end)
    return offsets


def _uses_between(code: Code, name: str, start: int, end: int) -> list[int]:
    words = re.compile(rb"(?<![\w.])%b(?!\w)" % re.escape(name.encode())).finditer(code.source, start, end)
    return [each.start() for each in words if not code.is_inert(each.start())]
