"""Which files import which."""

from collections.abc import Iterator
from posixpath import basename, commonprefix, splitext

from vera.graph.evaluator.evaluator import Evaluator
from vera.lookup.mentions import files_mentioning
from vera.records import FileEntry, Import
from vera.syntax.languages import languages
from vera.terms import name_keys

MAX_IMPORTERS = 60
MAX_FILES_BELOW = 200
_ENDS_OF_DOTS = (b"..'", b'.."', b"./'", b'./"', b"'.'", b'"."')


class Imports:
    def __init__(self, evaluator: Evaluator, most: int = MAX_IMPORTERS) -> None:
        self._most = most
        self._scopes = evaluator.scopes
        self._snapshot = evaluator.table.snapshot
        self._deadline = evaluator.table.deadline
        self._importers: dict[str, list[FileEntry]] = {}

    def importers(self, file: FileEntry) -> list[FileEntry]:
        """Of a module that many import, only the tests and the nearest files."""
        if file.path not in self._importers:
            self._importers[file.path] = list(dict.fromkeys(self._find(file)))
        return self._importers[file.path]

    def files_of(self, importer: FileEntry, entry: Import) -> tuple[FileEntry, ...]:
        """Those of the module that an import names."""
        if not entry.module:
            return ()
        modules = self._scopes.modules(importer)
        module = modules.find(importer, entry.module)
        inner = modules.inside(module, entry.name) if entry.name and (module.files or module.folder) else None
        return (inner or module).files

    def _find(self, file: FileEntry) -> Iterator[FileEntry]:
        language = languages()[file.language]
        if language.category != "code":
            return
        names = self._scopes.modules(file).names_of(file)
        for name in names + [file.folder.rpartition("/")[2]] * (language.visibility == "folder"):
            keys = name_keys(name.encode(errors="replace"))
            near = [
                each
                for each in files_mentioning(self._snapshot, name)
                if each != file and languages()[each.language].family == language.family
            ]
            near.sort(key=lambda each: (each.scope != "tests", -len(commonprefix([each.path, file.path]))))
            spelling = (each for each in near if keys <= self._snapshot.imported_words(each))
            for _, each in self._deadline.in_time(zip(range(self._most), spelling, strict=False)):
                entries = (
                    entry for entry in self._snapshot.names(each).imports if name in f"{entry.module} {entry.name}"
                )
                if any(file in self.files_of(each, entry) for entry in entries):
                    yield each
        if splitext(basename(file.path))[0] in language.index_files:
            yield from self._by_dots(file)

    def _by_dots(self, index: FileEntry) -> Iterator[FileEntry]:
        """`require("../..")` names a folder's index file without a word."""
        prefix = f"{index.folder}/".lstrip("/")
        below = [
            each
            for each in self._snapshot.files_that_may_hold([_ENDS_OF_DOTS])
            if each.path.startswith(prefix) and each != index and each.language == index.language
        ]
        for each in self._deadline.in_time(sorted(below, key=lambda each: each.scope != "tests")[:MAX_FILES_BELOW]):
            entries = (entry for entry in self._snapshot.names(each).imports if not entry.module.strip("./"))
            if any(index in self.files_of(each, entry) for entry in entries):
                yield each
