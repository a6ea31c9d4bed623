"""The code that a mount puts under its prefix: a router's variable, a function, a class or a whole file."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from vera.records import FileEntry
from vera.references.frameworks.declarations import Declaration
from vera.references.frameworks.expressions import Expression, Step
from vera.references.frameworks.names import Named
from vera.references.frameworks.values import UNKNOWN_PART, Values
from vera.references.resolve.modules import Module, closeness
from vera.references.resolve.resolution import Place
from vera.references.resolve.symbol_table import SymbolTable

MAX_DEPTH = 6
# Wider than any group in the file, so that it holds them all.
_WHOLE_FILE = (-1, 2**40)


class Region(NamedTuple):
    file: FileEntry
    start: int
    end: int


def region_of(table: SymbolTable, place: Place) -> Region:
    code = table.code(place.file)
    return Region(place.file, code.line_start(place.symbol.start), code.line_start(place.symbol.end + 1))


class Targets:
    def __init__(self, values: Values, declarations: Sequence[Declaration]) -> None:
        self._values = values
        self._names = values.names
        self._declarations = declarations

    def of(self, mount: Declaration) -> list[Region]:
        found = []
        for target in map(self._values.given, mount.parts("target")):
            if "labelled" in mount.mark.settings:
                found += [each for label in self._values.texts(target) for each in self._labelled.get(label, ())]
            else:
                found += [Region(target.code.file, target.start, target.end), *self._regions(target, 0)]
                found += self._labelled.get(self._values.text(target), ()) if self._labelled else ()
        return [each for each in found if mount.file.scope != "tests" or each.file.scope == "tests"]

    def is_blind(self, mount: Declaration) -> bool:
        """Whether it mounts what only the running program knows, as in a loop over a folder's files."""
        target = mount.part("target")
        if target is None or not target.chain or mount.bindings or not any(mount.paths()):
            return False
        first = target.chain[0]
        if first.arguments:
            is_loaded = first.name in ("require", "import", "import_module", "include")
            return is_loaded and "{?" in self._values.text(first.arguments) and len(self.of(mount)) == 1
        named = self._names.definition(target.code, first)
        if named is None or named.place or named.module:
            return False
        value = self._names.assigned(named)
        return value is None or value.source.startswith(("require(", "await import(", "import", "getattr("))

    def _regions(self, target: Expression, depth: int) -> Iterator[Region]:
        if depth > MAX_DEPTH or not target.tokens:
            return
        if pair := target.pair():
            yield from self._regions(pair[1], depth + 1)
        elif len(target.tokens) == 1 and target.tokens[0].text == "(":  # `(patterns, "name")`
            yield from (each for item in (target.items() or [])[:1] for each in self._regions(item, depth + 1))
        elif target.items() is not None or len(target.split("+")) > 1:
            yield from self._files_named(target)
            items = target.items() or target.split("+")
            yield from (each for item in items for each in self._regions(item, depth + 1) if len(item.chain))
        elif target.chain and target.tokens[0].kind != "string" and not target.source.startswith("__DIR__"):
            yield from () if self._declares_routes(target) else self._of_chain(target, depth)
        else:
            yield from self._files_named(target)

    def _of_chain(self, target: Expression, depth: int) -> Iterator[Region]:
        """`users.router`, `router.routes()`, `build(db)` or `guard(router)`."""
        code = target.code
        for step in reversed(target.chain):
            if step.arguments and (entry := code.import_at_argument(step.arguments.start - 1)):
                yield from self._of_import(self._names.resolver.scopes.module(code.file, entry.module))
                return
            if named := self._in_given_module(target, step) or self._names.definition(code, step):
                if named.module:
                    yield from _whole_files(named.module)
                elif value := self._names.assigned(named):
                    yield Region(named.code.file, named.offset, value.end)
                    yield from (
                        self._regions(value, depth + 1) if value.items() is not None else self._made_by(value, depth)
                    )
                elif named.place:
                    yield region_of(self._names.table, named.place)
                yield from self._wrapped(step, depth)
                return
            if (entries := self._names.resolver.scopes.bindings(code.file).get(step.name)) and entries[0].module:
                yield from _whole_files(self._names.resolver.scopes.module(code.file, entries[0].module))
            yield from self._wrapped(step, depth)

    def _in_given_module(self, target: Expression, step: Step) -> Named | None:
        """As in `module.router`, where a loop gives the module."""
        given = target.bindings.get(target.chain[0].name) if step in target.chain[1:2] else None
        named = self._names.definition(given.code, given.chain[-1]) if given and given.chain else None
        if not named or not named.module:
            return None
        places = self._names.resolver.scopes.in_module(named.module, step.name, target.code.file).places
        return self._names.of_place(places[0]) if places else named

    def _declares_routes(self, target: Expression) -> bool:
        """A chain of a router's own calls says itself what is in it."""
        spans = self._declared_at.get(target.code.file.path, [])
        starting_inside = spans[bisect_left(spans, (target.start,)) : bisect_left(spans, (target.end,))]
        return any(end <= target.end for _, end in starting_inside)

    def _of_import(self, module: Module) -> Iterator[Region]:
        yield from _whole_files(module)
        default = self._names.resolver.scopes.default_of(module)
        for place in default.places if default else ():
            if place.file not in module.files:
                yield region_of(self._names.table, place)

    def _made_by(self, value: Expression, depth: int) -> Iterator[Region]:
        """A variable stands for what it is given, unless that is a group of another router."""
        is_group = (value.code.file.path, value.start) in self._subrouters
        return iter(()) if is_group else self._regions(value, depth + 1)

    def _wrapped(self, call: Step, depth: int) -> Iterator[Region]:
        arguments = call.arguments.split(",") if call.arguments else []
        if arguments and not arguments[-1].pair():
            yield from self._regions(arguments[-1], depth + 1)
        elif arguments and not arguments[0].pair():
            yield from self._regions(arguments[0], depth + 1)

    def _files_named(self, target: Expression) -> Iterator[Region]:
        """By a module's name, or by the end of a path."""
        if not any(token.kind == "string" or token.text == ":" for token in target.tokens):
            return
        name, user = self._values.text(target), target.code.file
        ending = posixpath.normpath("/" + UNKNOWN_PART.split(name)[-1].lstrip("./"))
        files = [file for file in self._files if file != user and ending != "/"]
        files = [
            file for file in files if f"/{file.path}".endswith((ending, ending + posixpath.splitext(user.path)[1]))
        ]
        nearest = sorted(files, key=lambda file: (-closeness(file.path, user.path), len(file.path)))[:1]
        # A dotted name may end in a variable of its module.
        modules = (
            self._names.resolver.scopes.module(user, each)
            for each in (name, name.rpartition(".")[0])
            if each.strip("./")
        )
        declaring = (each for each in modules if self._files.intersection(each.files))
        yield from _whole_files(next(declaring, Module(tuple(nearest))))

    @cached_property
    def _declared_at(self) -> dict[str, list[tuple[int, int]]]:
        found: dict[str, list[tuple[int, int]]] = {}
        for each in sorted(self._declarations, key=lambda each: each.mark.start):
            if each.mark.kind != "route.router":
                found.setdefault(each.file.path, []).append((each.mark.start, each.mark.end))
        return found

    @cached_property
    def _files(self) -> set[FileEntry]:
        return {each.file for each in self._declarations}

    @cached_property
    def _subrouters(self) -> set[tuple[str, int]]:
        made = (each for each in self._declarations if each.mark.kind == "route.router" and "router" in each.mark.parts)
        return {(each.file.path, each.mark.start) for each in made}

    @cached_property
    def _labelled(self) -> dict[str, list[Region]]:
        found: dict[str, list[Region]] = {}
        for each in self._declarations:
            if label := each.part("label"):
                found.setdefault(self._values.text(label), []).append(Region(each.file, each.mark.start, each.mark.end))
        return found


def _whole_files(module: Module) -> list[Region]:
    return [Region(file, *_WHOLE_FILE) for file in module.files]
