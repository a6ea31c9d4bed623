"""The uses of some definitions: every occurrence of their name or of an alias that is not provably something else."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property

from vera.graph.code import Code
from vera.graph.edges import Edge
from vera.graph.evaluator.components import component_of
from vera.graph.evaluator.conventions import Accessor, operators, other_names
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.labels import labels_in
from vera.graph.evaluator.resolution import UNKNOWN, Place, Resolution, certainly
from vera.graph.evaluator.scopes import DEFAULT_EXPORT
from vera.graph.evaluator.signatures import function_of
from vera.graph.evaluator.values import operator_methods
from vera.graph.languages import dialect_of
from vera.graph.markup import attribute_spellings, attributes_named
from vera.graph.targets import Targets, Verdict
from vera.lookup.names import last_name
from vera.records import NAMESPACE_KINDS, FileEntry, Import
from vera.store.protocols import Snapshot
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages
from vera.terms import terms

MAX_ALIASES = 20
KIND_ORDER = ("call", "import", "use")
_KINDS_OF_SIGNS = {"()": "call", "[]": "index", "[]=": "index"}


class Occurrences:
    """Take each of `files()` through `follow_aliases`, which may add files, and then through `in_file`."""

    def __init__(self, evaluator: Evaluator, name: str, places: Sequence[Place], qualifier: str = "") -> None:
        self._evaluator = evaluator
        self._table, self._scopes = evaluator.table, evaluator.scopes
        self._name = name
        self._label = name.removesuffix("=")  # `Box.new(weight: 3)` calls `weight=`
        self._key = (name, qualifier, *places)
        self._targets = Targets(evaluator, name, places, qualifier)
        self._spellings: dict[str, set[str]] = defaultdict(lambda: {name})
        self._aliases = {name}
        self._default_exporters: set[str] = set()
        self._registered: set[str] = set()  # the names that templates know a target by
        self._accessors: dict[str, list[Accessor]] = defaultdict(list)
        for place in () if name.endswith("=") else places[:MAX_ALIASES]:
            for accessor, rule in other_names(place.symbol, languages()[place.file.language].family):
                function = function_of(self._table, place) if rule.returns else None
                if not rule.returns or (function and any(each.name == rule.returns for each in function.each("type"))):
                    self._accessors[accessor].append(rule)

    def everywhere(self, among: Container[FileEntry] | None = None) -> Iterator[Edge]:
        files = [each for each in self.files() if among is None or each in among]
        for file in files:
            files += [each for each in self.follow_aliases(file) if each not in files]
            yield from self.each_in(file)

    def files(self) -> list[FileEntry]:
        """The files that spell the name, or that import a target as a module's default."""
        found = {file.path: file for file in self._using(self._name)}
        for accessor, rules in self._accessors.items():
            for file in self._using(accessor):
                if any(rule.holds_in(file.language) for rule in rules):
                    found[file.path] = file
                    self._spellings[file.path].add(accessor)
        if self._targets.has_labels:  # the index counts a label as text
            holding = self._reachable(self._table.holding(*attribute_spellings(self._label)))
            found |= {file.path: file for file in holding if _may_have_labels(file)}
        for file, symbol in self._targets.places if self._signs else ():  # a sign spells no name
            near = [file, *self._using(last_name(symbol.owner))]
            found |= {each.path: each for each in near}
        for target in self._targets.free[:MAX_ALIASES]:
            if any(alias.startswith("<") for alias in self._scopes.bindings(target.file)):
                found[target.file.path] = target.file
            found |= {file.path: file for file in self._importers_of_default(target.file)}
        return list(found.values())

    def follow_aliases(self, file: FileEntry) -> list[FileEntry]:
        """Note the other names that a file gives a target. Returns the further files that may use those."""
        further: list[FileEntry] = []
        spellings = self._spellings[file.path]
        for entry in self._table.imports(file):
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

    def in_file(self, file: FileEntry) -> list[Edge]:
        """The best use of each line."""
        return self._table.remembered(
            (self._key, file, *sorted(self._spellings[file.path])), lambda: self._best_in(file)
        )

    def _best_in(self, file: FileEntry) -> list[Edge]:
        by_line: dict[int, Edge] = {}
        for edge in self._table.deadline.gather(self.each_in(file), file.path):
            if (rival := by_line.get(edge.line)) is None or _rank(edge) < _rank(rival):
                by_line[edge.line] = edge
        return [by_line[line] for line in sorted(by_line)]

    def each_in(self, file: FileEntry) -> Iterator[Edge]:
        code = self._table.code(file)
        for name in sorted(self._spellings[file.path]):
            yield from self._uses(code, name) if any(map(str.isalnum, name)) else ()
        if self._targets.has_labels and file.problem != "fallback":
            yield from self._labels(code)
            yield from self._attributes(code)
        yield from self._operations(code) if self._signs else ()

    @cached_property
    def _declarations(self) -> set[tuple[str, int]]:
        """A field that is declared by assigning it reads as code, but is no use of itself."""
        fields = (each for each in self._targets.places if each.symbol.kind == "field")
        offsets = [(file.path, self._table.code(file).name_offset(symbol)) for file, symbol in fields]
        return {(path, offset + sigil) for path, offset in offsets for sigil in (0, 1)}

    @cached_property
    def _signs(self) -> set[str]:
        """Those that run a target, if it is an operator's method."""
        methods = (each for each in self._targets.places if each.symbol.kind in ("method", "function"))
        families = {languages()[each.file.language].family for each in methods if each.file.language != "java"}
        return {sign for family in families for sign, names in operators(family).items() if self._name in names}

    def _operations(self, code: Code) -> Iterator[Edge]:
        kinds = {_KINDS_OF_SIGNS.get(sign, kind) for sign in self._signs for kind in ("operation", "assign")}
        for each in (
            each for each in self._table.deadline.checked(code.within(0, code.file.size)) if each.kind in kinds
        ):
            resolved = operator_methods(self._evaluator, each)
            is_named_so = any(place.symbol.name == self._name for place in resolved.places)
            if is_named_so and (verdict := self._targets.label_verdict(resolved, code)):
                at = (each.head or each) if each.kind == "call" else each.parts[-1]
                yield self._edge(code, at.start, "call", verdict, resolved)

    def _labels(self, code: Code) -> Iterator[Edge]:
        words = [
            (self._label, self._name),
            *((each, each) for each in self._accessors if each.startswith(f"{self._name}_")),
        ]
        for label, word in words:  # also such as `author_id=`
            for offset, key in self._table.deadline.checked(labels_in(self._evaluator, code, label)):
                resolved = self._evaluator.label(key, word)
                if verdict := self._targets.label_verdict(resolved, code):
                    yield self._edge(code, offset, "use", verdict, resolved)

    def _attributes(self, code: Code) -> Iterator[Edge]:
        """An attribute sets a target if its tag is a component of the target's file."""
        for offset, tag, name in attributes_named(code, self._name):
            component = self._scopes.or_default(self._evaluator.word_at(code.file, tag, name))
            homes = {each.file.path for each in component.places} & self._targets.homes
            is_registered = any(f"<{name}>" in self._scopes.bindings(each.file) for each in self._targets.places)
            if homes or is_registered:
                yield Edge(code.file, code.line(offset), offset, "use", is_registered or component.is_certain)

    def _edge(self, code: Code, offset: int, kind: str, verdict: Verdict, resolved: Resolution) -> Edge:
        is_certain = verdict is Verdict.CERTAIN
        return Edge(
            code.file, code.line(offset), offset, kind, is_certain, self._target(resolved) if is_certain else None
        )

    def _target(self, resolved: Resolution) -> Place | None:
        return next((each for each in resolved.places if each in self._targets.places), None)

    def _uses(self, code: Code, word: str) -> Iterator[Edge]:
        dialect = dialect_of(code.file)
        for offset in self._table.deadline.checked(code.uses(word)):
            if (code.file.path, offset) in self._declarations:
                continue
            entry = code.import_around(offset, word)
            # An import says what it is, so its file need not be parsed for it.
            name = code.word(offset, word) if entry and entry.module else code.name_at(offset, word)
            verdict, resolved = self._judge(code, name, word, entry)
            is_call = code.is_call(offset) or (verdict and resolved.places and dialect.construction(name))
            if verdict:
                kind = "call" if is_call else "import" if entry and entry.module else "use"
                yield self._edge(code, offset, kind, verdict, resolved)

    def _judge(self, code: Code, name: Expression, word: str, entry: Import | None) -> tuple[Verdict, Resolution]:
        if word in self._registered and not name.is_member_name and code.is_call(name.start):
            return Verdict.CERTAIN, UNKNOWN
        if (rules := self._accessors.get(word)) and not any(rule.fits(name) for rule in rules):
            return Verdict.OTHER, UNKNOWN
        if entry is None or not entry.module:
            resolved = self._evaluator.meaning(name, word)
        elif entry.offset == name.start or word in (entry.alias, last_name(entry.name)):
            resolved = self._scopes.imported(code.file, entry)
        else:
            resolved = self._part_of_module(code, entry, word)
        resolved = self._scopes.or_default(resolved)
        verdict = self._targets.verdict(resolved, code, name)
        if verdict is Verdict.CERTAIN and resolved.is_certain:
            return verdict, resolved
        if word in self._accessors:
            is_member = name.is_member_name or code.language.implicit_self
            return verdict if is_member and not resolved.variable else Verdict.OTHER, UNKNOWN
        # In doubt, an alias counts only where it stands alone and the file's own import gives it.
        is_given = any(last_name(each.name) in self._aliases for each in self._scopes.bindings(code.file).get(word, ()))
        is_alias = is_given and not resolved.variable and not name.is_member_name
        return verdict if word == self._name or is_alias else Verdict.OTHER, UNKNOWN

    def _part_of_module(self, code: Code, entry: Import, name: str) -> Resolution:
        """A step of an import's path can only be a type or a module."""
        before = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", entry.module)[0].rstrip(":\\")
        before = before if set(before) == {"."} else before.rstrip(".")
        resolved = self._scopes.by_path(code.file, before, name) if before else self._scopes.at_top(code.file, name)
        return certainly([each for each in resolved.places if each.symbol.kind in NAMESPACE_KINDS])

    def _using(self, name: str) -> list[FileEntry]:
        return self._reachable(self._table.using(name) + self._table.ask(_unparsed_files))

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
            every_file = filter(None, map(self._table.file_at, () if terms(module) else self._table.paths()))
            for file in self._table.mentioning(module) if terms(module) else every_file:
                if languages()[file.language].family in self._targets.families:
                    importers += self._follow_default(file, module)
        return importers

    def _follow_default(self, file: FileEntry, module: str) -> Iterator[FileEntry]:
        for entry in self._table.imports(file):
            name = entry.alias or entry.name
            if module not in entry.module or name in ("", "*", *self._spellings[file.path]):
                continue
            if not self._is_a_target(file, entry):
                continue
            if name == DEFAULT_EXPORT:
                yield from self._importers_of_default(file)
                continue
            self._spellings[file.path].add(name)
            yield from (file, *(self._users_of_alias(name, file) if entry.alias not in ("", entry.name) else ()))

    def _is_a_target(self, file: FileEntry, entry: Import) -> bool:
        resolved = self._scopes.or_default(self._scopes.imported(file, entry))
        return resolved.is_certain and not self._targets.places.isdisjoint(resolved.places)


def _may_have_labels(file: FileEntry) -> bool:
    language = languages()[file.language]
    return language.category == "code" or language.template_tags or bool(language.embedded)


def _rank(edge: Edge) -> tuple[bool, int, int]:
    return not edge.is_certain, KIND_ORDER.index(edge.kind), edge.offset


def _unparsed_files(snapshot: Snapshot) -> list[FileEntry]:
    return list(snapshot.fallback_files())
