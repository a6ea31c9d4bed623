"""What one definition calls, and where each callee is defined."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vera.lookup.order import file_order
from vera.records import CALLABLE_KINDS, FileEntry
from vera.references.frameworks.expressions import calls_between
from vera.references.frameworks.rows import rules
from vera.references.frameworks.web import Web
from vera.references.occurrences import Use
from vera.references.resolve.code import Code
from vera.references.resolve.resolution import Place, Resolution
from vera.references.resolve.resolver import Resolver
from vera.store.view import View
from vera.syntax.languages import languages

MAX_GUESSES = 20
_BARE_WORD = re.compile(rb"(?<![\w@$:.])[a-z_]\w*+[?!]?+(?!:)")


class Callee(NamedTuple):
    name: str
    use: Use
    places: tuple[Place, ...]
    route: str = ""  # that an HTTP request reaches


class Callees:
    def __init__(self, view: View, resolver: Resolver, web: Web) -> None:
        self._view = view
        self._resolver = resolver
        self._web = web
        self._guesses: dict[tuple[str, str, str], tuple[Place, ...]] = {}

    def of(self, place: Place) -> list[Callee]:
        """Each once, at its first call: certain ones, then uncertain ones, then those defined elsewhere."""
        code = self._resolver.table.code(place.file)
        start, end = code.line_start(place.symbol.start), code.line_start(place.symbol.end + 1)
        first: dict[object, Callee] = {}
        calls = self._resolver.table.deadline.gather(self._calls(code, start, end), place.file.path)
        for each in (*self._requests(code, start, end), *calls):
            first.setdefault((each.name, each.places, each.route, each.use.is_certain), each)
        return sorted(first.values(), key=lambda callee: (not callee.use.is_certain, not callee.places))

    def _requests(self, code: Code, start: int, end: int) -> Iterator[Callee]:
        for request in self._web.requests_between(code.file, start, end):
            handlers = self._web.handlers.of(request.route, request.method)
            members = [each for each in handlers if each.symbol.kind in CALLABLE_KINDS] or handlers
            use = Use(code.line(request.offset), request.offset, "call", request.is_certain, target=None)
            yield Callee(request.callee, use, tuple(members[:1]), request.route.title)

    def _calls(self, code: Code, start: int, end: int) -> Iterator[Callee]:
        for offset, name in sorted({*calls_between(code, start, end), *self._bare_calls(code, start, end)}):
            resolved = self._resolver.scopes.or_default(self._resolver.resolve(code, offset, name))
            if resolved.variable and code.receiver_end(offset) is None and not resolved.places:
                continue
            places = self._candidates(resolved, code, offset, name)
            use = Use(code.line(offset), offset, "call", resolved.is_certain and bool(places), target=None)
            yield Callee(name, use, places if use.is_certain else places[:MAX_GUESSES])
            for each in self._implementations(places, code.file) if use.is_certain else ():
                yield Callee(name, use._replace(is_certain=False), (each,))

    def _bare_calls(self, code: Code, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Where a call needs no parentheses, a word that names a method is one."""
        words = _BARE_WORD.finditer(code.source, start, end) if code.language.family in rules().bare_calls else ()
        for offset, name in ((each.start(), each[0].decode()) for each in words if not code.is_inert(each.start())):
            resolved = self._resolver.resolve(code, offset, name)
            if resolved.is_certain and any(each.symbol.kind in CALLABLE_KINDS for each in resolved.places):
                yield offset, name

    def _implementations(self, places: tuple[Place, ...], caller: FileEntry) -> list[Place]:
        """A call of an interface's method, or of one that subtypes override, may run any of theirs."""
        methods = (place for place in places if place.symbol.kind == "method")
        found = (
            each for method in methods for each in self._resolver.subtypes.overrides(method) or self._alike(method)
        )
        return [each for each in found if _may_call(caller, each.file)][:MAX_GUESSES]

    def _alike(self, method: Place) -> list[Place]:
        """In the types that fit its interface without naming it."""
        types = self._resolver.types
        owners = types.owner(method).places if languages()[method.file.language].structural_types else ()
        fitting = (each for owner in owners for each in self._resolver.subtypes.implementers(owner))
        return [
            each for owner in fitting for each in types.member_of(owner, method.symbol.name).places if each != method
        ]

    def _candidates(self, resolved: Resolution, code: Code, offset: int, name: str) -> tuple[Place, ...]:
        """An unknown member may be any definition of its name."""
        may_be_member = code.language.implicit_self or code.receiver_end(offset) is not None
        if resolved.is_certain or resolved.places or not may_be_member:
            plausible = self._plausible(resolved.places, code.file)
            return resolved.places if resolved.is_certain and not plausible else plausible
        key = (name, code.language.family, code.file.scope)
        if key not in self._guesses:
            table = self._resolver.table
            named = tuple(each for each in table.named(name, code.file) if not table.is_nested(each))
            self._guesses[key] = self._plausible(named, code.file)
        return self._guesses[key]

    def _plausible(self, places: tuple[Place, ...], caller: FileEntry) -> tuple[Place, ...]:
        found = (each for each in places if _may_call(caller, each.file))
        return tuple(sorted(found, key=lambda each: (file_order(self._view, each.file), each.symbol.line)))


def _may_call(caller: FileEntry, home: FileEntry) -> bool:
    """Source calls neither its tests nor a bundle by guess."""
    is_bundle = home.generated and home.scope == "runtime"
    return home.scope == caller.scope or not (is_bundle or home.scope == "tests")
