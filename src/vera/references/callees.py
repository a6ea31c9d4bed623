"""What one definition calls, and where each callee is defined."""

from typing import NamedTuple

from vera.lookup.definitions import Definition
from vera.lookup.order import file_order
from vera.records import FileEntry
from vera.references.occurrences import Use
from vera.references.resolve.code import Code
from vera.references.resolve.resolution import Place, Resolution
from vera.references.resolve.resolver import Resolver

MAX_GUESSES = 20


class Callee(NamedTuple):
    name: str
    use: Use
    places: tuple[Place, ...]


def callees_of(definition: Definition, resolver: Resolver) -> list[Callee]:
    """Each once, at its first call: certain ones, then uncertain ones, then those defined elsewhere."""
    view, file, symbol = definition
    code = resolver.table.code(file)
    start, end = code.line_start(symbol.start), code.line_start(symbol.end + 1)
    calls = (
        (offset, name) for name, offsets in code.names.calls.items() for offset in offsets if start <= offset < end
    )
    first: dict[object, Callee] = {}
    for offset, name in sorted(calls):
        resolved = resolver.scopes.or_default(resolver.resolve(code, offset, name))
        if resolved.variable and code.receiver_end(offset) is None and not resolved.places:
            continue
        candidates = _candidates(resolved, resolver, code, offset, name)
        places = tuple(sorted(candidates, key=lambda each: (file_order(view, each.file), each.symbol.line)))
        is_certain = resolved.is_certain and bool(places)
        use = Use(code.line(offset), offset, "call", is_certain, target=None)
        first.setdefault((name, places, is_certain), Callee(name, use, places if is_certain else places[:MAX_GUESSES]))
    return sorted(first.values(), key=lambda callee: (not callee.use.is_certain, not callee.places))


def _candidates(resolved: Resolution, resolver: Resolver, code: Code, offset: int, name: str) -> tuple[Place, ...]:
    """An unknown member may be any definition of its name."""
    places = resolved.places
    may_be_member = code.language.implicit_self or code.receiver_end(offset) is not None
    if not resolved.is_certain and not places and may_be_member:
        places = tuple(each for each in resolver.table.named(name, code.file) if not resolver.table.is_nested(each))
    plausible = tuple(each for each in places if _may_call(code.file, each.file))
    return places if resolved.is_certain and not plausible else plausible


def _may_call(caller: FileEntry, home: FileEntry) -> bool:
    """Source calls neither its tests nor a bundle by guess."""
    is_bundle = home.generated and home.scope == "runtime"
    return home.scope == caller.scope or not (is_bundle or home.scope == "tests")
