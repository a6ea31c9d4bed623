"""The code that a mount puts under its prefix: a router's variable, a function, a class or a whole file."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from vera.graph.evaluator.constants import UNKNOWN_PART, Constants
from vera.graph.evaluator.definitions import Named, assigned, definition, named_at
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.modules import Module, closeness
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.graph.frameworks.declarations import Declaration
from vera.records import FileEntry
from vera.syntax.expressions import Expression

MAX_DEPTH = 6
# Wider than any group in the file, so that it holds them all.
_WHOLE_FILE = (-1, 2**40)
_LOADERS = ("require", "import", "import_module", "include", "getattr")


class Region(NamedTuple):
    file: FileEntry
    start: int
    end: int


def region_of(table: SymbolTable, place: Place) -> Region:
    return Region(place.file, *table.code(place.file).span(place.symbol))


class Targets:
    def __init__(self, evaluator: Evaluator, declarations: Sequence[Declaration]) -> None:
        self._evaluator = evaluator
        self._scopes = evaluator.scopes
        self._constants = Constants(evaluator)  # of the mount that is being followed
        self._declarations = declarations

    def of(self, mount: Declaration) -> list[Region]:
        found, self._constants = [], mount.constants
        for target in map(mount.constants.bound, mount.parts("target")):
            if "labelled" in mount.mark.settings:
                found += [each for label in mount.constants.texts(target) for each in self._labelled.get(label, ())]
            else:
                found += [Region(target.file, *target.span), *self._regions(target, 0)]
                found += self._labelled.get(mount.constants.text(target), ()) if self._labelled else ()
        return [each for each in found if mount.file.scope != "tests" or each.file.scope == "tests"]

    def is_blind(self, mount: Declaration) -> bool:
        """Whether it mounts what only the running program knows, as in a loop over a folder's files."""
        target = mount.part("target")
        if target is None or not target.chain or mount.constants.bindings or not any(mount.paths()):
            return False
        first = target.chain[0]
        if first.arguments:
            is_loaded = first.name in _LOADERS and not mount.constants.known_text(first.arguments[0])
            return is_loaded and len(self.of(mount)) == 1
        named = definition(self._evaluator, first)
        if named is None or named.place or named.module:
            return False
        value = assigned(self._evaluator, named)
        return value is None or any(each.name in _LOADERS for each in value.chain)

    def _regions(self, target: Expression | None, depth: int) -> Iterator[Region]:
        if depth > MAX_DEPTH or target is None:
            return
        if target.kind in ("pair", "cast", "spread"):
            yield from self._regions(target.part("value"), depth + 1)
        elif target.kind == "list" and target.text.startswith("("):  # `(patterns, "name")`
            yield from self._regions(target.part("item"), depth + 1)
        elif target.kind in ("list", "operation"):
            yield from self._files_named(target)
            yield from (
                each for item in target.parts if item.kind != "string" for each in self._regions(item, depth + 1)
            )
        elif target.chain:
            yield from () if self._declares_routes(target) else self._of_chain(target, depth)
        else:
            yield from self._files_named(target)

    def _of_chain(self, target: Expression, depth: int) -> Iterator[Region]:
        """`users.router`, `router.routes()`, `build(db)` or `guard(router)`."""
        code = self._evaluator.table.code(target.file)
        for link in reversed(target.chain):
            inner = link.callee if link.kind == "call" and not link.head and link.callee else link  # `require("x")(db)`
            if entry := next(filter(None, map(code.import_in, inner.arguments[:1])), None):
                yield from self._of_import(self._scopes.module(code.file, entry.module))
                return
            named = self._in_given_module(link) or definition(self._evaluator, link)
            if named and named.module:
                yield from _whole_files(named.module)
            elif named and (value := assigned(self._evaluator, named)):
                yield Region(value.file, min(named.name.start, value.start), value.end)
                # A variable stands for what it is given, unless that is a group of another router.
                yield from () if (value.file.path, value.start) in self._subrouters else self._regions(value, depth + 1)
            elif named and named.place:
                yield region_of(self._evaluator.table, named.place)
            elif not named and (entries := self._scopes.bindings(code.file).get(link.name)) and entries[0].module:
                yield from _whole_files(self._scopes.module(code.file, entries[0].module))
            yield from self._regions(link.positional[-1] if link.positional else None, depth + 1)
            if named:
                return

    def _in_given_module(self, link: Expression) -> Named | None:
        """As in `module.router`, where a loop gives the module."""
        given = self._constants.bound(link.receiver) if link.receiver else None
        named = definition(self._evaluator, given) if given is not link.receiver else None
        if not named or not named.module:
            return None
        places = self._scopes.in_module(named.module, link.name, link.file).places
        return named_at(self._evaluator, places[0]) if places else named

    def _declares_routes(self, target: Expression) -> bool:
        """A chain of a router's own calls says itself what is in it."""
        spans = self._declared_at.get(target.file.path, [])
        starting_inside = spans[bisect_left(spans, (target.start,)) : bisect_left(spans, (target.end,))]
        return any(end <= target.end for _, end in starting_inside)

    def _of_import(self, module: Module) -> Iterator[Region]:
        yield from _whole_files(module)
        default = self._scopes.default_of(module)
        for place in default.places if default else ():
            if place.file not in module.files:
                yield region_of(self._evaluator.table, place)

    def _files_named(self, target: Expression) -> Iterator[Region]:
        """By a module's name, or by the end of a path."""
        if not any(each.kind in ("string", "symbol") for each in (target, *target.parts)):
            return
        name, user = self._constants.text(target), target.file
        ending = posixpath.normpath("/" + UNKNOWN_PART.split(name)[-1].lstrip("./"))
        endings = (ending, ending + posixpath.splitext(user.path)[1])
        files = [file for file in self._files if file != user and ending != "/" and f"/{file.path}".endswith(endings)]
        nearest = sorted(files, key=lambda file: (-closeness(file.path, user.path), len(file.path)))[:1]
        # A dotted name may end in a variable of its module.
        modules = (self._scopes.module(user, each) for each in (name, name.rpartition(".")[0]) if each.strip("./"))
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
                found.setdefault(each.constants.text(label), []).append(
                    Region(each.file, each.mark.start, each.mark.end)
                )
        return found


def _whole_files(module: Module) -> list[Region]:
    return [Region(file, *_WHOLE_FILE) for file in module.files]
