"""What one definition calls, and where each callee is defined."""

from typing import NamedTuple

from vera.lookup.definitions import Definition
from vera.lookup.order import file_order
from vera.records import FileEntry
from vera.references.occurrences import Use
from vera.references.resolve.code import Code
from vera.references.resolve.meaning import Meaning, Place
from vera.references.resolve.resolver import Resolver

MAX_GUESSES = 20


class Callee(NamedTuple):
    name: str
    use: Use
    places: tuple[Place, ...]


def callees_of(definition: Definition, resolver: Resolver) -> list[Callee]:
    """Each once, at its first call: certain ones, then doubtful ones, then those defined elsewhere."""
    view, file, symbol = definition
    code = resolver.catalog.code(file)
    start, end = code.line_start(symbol.start), code.line_start(symbol.end + 1)
    calls = (
        (offset, name) for name, offsets in code.names.calls.items() for offset in offsets if start <= offset < end
    )
    first: dict[object, Callee] = {}
    for offset, name in sorted(calls):
        meaning = resolver.scopes.or_default(resolver.meaning(code, offset, name))
        if meaning.variable and code.receiver_end(offset) is None and not meaning.places:
            continue
        candidates = _candidates(meaning, resolver, code, offset, name)
        places = tuple(sorted(candidates, key=lambda each: (file_order(view, each.file), each.symbol.line)))
        is_certain = meaning.is_sure and bool(places)
        use = Use(code.line(offset), offset, "call", is_certain, target=None)
        first.setdefault((name, places, is_certain), Callee(name, use, places if is_certain else places[:MAX_GUESSES]))
    return sorted(first.values(), key=lambda callee: (not callee.use.is_certain, not callee.places))


def _candidates(meaning: Meaning, resolver: Resolver, code: Code, offset: int, name: str) -> tuple[Place, ...]:
    """An unknown member may be any definition of its name."""
    places = meaning.places
    may_be_member = code.language.implicit_self or code.receiver_end(offset) is not None
    if not meaning.is_sure and not places and may_be_member:
        places = tuple(each for each in resolver.catalog.named(name, code.file) if not resolver.catalog.is_nested(each))
    plausible = tuple(each for each in places if _may_call(code.file, each.file))
    return places if meaning.is_sure and not plausible else plausible


def _may_call(caller: FileEntry, home: FileEntry) -> bool:
    """Source calls neither its tests nor a bundle by guess."""
    is_bundle = home.generated and home.scope == "runtime"
    return home.scope == caller.scope or not (is_bundle or home.scope == "tests")
