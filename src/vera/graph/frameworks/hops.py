"""Who sends what a handler receives, and which handlers a call sends to: events, jobs and RPC."""

import re
from collections.abc import Container, Iterator

from vera.graph.code import Code
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks import rpc
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.channels import Channel, Key, Sender, channel_named, receiving, rows
from vera.graph.frameworks.handlers import is_inline, place_of, run_by
from vera.graph.frameworks.keys import End, keys_of
from vera.graph.frameworks.procedures import METHODS, dotted_names, procedure_of
from vera.records import CALLABLE_KINDS, VALUE_KINDS, FileEntry
from vera.syntax.expressions import CALL_KINDS, Expression
from vera.syntax.languages import languages
from vera.terms import split_identifier

MAX_FILES_OF_A_KEY = 300
_DESCRIBING = ("xml", "graphql", "html")


class Hops:
    def __init__(self, evaluator: Evaluator, callers: Callers) -> None:
        self._evaluator = evaluator
        self._table = evaluator.table
        self._callers = callers

    def senders_to(self, handler: Place, uses: list[Expression], scopes: Container[str]) -> list[Sender]:
        """`uses` are the handler's own, of which some may register it."""
        keys = self._keys_of_inline(handler) if is_inline(handler.symbol) else list(self._keys_of_definition(handler))
        keys = [*keys, *(key for use in uses for key in self._keys_of_value(use.whole))]
        return self.senders_of(keys, scopes)

    def senders_of(self, keys: list[Key], scopes: Container[str]) -> list[Sender]:
        wanted = {key.identity for key in keys}
        files = dict.fromkeys(file for key in keys for file in self._files_near(key, scopes))
        found = (each for file in self._table.deadline.in_time(files) for each in self.senders_in(file, 0, file.size))
        return [each for each in found if each.key.identity in wanted]

    def senders_in(self, file: FileEntry, start: int, end: int) -> list[Sender]:
        gather = self._table.deadline.gather
        return self._table.remembered(
            (Sender, file, start, end), lambda: gather(self._senders(file, start, end), file.path)
        )

    def receivers_of(self, key: Key, sender: FileEntry) -> list[Place]:
        scopes = frozenset({"source", sender.scope})

        def find() -> list[Place]:
            files = (file for file in self._files_near(key, scopes) if self._may_receive(file, key.channel))
            found = (each for file in self._table.deadline.in_time(files) for each in self.receivers_in(file))
            return list(dict.fromkeys(handler for handler, own in found if own.identity == key.identity))

        return self._table.remembered((key, scopes), find)

    def _may_receive(self, file: FileEntry, channel: Channel) -> bool:
        """By its words, which need no parsing. A channel with a name has further ends, which its rows do not list."""
        code = self._table.code(file)
        ends = receiving(channel)
        return not channel.name.isdigit() or any(
            any(name in code.names.calls or name.encode() in code.words for name in row.calls)
            or any(each.name in row.methods for each in code.outline)
            or any(word.encode() in code.source for word in (*row.entries, *row.under))
            for row in ends
        )

    def is_registered(self, handler: Expression) -> bool:
        return bool(self._keys_of_value(handler))

    def inline_at(self, file: FileEntry, offset: int) -> Place | None:
        """The handler without a name that holds an offset."""
        code = self._table.code(file)
        if rows("receive", "calls").keys().isdisjoint(code.names.calls):
            return None
        functions = (
            each for each in code.at(offset).ancestors() if each.kind == "function" and each.role == "argument"
        )
        return next(filter(None, map(self._inline, functions)), None)

    def _senders(self, file: FileEntry, start: int, end: int) -> Iterator[Sender]:
        code = self._table.code(file)
        for offset, name in code.calls_between(start, end):
            imported = (each.name for each in self._evaluator.scopes.bindings(file).get(name, ()))
            for row in rows("send", "calls").get(next(imported, "") or name, ()):
                keys = keys_of(self._evaluator, row, End(code.at(offset).call), is_sent=True)
                yield from (Sender(key, file, offset) for key in keys)
        yield from rpc.senders_in(self._evaluator, code, start, end)

    def receivers_in(self, file: FileEntry) -> list[tuple[Place, Key]]:
        gather = self._table.deadline.gather
        return self._table.remembered((Key, file), lambda: gather(self._receivers(self._table.code(file)), file.path))

    def _receivers(self, code: Code) -> Iterator[tuple[Place, Key]]:
        for place in (Place(code.file, each) for each in code.outline if each.kind in CALLABLE_KINDS):
            yield from ((place, key) for key in self._keys_of_definition(place))
        calls = (code.at(at).call for name in rows("receive", "calls") for at in code.names.calls.get(name, ()))
        entries = (code.at(at) for name in rows("receive", "entries") for at in code.occurrences(name.encode()))
        values = [value for call in calls if call for value in call.positional]
        values += [each.parent.parts[-1] if each.role == "key" and each.parent else each for each in entries]
        for value in values:
            if keys := self._keys_of_value(value):
                handler = self._inline(value) if value.kind == "function" else run_by(self._evaluator, value)
                yield from ((handler, key) for key in keys if handler)

    def _keys_of_definition(self, place: Place) -> Iterator[Key]:
        """By its decorators, its name, or the object that it stands in."""
        evaluator, code, symbol = self._evaluator, self._table.code(place.file), place.symbol
        if symbol.kind not in CALLABLE_KINDS:
            return
        heading = code.source[code.line_start(symbol.start) : code.line_start(symbol.line + 1)] if symbol.role else b""
        is_marked = any(word.decode() in rows("receive", "calls") for word in re.findall(rb"\w+", heading))
        for call in code.decorators(symbol) if is_marked else ():
            for row in rows("receive", "calls").get(call.name, ()):
                yield from keys_of(evaluator, row, End(call, place))
        for row in rows("receive", "methods").get(symbol.name, ()) if symbol.owner else ():
            yield from keys_of(evaluator, row, End(None, place))
        yield from rpc.keys_of_method(evaluator, place) if symbol.kind == "method" else ()
        if code.language.object_literals and _may_stand_in_an_object(code):
            procedure, function = procedure_of(self._table, place), code.definition(symbol)
            names = dotted_names(self._table, self._callers, procedure) if procedure else []
            yield from (Key(channel_named("trpc"), name) for name in names)
            yield from self._keys_of_value(function) if function else ()

    def _keys_of_value(self, handler: Expression) -> list[Key]:
        """Of a function, or a name for one, that is handed to a call or stands in an object."""
        while (call := handler.parent and handler.role == "receiver" and handler.parent.call) and call.name == "bind":
            handler = call
        outer = handler.parent
        if outer and outer.kind in CALL_KINDS and handler.role == "argument":
            is_first = handler is outer.arguments[0]  # which is the key, unless the call's receiver is
            listening = rows("receive", "calls").get(outer.name, ())
            found = [(row, End(outer)) for row in listening if not is_first or "receiver" in row.key]
        else:
            entry = outer if outer and outer.kind == "pair" and handler.role == "value" else handler
            holder = entry.parent if entry.role == "item" else None
            name = (entry.part("key") or entry.part("name") or entry).content if holder else ""
            label = holder and holder.parent and (holder.parent.part("key") or holder.parent).name
            found = [
                (row, End(holder, name=name))
                for row in (*rows("receive", "entries").get(name, ()), *rows("receive", "under").get(label or "", ()))
            ]
        return [key for row, end in found for key in keys_of(self._evaluator, row, end)]

    def _inline(self, function: Expression) -> Place | None:
        if not (keys := self._keys_of_value(function)):
            return None
        return place_of(self._table.code(function.file), function, keys[0].title)

    def _keys_of_inline(self, place: Place) -> list[Key]:
        return [key for handler, key in self.receivers_in(place.file) if handler == place]

    def _files_near(self, key: Key, scopes: Container[str]) -> list[FileEntry]:
        """Those that spell a key, or use a constant that holds it."""
        text = key.text.rpartition(".")[2] if key.channel.name == "trpc" else key.text
        found = list(self._table.mentioning(" ".join(split_identifier(text)) if key.channel.folds else text))
        if key.channel.via == "job" and "." in text:  # it may be a task's module and name
            found += [each.file for each in self._table.in_family(text.rpartition(".")[2], "python")]
        found = _with_ends(found, scopes)[:MAX_FILES_OF_A_KEY]
        if not (key.home or key.channel.folds or key.channel.name == "trpc"):
            found = [each for each in found if _spells(self._table.code(each), text)]
        for code in map(self._table.code, self._table.deadline.in_time(list(found))):
            for name in {each for at in code.occurrences(text.encode()) for each in _holders(code, at, key)}:
                found += _with_ends(self._table.using(name), scopes)[:MAX_FILES_OF_A_KEY]
        return list(dict.fromkeys(found))


def _may_stand_in_an_object(code: Code) -> bool:
    """Whether any of a file's functions may be a procedure, or be handed to a listening call."""
    if _may_stand_in_an_object not in code.memory:
        keys = (*rows("receive", "entries"), *rows("receive", "under"))
        is_called = not code.names.calls.keys().isdisjoint([*METHODS, *rows("receive", "calls")])
        code.memory[_may_stand_in_an_object] = is_called or any(each.encode() in code.source for each in keys)
    return bool(code.memory[_may_stand_in_an_object])


def _holders(code: Code, offset: int, key: Key) -> Iterator[str]:
    """The constant that a string is given to, the type that extends a type, or the procedure that a key leads to."""
    line = code.line(offset)
    if code.is_inert(offset) or key.home:
        own = (each for each in code.outline if each.start <= line <= each.end)
        for symbol in own:
            if symbol.kind in VALUE_KINDS or (key.home and symbol.line == line and symbol.name != key.text):
                yield symbol.name


def _spells(code: Code, key: str) -> bool:
    """At the end of a string or a symbol, or as the name of a definition. A key such as `update` is in most files."""
    word, name = key.encode(errors="replace"), key.rpartition(".")[2]
    ends = (
        (code.source[at - 1 : at], code.source[at + len(word) : at + len(word) + 1]) for at in code.occurrences(word)
    )
    return any(before == b":" or after in b"'\"`" for before, after in ends) or any(
        each.name == name for each in code.outline
    )


def _with_ends(files: list[FileEntry], scopes: Container[str]) -> list[FileEntry]:
    code = (each for each in files if languages()[each.language].category == "code" or each.language in _DESCRIBING)
    return [each for each in code if each.scope in scopes and not each.is_bundle]
