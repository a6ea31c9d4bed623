"""Environment reads: those that the index found, named in full, and the calls of helpers that forward a name to one."""

import re
from collections.abc import Iterator
from itertools import islice

from inflection import underscore

from vera.records import FileEntry, Site
from vera.references.frameworks.declarations import Declaration
from vera.references.frameworks.expressions import Expression, Step
from vera.references.frameworks.names import Names
from vera.references.frameworks.records import EnvRead
from vera.references.frameworks.values import UNKNOWN_PART, Values
from vera.references.resolve.modules import closeness
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver
from vera.syntax.marks import Mark, mark_of

_KEY = re.compile(r"[\w.:-]+")


def find_env_reads(resolver: Resolver) -> list[EnvRead]:
    finder = _Finder(resolver)
    found: dict[tuple[str, int, str], EnvRead] = {}
    for file, site in resolver.table.snapshot.sites("env"):
        reads = (
            resolver.table.deadline.gather(finder.reads(file, site), file.path)
            if site.subject
            else [EnvRead(file, site)]
        )
        for home, read, key_offset in reads:
            found.setdefault((home.path, read.line, read.value), EnvRead(home, read._replace(subject=""), key_offset))
    return list(found.values())


class _Finder:
    def __init__(self, resolver: Resolver) -> None:
        self._table = resolver.table
        self._types = resolver.types
        self._values = Values(Names(resolver))
        self._setups = [(file, mark_of(site)) for file, site in self._table.snapshot.sites("env.setup")]

    def reads(self, file: FileEntry, site: Site) -> Iterator[EnvRead]:
        mark = mark_of(site)
        if "needs" in mark.settings and not self._setups_for(mark, mark.settings["needs"]):
            return
        owners = self._owners(file, mark) if mark.settings.get("prefix") == "around" else []
        if "base" in mark.settings and not self._inherits(owners, mark.settings["base"]):
            return
        if "variable" in mark.settings:
            yield EnvRead(file, site._replace(value=mark.settings["variable"]))
            return
        key = Expression(self._table.code(file), mark.start, mark.end)
        name = site.value if "literal" in mark.settings else self._values.text(key)
        is_known = not UNKNOWN_PART.search(name)
        if is_known and not _KEY.fullmatch(name) and "library" in mark.settings:
            return
        yield EnvRead(file, site._replace(value=self._spelt(name, file, mark)) if is_known else site, mark.start)
        for call, bound in () if is_known else self._values.through_callers(key):
            if _KEY.fullmatch(UNKNOWN_PART.sub("", name := self._values.text(bound))):
                line = call.code.line(call.step.start)
                read = Site("env", line, line, self._spelt(name, file, mark), "")
                yield EnvRead(call.code.file, read, self._key_offset(call.step, name))

    def _key_offset(self, call: Step, name: str) -> int | None:
        """Of a helper's first argument, if that is the one that names the variable."""
        first = call.arguments.split(",")[:1] if call.arguments else []
        return next((each.start for each in first if self._values.text(each).lower() in name.lower()), None)

    def _spelt(self, key: str, file: FileEntry, mark: Mark) -> str:
        """A settings library derives the variable from a key, after the prefix that it was given."""
        prefixes = self._setups_for(mark, "env.prefix")
        if mark.settings.get("prefix") == "around":
            owners = self._owners(file, mark)
            own = (each for owner in owners for each in prefixes if self._owners(*each)[:1] == [owner])
            prefixes = list(islice(own, 1))
        if mark.settings.get("spelling") == "words":
            key = underscore(key)
        if prefixes:
            home, setup = max(prefixes, key=lambda each: (each[0] == file, closeness(each[0].path, file.path)))
            prefix = "".join(Declaration(self._values, home, setup).captured_paths())
            key = prefix + setup.settings.get("suffix", "") + key if prefix else key
        return re.sub(r"[.-]", "_", key).upper() if "spelling" in mark.settings else key

    def _owners(self, file: FileEntry, mark: Mark) -> list[Place]:
        """The class around a mark, then its ancestors."""
        around = self._types.enclosing_type(self._table.code(file), mark.start).places
        return [each for owner in around for each in self._types.ancestors(owner).types]

    def _inherits(self, lineage: list[Place], base: str) -> bool:
        stated = (pair for each in lineage for pair in self._types.stated_supertypes(each))
        return any(site.value == base for _, site in stated)

    def _setups_for(self, read: Mark, kind: str) -> list[tuple[FileEntry, Mark]]:
        library = read.settings.get("library")
        return [each for each in self._setups if each[1].kind == kind and each[1].settings.get("library") == library]
