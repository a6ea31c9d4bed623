"""The uses of some definitions: every occurrence of their name or of an alias that is not provably something else."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from vera.lookup.mentions import files_mentioning
from vera.lookup.names import last_name
from vera.lookup.symbols import files_using
from vera.records import NAMESPACE_KINDS, FileEntry, Import
from vera.references.resolve.attributes import attribute_spellings, attributes_named
from vera.references.resolve.code import Code
from vera.references.resolve.components import component_of
from vera.references.resolve.conventions import Accessor, other_names
from vera.references.resolve.resolution import Place, Resolution, certainly
from vera.references.resolve.resolver import Resolver
from vera.references.resolve.scopes import DEFAULT_EXPORT
from vera.references.resolve.stated_types import as_variable
from vera.references.targets import Targets, Verdict
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages
from vera.terms import terms

MAX_ALIASES = 20
MAX_REMEMBERED_SEARCHES = 8
KIND_ORDER = ("call", "import", "use")


class Use(NamedTuple):
    line: int
    offset: int
    kind: str
    is_certain: bool
    target: Place | None  # where that is certain


class Occurrences:
    """Take each of `files()` through `follow_aliases`, which may add files, and then through `in_file`."""

    def __init__(self, resolver: Resolver, name: str, places: Sequence[Place], qualifier: str = "") -> None:
        self._resolver = resolver
        self._scopes = resolver.scopes
        self._snapshot = resolver.table.snapshot
        self._name = name
        self._label = name.removesuffix("=")  # `Box.new(weight: 3)` calls `weight=`
        self._key = (name, qualifier, *places)
        self._targets = Targets(resolver, name, places, qualifier)
        self._spellings: dict[str, set[str]] = defaultdict(lambda: {name})
        self._aliases = {name}
        self._default_exporters: set[str] = set()
        self._registered: set[str] = set()  # the names that templates know a target by
        self._accessors: dict[str, list[Accessor]] = defaultdict(list)
        for file, symbol in () if name.endswith("=") else places[:MAX_ALIASES]:
            for accessor, rule in other_names(symbol, languages()[file.language].family):
                if not rule.head or rule.head.encode() in resolver.table.code(file).lines[symbol.line - 1]:
                    self._accessors[accessor].append(rule)

    def files(self) -> list[FileEntry]:
        """The files that spell the name, or that import a target as a module's default."""
        found = {file.path: file for file in self._using(self._name)}
        for accessor, rules in self._accessors.items():
            for file in self._using(accessor):
                if any(rule.holds_in(file.language) for rule in rules):
                    found[file.path] = file
                    self._spellings[file.path].add(accessor)
        if self._targets.has_labels:  # the index counts a label as text
            holding = self._reachable(self._snapshot.files_that_may_hold([attribute_spellings(self._label)]))
            found |= {file.path: file for file in holding if _may_have_labels(file)}
        for target in self._targets.free[:MAX_ALIASES]:
            if any(alias.startswith("<") for alias in self._scopes.bindings(target.file)):
                found[target.file.path] = target.file
            found |= {file.path: file for file in self._importers_of_default(target.file)}
        return list(found.values())

    def follow_aliases(self, file: FileEntry) -> list[FileEntry]:
        """Note the other names that a file gives a target. Returns the further files that may use those."""
        further: list[FileEntry] = []
        spellings = self._spellings[file.path]
        for entry in self._snapshot.names(file).imports:
            if not entry.alias or entry.alias in spellings or last_name(entry.name or entry.module) not in spellings:
                continue
            if entry.alias == DEFAULT_EXPORT:
                further += self._importers_of_default(file)
            elif entry.alias.startswith("<"):
                if self._is_a_target(file, entry):
                    self._registered.add(entry.alias.strip("<>"))
                    further += self._users_of_alias(entry.alias.strip("<>"))
            elif self._may_be_a_target(self._scopes.imported(file, entry)):
                spellings.update([entry.alias, *self._accessors_of_alias(entry.alias, file)])
                further += self._users_of_alias(entry.alias, file)
        return further

    def _accessors_of_alias(self, alias: str, file: FileEntry) -> Iterator[str]:
        """Svelte's `$store`, where the store is imported under another name."""
        for _, symbol in self._targets.free[:1]:
            named = other_names(symbol._replace(name=alias), languages()[file.language].family)
            yield from (name for name, rule in named if file.language in rule.used_in)

    def in_file(self, file: FileEntry) -> list[Use]:
        """The best use of each line."""
        key = (file.path, *sorted(self._spellings[file.path]))
        return self._resolver.table.deadline.remembered(self._remembered, key, lambda: self._best_in(file))

    def _best_in(self, file: FileEntry) -> list[Use]:
        by_line: dict[int, Use] = {}
        for use in self._resolver.table.deadline.gather(self.each_in(file), file.path):
            if (rival := by_line.get(use.line)) is None or _rank(use) < _rank(rival):
                by_line[use.line] = use
        return sorted(by_line.values())

    def each_in(self, file: FileEntry) -> Iterator[Use]:
        code = self._resolver.table.code(file)
        for name in sorted(self._spellings[file.path]):
            yield from self._uses(code, name)
        if self._targets.has_labels and file.problem != "fallback":
            yield from self._labels(code)
            yield from self._attributes(code)

    @cached_property
    def _remembered(self) -> dict[Hashable, list[Use]]:
        """The latest searches of this revision are kept, since a next page or a deeper tree asks again."""
        searches = self._snapshot.cached(_recent_searches)
        if self._key not in searches and len(searches) >= MAX_REMEMBERED_SEARCHES:
            searches.clear()
        return searches.setdefault(self._key, {})

    @cached_property
    def _declarations(self) -> set[tuple[str, int]]:
        """A field that is declared by assigning it reads as code, but is no use of itself."""
        fields = (each for each in self._targets.places if each.symbol.kind == "field")
        offsets = [(file.path, as_variable(self._resolver.table.code(file), symbol).offset) for file, symbol in fields]
        return {(path, offset + colon) for path, offset in offsets for colon in (0, 1)}

    def _labels(self, code: Code) -> Iterator[Use]:
        labels, name = self._resolver.labels, self._name
        shorthands = (each for each in code.uses(name) if labels.is_shorthand(code, each, name))
        found = [(offset, name) for offset in (*labels.find(code, self._label), *shorthands)]
        for accessor in (each for each in self._accessors if each.startswith(f"{name}_")):  # such as `author_id=`
            found += [(offset, accessor) for offset in labels.find(code, accessor)]
        for offset, word in self._resolver.table.deadline.checked(found):
            resolved = labels.resolve(code, offset, word)
            if verdict := self._targets.label_verdict(resolved, code):
                is_certain = verdict is Verdict.CERTAIN
                yield Use(code.line(offset), offset, "use", is_certain, self._target(resolved) if is_certain else None)

    def _attributes(self, code: Code) -> Iterator[Use]:
        """An attribute sets a target if its tag is a component of the target's file."""
        language = code.language
        has_markup = language.component or language.template_tags or language.embedded or b"template:" in code.source
        for offset, tag, name in attributes_named(code, self._name) if has_markup else ():
            component = self._scopes.or_default(self._resolver.resolve(code, tag, name))
            homes = {each.file.path for each in component.places} & self._targets.homes
            is_registered = any(f"<{name}>" in self._scopes.bindings(each.file) for each in self._targets.places)
            if homes or is_registered:
                yield Use(code.line(offset), offset, "use", is_registered or component.is_certain, None)

    def _target(self, resolved: Resolution) -> Place | None:
        return next((each for each in resolved.places if each in self._targets.places), None)

    def _uses(self, code: Code, name: str) -> Iterator[Use]:
        offsets = [each for each in code.uses(name) if (code.file.path, each) not in self._declarations]
        is_uniform = len(offsets) > 1 and not code.language.template_tags and name not in self._registered
        is_uniform = is_uniform and self._resolver.is_the_same_throughout(code, name)
        of_bare_name = None
        for offset in self._resolver.table.deadline.checked(offsets):
            entry = code.import_around(offset, name)
            if is_uniform and entry is None and code.receiver_end(offset) is None:
                verdict, target = of_bare_name = of_bare_name or self._judge(code, offset, name, None)
            else:
                verdict, target = self._judge(code, offset, name, entry)
            if verdict is not Verdict.OTHER:
                kind = "call" if code.is_call(offset, name) else "import" if entry and entry.module else "use"
                yield Use(code.line(offset), offset, kind, verdict is Verdict.CERTAIN, target)

    def _judge(self, code: Code, offset: int, name: str, entry: Import | None) -> tuple[Verdict, Place | None]:
        is_bare = name in self._registered and (code.is_inert(offset) or code.receiver_end(offset) is None)
        if is_bare and code.is_call(offset, name):
            return Verdict.CERTAIN, None
        if (rules := self._accessors.get(name)) and not any(
            rule.fits(code.source, offset + len(name)) for rule in rules
        ):
            return Verdict.OTHER, None
        if entry is None or not entry.module:
            resolved = self._resolver.resolve(code, offset, name)
        elif entry.offset == offset or name in (entry.alias, last_name(entry.name)):
            resolved = self._scopes.imported(code.file, entry)
        else:
            resolved = self._part_of_module(code, entry, name)
        resolved = self._scopes.or_default(resolved)
        verdict = self._targets.verdict(resolved, code, offset)
        if verdict is Verdict.CERTAIN and resolved.is_certain:
            return verdict, self._target(resolved)
        if name in self._accessors:
            is_member = code.receiver_end(offset) is not None or code.language.implicit_self
            return verdict if is_member and not resolved.variable else Verdict.OTHER, None
        if name != self._name and not self._may_be_alias(code, offset, name, resolved):
            return Verdict.OTHER, None
        return verdict, None

    def _may_be_alias(self, code: Code, offset: int, name: str, resolved: Resolution) -> bool:
        """In doubt, an alias counts only where it stands alone and the file's own import gives it."""
        entries = self._scopes.bindings(code.file).get(name, ())
        is_given = any(last_name(each.name) in self._aliases for each in entries)
        return is_given and not resolved.variable and code.receiver_end(offset) is None

    def _part_of_module(self, code: Code, entry: Import, name: str) -> Resolution:
        """A step of an import's path can only be a type or a module."""
        before = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", entry.module)[0].rstrip(":\\")
        before = before if set(before) == {"."} else before.rstrip(".")
        resolved = self._scopes.by_path(code.file, before, name) if before else self._scopes.at_top(code.file, name)
        return certainly([each for each in resolved.places if each.symbol.kind in NAMESPACE_KINDS])

    def _using(self, name: str) -> list[FileEntry]:
        return self._reachable(files_using(self._snapshot, name) + self._snapshot.cached(_unparsed_files))

    def _reachable(self, files: Iterable[FileEntry]) -> list[FileEntry]:
        """Those in a language that can name a target."""
        if self._targets.is_known_to_all:
            return list(files)
        rows = languages().values()
        names = {row.name for row in rows if row.family in self._targets.families or row.template_tags}
        return [file for file in files if file.language in names]

    def _may_be_a_target(self, resolved: Resolution) -> bool:
        places = self._targets.places
        return not places or not resolved.is_certain or not places.isdisjoint(resolved.places)

    def _users_of_alias(self, alias: str, file: FileEntry | None = None) -> list[FileEntry]:
        if alias in self._aliases or len(self._aliases) > MAX_ALIASES or not self._targets.places:
            return []
        self._aliases.add(alias)
        users = [each for each in self._using(alias) if each != file]
        for user in users:
            self._spellings[user.path].add(alias)
        return users

    def _importers_of_default(self, home: FileEntry) -> list[FileEntry]:
        """They may give it any name, so they are found by the module's."""
        exports = self._scopes.bindings(home).get(DEFAULT_EXPORT, ())
        is_component = component_of(home) in self._targets.places
        if home.path in self._default_exporters or not (
            is_component or any(self._is_a_target(home, e) for e in exports)
        ):
            return []
        self._default_exporters.add(home.path)
        importers: list[FileEntry] = []
        for module in self._scopes.modules(home).names_of(home):
            for file in files_mentioning(self._snapshot, module) if terms(module) else self._snapshot.files():
                if languages()[file.language].family in self._targets.families:
                    importers += self._follow_default(file, module)
        return importers

    def _follow_default(self, file: FileEntry, module: str) -> Iterator[FileEntry]:
        for entry in self._snapshot.names(file).imports:
            name = entry.alias or entry.name
            if module not in entry.module or name in ("", "*", *self._spellings[file.path]):
                continue
            if not self._is_a_target(file, entry):
                continue
            if name == DEFAULT_EXPORT:
                yield from self._importers_of_default(file)
                continue
            self._spellings[file.path].add(name)
            yield from (file, *(self._users_of_alias(name, file) if entry.alias else ()))

    def _is_a_target(self, file: FileEntry, entry: Import) -> bool:
        resolved = self._scopes.or_default(self._scopes.imported(file, entry))
        return resolved.is_certain and not self._targets.places.isdisjoint(resolved.places)


def _may_have_labels(file: FileEntry) -> bool:
    language = languages()[file.language]
    return language.category == "code" or language.template_tags or bool(language.embedded)


def _rank(use: Use) -> tuple[bool, int, int]:
    return not use.is_certain, KIND_ORDER.index(use.kind), use.offset


def _recent_searches(snapshot: Snapshot) -> dict[Hashable, dict[Hashable, list[Use]]]:
    return {}


def _unparsed_files(snapshot: Snapshot) -> list[FileEntry]:
    return [file for file in snapshot.files() if file.problem == "fallback"]
