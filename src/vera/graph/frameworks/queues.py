"""Queues and channels within one process: where something is put in, and where it is taken out."""

import re
from collections.abc import Iterator

from vera.graph.code import Code
from vera.graph.evaluator.definitions import definition, function_called
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import function_of, matched, parameters_of
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.rows import rules
from vera.records import VALUE_KINDS, FileEntry
from vera.syntax.expressions import Expression

_ARROW = b"<-"
_SIDES = ("Reader", "Writer")  # of a .NET channel


class Queues:
    def __init__(self, evaluator: Evaluator, callers: Callers) -> None:
        self._evaluator, self._table, self._callers = evaluator, evaluator.table, callers

    def puts_in(self, code: Code, start: int, end: int) -> Iterator[tuple[int, Place]]:
        """The offset of each, and the field or the variable that holds its queue."""
        for queue in self._ends(code, start, end, rules().queue_puts, is_taken=False):
            if place := self._holder(queue):
                yield (queue.head or queue).start, place

    def takers_of(self, queue: Place) -> Iterator[tuple[FileEntry, int]]:
        """Also in a function that it is handed to."""
        for use in (each.whole for each in self._callers.sure_uses_near(queue)):
            code = self._table.code(use.file)
            if use.role == "argument" and use.parent and (taker := function_called(self._evaluator, use.parent)):
                given = matched(parameters_of(function_of(self._table, taker)), use.parent)
                names = {each.target.text for each, value in given if each and value is use}
                code = self._table.code(taker.file)
                found = [each for each in self._taken(code, *code.span(taker.symbol)) if each.text in names]
            else:
                line = code.line(use.start)
                found = [
                    each for each in self._taken(code, code.line_start(line), code.line_start(line + 1)) if each is use
                ]
            yield from ((each.file, each.start) for each in found)

    def putters_for(self, code: Code, start: int, end: int) -> Iterator[tuple[FileEntry, int]]:
        """Where something is put into the queues that a span takes from."""
        for queue in filter(None, map(self._holder, self._taken(code, start, end))):
            for file in dict.fromkeys(each.file for each in self._callers.sure_uses_near(queue)):
                puts = self.puts_in(self._table.code(file), 0, file.size)
                yield from ((file, offset) for offset, own in puts if own == queue)

    def _taken(self, code: Code, start: int, end: int) -> Iterator[Expression]:
        yield from self._ends(code, start, end, rules().queue_takes, is_taken=True)
        for offset in code.occurrences(b" range ", start, end) if code.file.language == "go" else ():
            yield from (loop.each("value") if (loop := code.at(offset)).kind == "loop" else ())

    def _ends(self, code: Code, start: int, end: int, calls: str, *, is_taken: bool) -> Iterator[Expression]:
        for offset, name in code.calls_between(start, end):
            if re.fullmatch(calls, name) and (queue := code.at(offset).receiver):
                yield (queue.receiver if queue.name in _SIDES else None) or queue
        for arrow in code.occurrences(_ARROW, start, end) if code.file.language == "go" else ():
            around = code.at(arrow)
            if around.kind in ("operation", "bind"):
                yield from (*around.each("operand"), *around.each("value")) if is_taken else ()
            elif not is_taken and not code.is_inert(arrow):
                yield code.at(len(code.source[:arrow].rstrip()) - 1).whole

    def _holder(self, queue: Expression) -> Place | None:
        """A map has `put` and `get` too, so its definition must speak of a queue."""
        named = definition(self._evaluator, queue) if queue.kind in ("name", "member") else None
        if not named or not named.place or named.place.symbol.kind not in VALUE_KINDS:
            return None
        line = self._table.code(named.place.file).lines[named.place.symbol.line - 1]
        return named.place if re.search(rules().queue_types.encode(), line) else None
