"""Environment reads, each with its whole name and its default, and the calls of helpers that forward a name to one."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from inflection import underscore

from vera.graph.evaluator.constants import UNKNOWN_PART, Constants
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.modules import closeness
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.declarations import Declaration
from vera.graph.frameworks.defaults import default_of
from vera.graph.frameworks.records import EnvRead
from vera.records import FileEntry, Site

MAX_VARIABLE_LENGTH = 200
_KEY = re.compile(r"[\w.:-]+")


class EnvReads:
    def __init__(self, evaluator: Evaluator, callers: Callers) -> None:
        self._table, self._types = evaluator.table, evaluator.types
        self._constants = Constants(evaluator)
        self._callers = callers

    def all(self) -> list[EnvRead]:
        found: dict[tuple[str, int, str], EnvRead] = {}
        for file in self._table.deadline.in_time(self._table.marked("env")):
            for read in self._table.deadline.gather(self._in_file(file), file.path):
                found.setdefault((read.file.path, read.site.line, read.site.value), read)
        return list(found.values())

    def _in_file(self, file: FileEntry) -> Iterator[EnvRead]:
        for declared in self._declarations(file):
            yield from self._reads(declared) if declared.mark.kind == "env" else ()

    def _declarations(self, file: FileEntry) -> list[Declaration]:
        return [Declaration(self._constants, file, mark) for mark in self._table.code(file).marks("env")]

    def _reads(self, read: Declaration) -> Iterator[EnvRead]:
        settings, key = read.mark.settings, read.expression
        if "needs" in settings and not self._setups_for(read, settings["needs"]):
            return
        if "base" in settings and not self._inherits(self._owners(read), settings["base"]):
            return
        is_spelt = "literal" in settings or key.is_member_name or key.role in ("key", "item", "target")
        name = settings.get("variable") or (key.content if is_spelt else self._constants.text(key))
        is_known = not UNKNOWN_PART.search(name)
        if is_known and not _KEY.fullmatch(name) and "library" in settings:
            return
        variable = self._spelt(name, read) if is_known else self._constants.followed(key).content
        site = Site("env", read.line, max(read.line, read.code.line(key.end - 1)), variable[:MAX_VARIABLE_LENGTH], "")
        yield EnvRead(read.file, site, None if "variable" in settings else default_of(key, variable))
        for call, bound in () if is_known else self._callers.giving(self._constants, key):
            if _KEY.fullmatch(UNKNOWN_PART.sub("", name := bound.text(key))) and call.head:
                line = self._table.code(call.file).line(call.head.start)
                naming = (each for each in call.arguments[:1] if self._constants.text(each).lower() in name.lower())
                default = next((default_of(each, name) for each in naming), None)
                yield EnvRead(call.file, Site("env", line, line, self._spelt(name, read), ""), default)

    def _spelt(self, key: str, read: Declaration) -> str:
        """A settings library derives the variable from a key, after the prefix that it was given."""
        settings = read.mark.settings
        prefixes = self._setups_for(read, "env.prefix") if "library" in settings else []
        if settings.get("prefix") == "around":
            own = (each for owner in self._owners(read) for each in prefixes if self._owners(each)[:1] == [owner])
            prefixes = list(islice(own, 1))
        if settings.get("spelling") == "words":
            key = underscore(key)
        if prefixes:
            setup = max(prefixes, key=lambda each: (each.file == read.file, closeness(each.file.path, read.file.path)))
            prefix = "".join(setup.captured_paths())
            key = prefix + setup.mark.settings.get("suffix", "") + key if prefix else key
        return re.sub(r"[.-]", "_", key).upper() if "spelling" in settings else key

    def _owners(self, declared: Declaration) -> list[Place]:
        """The class around a mark, then its ancestors."""
        around = self._types.enclosing_type(declared.code, declared.mark.start).places
        return [each for owner in around for each in self._types.ancestors(owner).types]

    def _inherits(self, lineage: list[Place], base: str) -> bool:
        return any(site.value == base for each in lineage for _, site in self._types.stated_supertypes(each))

    def _setups_for(self, read: Declaration, kind: str) -> list[Declaration]:
        library = read.mark.settings.get("library")
        return [
            each for each in self._setups if each.mark.kind == kind and each.mark.settings.get("library") == library
        ]

    @cached_property
    def _setups(self) -> list[Declaration]:
        return [
            each for file in self._table.marked("env") for each in self._declarations(file) if each.mark.kind != "env"
        ]
