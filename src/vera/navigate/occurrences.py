"""The uses of some definitions: every occurrence of their name or of an alias that is not provably something else."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from vera.navigate.catalog import NAMESPACE_KINDS, Meaning, Place
from vera.navigate.code import Code, last_name
from vera.navigate.resolution import Resolver
from vera.navigate.scopes import DEFAULT_EXPORT
from vera.records import FileEntry, Import
from vera.syntax.languages import languages
from vera.terms import terms

MAX_ALIASES = 20
ABSTRACT_KINDS = ("interface", "trait", "type_alias")
KIND_ORDER = ("call", "import", "use")


class Use(NamedTuple):
    line: int
    offset: int
    kind: str
    is_certain: bool
    target: Place | None  # where that is certain


class Occurrences:
    """Without targets, the name is a library's, a field's or another repository's."""

    def __init__(self, resolver: Resolver, name: str, targets: Sequence[Place], qualifier: str = "") -> None:
        self._resolver = resolver
        self._catalog = resolver.catalog
        self._name = name
        self._qualifier = qualifier
        self._targets = frozenset(targets)
        self._families = {languages()[each.file.language].family for each in targets}
        self._is_known_to_all = not targets or any(
            languages()[each.file.language].category != "code" for each in targets
        )
        self._members = [each for each in targets if self._catalog.is_member(each)]
        self._free = [each for each in targets if each not in self._members and not self._catalog.is_nested(each)]
        self._homes = {each.file.id for each in targets}
        self._spellings: dict[int, set[str]] = {}
        self._aliases = {name}

    def files(self) -> list[FileEntry]:
        """The files that spell the name, or that import a target as a module's default."""
        found = {file.id: file for file in self._using(self._name)}
        for target in self._free[:MAX_ALIASES]:
            found |= {file.id: file for file in self._importers_of_default(target.file)}
        return list(found.values())

    def follow_aliases(self, file: FileEntry) -> list[FileEntry]:
        """Note the other names that a file gives a target. Returns the further files that may use those."""
        further: list[FileEntry] = []
        spellings = self._spellings.setdefault(file.id, set())
        spellings.add(self._name)
        for entry in self._catalog.snapshot.names(file).imports:
            if not entry.alias or entry.alias in spellings or not self._is_alias(file, entry, spellings):
                continue
            if entry.alias == DEFAULT_EXPORT:
                further += self._importers_of_default(file)
            else:
                spellings.add(entry.alias)
                further += self._users_of_alias(entry.alias, file)
        return further

    def in_file(self, file: FileEntry) -> list[Use]:
        """One use a line. The file's aliases must have been followed."""
        by_line: dict[int, Use] = {}
        for use in sorted(self.each_in(file), key=lambda use: use.offset):
            if (rival := by_line.get(use.line)) is None or _rank(use) < _rank(rival):
                by_line[use.line] = use
        return list(by_line.values())

    def each_in(self, file: FileEntry) -> Iterator[Use]:
        code = self._catalog.code(file)
        return (use for name in sorted(self._spellings[file.id]) for use in self._uses(code, name))

    def _using(self, name: str) -> list[FileEntry]:
        files = self._catalog.snapshot.files_using(name)
        return [file for file in files if self._is_known_to_all or languages()[file.language].family in self._families]

    def _is_alias(self, file: FileEntry, entry: Import, spellings: set[str]) -> bool:
        if last_name(entry.name or entry.module) not in spellings:
            return False
        return not self._targets or self._verdict(self._resolver.scopes.imported(file, entry), False, file) is not None

    def _users_of_alias(self, alias: str, file: FileEntry) -> list[FileEntry]:
        if alias in self._aliases or len(self._aliases) > MAX_ALIASES or not self._targets:
            return []
        self._aliases.add(alias)
        users = [each for each in self._using(alias) if each.id != file.id]
        for user in users:
            self._spellings.setdefault(user.id, set()).add(alias)
        return users

    def _importers_of_default(self, home: FileEntry) -> list[FileEntry]:
        """They may give it any name, so they are found by the module's."""
        scopes, snapshot = self._resolver.scopes, self._catalog.snapshot
        exports = scopes.bindings(home).get(DEFAULT_EXPORT, ())
        if not any(self._targets.intersection(scopes.imported(home, each).places) for each in exports):
            return []
        *folders, stem = home.path.rpartition(".")[0].split("/")
        module = folders[-1] if folders and stem in languages()[home.language].index_files else stem
        importers = []
        for file in (snapshot.files[id] for id in snapshot.file_text.having("text", terms(module))):
            if languages()[file.language].family not in self._families:
                continue
            spellings = self._spellings.setdefault(file.id, set())
            for entry in snapshot.names(file).imports:
                if module not in entry.module or (name := entry.alias or entry.name) in ("", "*", *spellings):
                    continue
                meaning = scopes.imported(file, entry)
                meaning = (meaning.module and scopes.default_of(meaning.module)) or meaning
                if meaning.is_sure and self._targets.intersection(meaning.places):
                    spellings.add(name)
                    importers += [file, *(self._users_of_alias(name, file) if entry.alias else ())]
        return importers

    def _uses(self, code: Code, name: str) -> Iterator[Use]:
        for offset in code.uses(name):
            line = code.line(offset)
            is_member = code.receiver_end(offset) is not None
            entry = self._import_around(code, offset, name)
            if entry and entry.offset != offset and name not in (entry.alias, last_name(entry.name)):
                meaning = self._part_of_module(code, entry, name)
            else:
                meaning = self._resolver.meaning(code, entry.offset if entry and entry.name == name else offset, name)
            if meaning.module and not meaning.places:
                meaning = self._resolver.scopes.default_of(meaning.module) or meaning
            verdict = (
                self._verdict(meaning, is_member and not entry, code.file)
                if self._targets
                else self._guess(code, offset, meaning)
            )
            if verdict or (verdict is not None and (name == self._name or not is_member and entry)):
                kind = "call" if code.is_call(offset, name) else "import" if entry and entry.module else "use"
                target = next((each for each in meaning.places if each in self._targets), None) if verdict else None
                yield Use(line, offset, kind, verdict, target)

    def _import_around(self, code: Code, offset: int, name: str) -> Import | None:
        """The import that a word is part of: its name, its alias or a step of its module's path."""
        if entry := code.imports_by_offset.get(offset):
            return entry
        imports = code.names.imports
        if not imports or offset > imports[-1].offset + 200:
            return None
        start, end = code.source.rfind(b"\n", 0, offset), code.source.find(b"\n", offset)
        is_opening = code.source[max(0, end - 1) : end] in (b"(", b"{")
        for entry in imports:
            if start < entry.offset and (entry.offset < end or end < 0 or (is_opening and entry.offset < end + 40)):
                is_named = name in (entry.alias, last_name(entry.name)) or name in re.split(r"\W+", entry.module)
                if is_named and not code.is_call(offset, name):
                    return entry
        return None

    def _part_of_module(self, code: Code, entry: Import, name: str) -> Meaning:
        before = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", entry.module)[0].rstrip(":\\")
        before = before if set(before) == {"."} else before.rstrip(".")
        scopes = self._resolver.scopes
        meaning = scopes.imported(code.file, Import(0, name, "", before)) if before else scopes.at_top(code.file, name)
        return Meaning(tuple(each for each in meaning.places if each.symbol.kind in NAMESPACE_KINDS), True)

    def _guess(self, code: Code, offset: int, meaning: Meaning) -> bool | None:
        if meaning.is_sure and meaning.places:
            return None
        if not self._qualifier:
            return meaning.foreign == "name"
        end = code.receiver_end(offset)
        entries = self._resolver.scopes.bindings(code.file).get(code.word_before(end)[1] if end else self._name, ())
        written = [code.word_before(end)[1] if end else "", *(last_name(each.module) for each in entries)]
        if meaning.variable:
            file, variable = meaning.variable
            around = self._catalog.code(file).symbol_at(variable.offset)
            is_field = variable in self._catalog.snapshot.names(file).fields
            if is_field and around and self._qualifier in around.qualified_name.split("."):
                return True
            return None if meaning.is_sure else False
        return self._qualifier in written or (None if meaning.foreign == "name" and entries else False)

    def _verdict(self, meaning: Meaning, is_member: bool, file: FileEntry) -> bool | None:
        """True if it is a target for certain, False if it may be, None if it is not."""
        if meaning.is_sure:
            if not self._targets.isdisjoint(meaning.places):
                return languages()[file.language].family in self._families
            if meaning.foreign == "value":
                return False if self._may_serve_a_library else None
            if meaning.variable and is_member:
                return False if self._members and self._is_related(self._holder(meaning)) else None
            return False if self._members and any(map(self._may_dispatch, meaning.places)) else None
        if is_member:
            return False if self._members or self._free else None
        if languages()[file.language].implicit_self or file.id in self._homes:
            return False
        return False if self._free or not self._targets.isdisjoint(meaning.places) else None

    def _holder(self, field: Meaning) -> Meaning:
        assert field.variable
        file, variable = field.variable
        return self._resolver.enclosing_type(self._catalog.code(file), variable.offset)

    def _may_dispatch(self, place: Place) -> bool:
        """A call of a method may run the one that overrides or implements it, and renaming one renames both."""
        return self._catalog.is_member(place) and self._is_related(self._resolver.owner(place))

    def _is_related(self, owner: Meaning) -> bool:
        for each in owner.places:
            if each.symbol.kind in ABSTRACT_KINDS or each in self._lineage:
                return True
            if not self._owners.isdisjoint(self._resolver.ancestors(each)[0]):
                return True
        return not owner.places

    @cached_property
    def _owners(self) -> set[Place]:
        return {owner for each in self._members for owner in self._resolver.owner(each).places}

    @cached_property
    def _lineage(self) -> set[Place]:
        return {ancestor for owner in self._owners for ancestor in self._resolver.ancestors(owner)[0]}

    @cached_property
    def _may_serve_a_library(self) -> bool:
        """Whether a value of a library's type may have a target: as an override, or as an extension of that type."""
        if any(each.symbol.role == "override" for each in self._members):
            return True
        if any(languages()[each.file.language].implicit_self for each in self._free if each.symbol.kind == "function"):
            return True
        return any(
            not each.symbol.line or each.symbol.kind in ABSTRACT_KINDS or self._resolver.ancestors(each)[1]
            for each in self._owners
        )


class Deadline:
    def __init__(self, moment: float) -> None:
        self._moment = moment
        self.was_missed = False

    def has_passed(self) -> bool:
        self.was_missed = self.was_missed or time.monotonic() > self._moment
        return self.was_missed


def _rank(use: Use) -> tuple[bool, int]:
    return not use.is_certain, KIND_ORDER.index(use.kind)
