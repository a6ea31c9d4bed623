"""What one query has learnt of a repository: its files' code, its definitions by name, and their supertypes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable

from vera.deadline import Deadline
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, TYPE_KINDS, FileEntry, Site, Symbol
from vera.references.resolve.code import Code
from vera.references.resolve.components import components_named
from vera.references.resolve.resolution import UNKNOWN, Place, Resolution
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages
from vera.syntax.nesting import grouped
from vera.terms import name_keys

MAX_OPEN_FILES = 1000
MAX_NESTED_LOOKUPS = 24
MAX_ON_ONE_LINE = 4


class SymbolTable:
    def __init__(self, snapshot: Snapshot, deadline: Deadline) -> None:
        self.snapshot = snapshot
        self.deadline = deadline
        self._codes: dict[str, Code] = {}
        self._definitions: dict[tuple[str, str], tuple[Place, ...]] = {}
        self._free: dict[tuple[str, str], tuple[Place, ...]] = {}
        self._defining_files: dict[tuple[str, str], set[str]] = {}
        self._places_by_file: dict[str, dict[str, list[Place]]] = {}
        self._by_owner: dict[tuple[str, str], dict[str, list[Place]]] = {}
        self._by_owner_in_file: dict[tuple[str, str], dict[str, list[Place]]] = {}
        self._answers: dict[Hashable, Resolution] = {}
        self._open_lookups = 0

    def memoized(self, find: Callable[..., Resolution], *arguments: Hashable) -> Resolution:
        """A lookup that leads back to itself, or nests too deep, is unknown."""
        key = (find.__name__, *arguments)
        if (resolved := self._answers.get(key)) is None:
            if self._open_lookups >= MAX_NESTED_LOOKUPS:
                return UNKNOWN
            self._answers[key] = UNKNOWN
            self._open_lookups += 1
            resolved = self._answers[key] = find(*arguments)
            self._open_lookups -= 1
        return resolved

    def code(self, file: FileEntry) -> Code:
        self.deadline.check()
        if (code := self._codes.get(file.path)) is None:
            if len(self._codes) >= MAX_OPEN_FILES:
                self._codes.clear()
                self._places_by_file.clear()
                self._by_owner_in_file.clear()
                self._answers.clear()
            code = self._codes[file.path] = Code(self.snapshot, file)
        return code

    def named(self, name: str, user: FileEntry) -> tuple[Place, ...]:
        """The definitions of a name in the languages that a file can refer to."""
        return self.in_family(name, languages()[user.language].family)

    def in_family(self, name: str, family: str) -> tuple[Place, ...]:
        if (places := self._definitions.get((name, family))) is None:
            files = self.snapshot.files_with("defines", name_keys(name.encode(errors="replace")))
            defined = (
                place
                for file in self.deadline.checked(files)
                if languages()[file.language].family == family
                for place in self._in_outline(last_name(name), file)
                if f".{place.symbol.name}".lower().endswith(f".{name}".lower())
            )
            components = (
                each
                for each in components_named(self.snapshot, name)
                if languages()[each.file.language].family == family
            )
            places = self._definitions[name, family] = (*defined, *components)
            self._defining_files[name, family] = {each.file.path for each in places}
        return places

    def owned(self, name: str, owner: str, user: FileEntry) -> list[Place]:
        """Those of them whose owner's name ends in `owner`."""
        key = (name, languages()[user.language].family)
        if key not in self._by_owner:
            self._by_owner[key] = grouped(self.named(name, user), _owner_name)
        return self._by_owner[key].get(owner, [])

    def free(self, name: str, user: FileEntry) -> tuple[Place, ...]:
        """Those of them that belong to no type and to no function."""
        key = (name, languages()[user.language].family)
        if key not in self._free:
            named = self.named(name, user)
            self._free[key] = tuple(each for each in named if not self.is_member(each) and not self.is_nested(each))
        return self._free[key]

    def in_file(self, name: str, file: FileEntry) -> list[Place]:
        language = languages()[file.language]
        if (homes := self._defining_files.get((name, language.family))) is not None and file.path not in homes:
            return []
        return self._in_outline(name, file)

    def _in_outline(self, name: str, file: FileEntry) -> list[Place]:
        fold = str.lower if languages()[file.language].ignore_case else str
        if (places := self._places_by_file.get(file.path)) is None:
            places = self._places_by_file[file.path] = defaultdict(list)
            for symbol in self.snapshot.outline(file).symbols:
                places[fold(last_name(symbol.name))].append(Place(file, symbol))
        return places.get(fold(name), [])

    def owned_in_file(self, name: str, file: FileEntry) -> dict[str, list[Place]]:
        """By the last part of their owner's name."""
        if (places := self._by_owner_in_file.get((name, file.path))) is None:
            places = self._by_owner_in_file[name, file.path] = grouped(self.in_file(name, file), _owner_name)
        return places

    def on_line(self, name: str, file: FileEntry, line: int) -> list[Symbol]:
        places = self.in_file(name, file)
        first = bisect_left(places, line, key=lambda place: place.symbol.line)
        return [each.symbol for each in places[first : first + MAX_ON_ONE_LINE] if each.symbol.line == line]

    def parent(self, place: Place) -> Symbol | None:
        """The definition in the same file that owns another."""
        symbol = place.symbol
        if not symbol.owner:
            return None
        owners = [each.symbol for each in self.in_file(last_name(symbol.owner), place.file) if each != place]
        owners = [each for each in owners if each.kind != "field" or each.qualified_name == symbol.owner]
        around = [each for each in owners if each.start <= symbol.line <= each.end]
        best = around or [each for each in owners if each.kind not in CALLABLE_KINDS] or owners
        return best[-1] if best else None

    def is_member(self, place: Place) -> bool:
        """Whether it belongs to a type or an object, rather than to a module or a function."""
        if place.symbol.kind == "field":
            return True
        if not place.symbol.owner:
            language = languages()[place.file.language]
            is_of_component = language.component and language.implicit_self and place.symbol.kind == "variable"
            return place.symbol.kind == "method" or is_of_component
        parent = self.parent(place)
        if parent and parent.kind == "module":
            return False
        return place.symbol.kind == "method" or bool(parent and parent.kind in TYPE_KINDS)

    def is_nested(self, place: Place) -> bool:
        """Whether it is a function's own."""
        parent = self.parent(place) if place.symbol.kind not in ("method", "field") else None
        return bool(parent and parent.kind in CALLABLE_KINDS)

    def supertype_sites(self, name: str) -> list[tuple[FileEntry, Site]]:
        """Where types of this name state their supertypes."""
        return self.snapshot.cached(_supertypes_by_subtype).get(name, [])


def _owner_name(place: Place) -> str:
    return last_name(place.symbol.owner)


def _supertypes_by_subtype(snapshot: Snapshot) -> dict[str, list[tuple[FileEntry, Site]]]:
    by_subtype = defaultdict(list)
    for file, site in snapshot.sites("supertype"):
        by_subtype[last_name(site.subject)].append((file, site))
    return by_subtype
