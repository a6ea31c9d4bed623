"""A `Snapshot` of a published repository: one manifest, whose documents are read as they are needed."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from vera.records import FileEntry, Names, Outline, Site
from vera.store.catalog import cache
from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.documents import Documents, entry_of
from vera.store.catalog.manifest import Manifest
from vera.store.catalog.queries import has_term, holding
from vera.store.fact_cache import FactCache
from vera.store.parsed_file import NAME_FIELDS, unpack_names, unpack_outline
from vera.store.protocols import Engine, Keys, T

BYTES_PER_FILE = 2000  # in memory, with what is worked out from a revision
UNPACKED_GROWTH = 40
MIN_LOOK_UPS = 10
FILES_PER_LOOK_UP = 200  # whose names take about as long to fetch
FIRST_READ_AHEAD_FILES = 4
MAX_READ_AHEAD_FILES = 256
MAX_READ_AHEAD_BYTES = 2_000_000


class CatalogSnapshot:
    def __init__(self, connection: Connection, manifest: Manifest, engine: Engine) -> None:
        self.connection, self.manifest, self.engine = connection, manifest, engine
        self.root, self.file_count, self.generated_count = manifest.root, manifest.file_count, manifest.generated_count
        self.label = f"catalog:{manifest.name} at {manifest.commit[:10]}"
        self._documents = Documents(connection, [manifest])
        # A part of a file is fetched along with those of the files that followed it in the last list that held it.
        self._lists: dict[int, tuple[Sequence[FileEntry], int]] = {}
        self._read_ahead = FIRST_READ_AHEAD_FILES
        self._look_ups = Counter[str]()
        self._remembered: dict[Hashable, Any] | None = None

    @property
    def facts(self) -> FactCache:
        return self.cached(CatalogSnapshot._new_facts)

    def files(self) -> Sequence[FileEntry]:
        return self._listed(self.cached(CatalogSnapshot._listing)[0].values())

    def fallback_files(self) -> Sequence[FileEntry]:
        return [file for file in self.cached(CatalogSnapshot._listing)[0].values() if file.problem == "fallback"]

    def skipped(self) -> Mapping[str, str]:
        return self.cached(CatalogSnapshot._listing)[1]

    def file_at(self, path: str) -> FileEntry | None:
        return self.cached(CatalogSnapshot._listing)[0].get(path)

    def exists(self, path: str) -> bool:
        return any(path in each for each in self.cached(CatalogSnapshot._listing))

    def files_with(self, field: str, terms: Collection[str]) -> list[FileEntry]:
        """Resolving references looks up thousands of names, so after a few, one request fetches those of all files."""
        if not terms:
            return []
        self._look_ups[field] += 1
        if field not in NAME_FIELDS or self._look_ups[field] < MIN_LOOK_UPS + self.file_count // FILES_PER_LOOK_UP:
            return self._matching([has_term(field, term) for term in sorted(terms)])
        first, *others = (self.cached(CatalogSnapshot._holders, field).get(term, ()) for term in terms)
        return self._listed(sorted(set(first).intersection(*others), key=attrgetter("path")))

    def files_that_may_hold(self, clauses: Sequence[Collection[bytes]]) -> Sequence[FileEntry]:
        return self._matching(holding("content", clauses))

    def files_that_may_define(self, fragment: bytes) -> list[FileEntry]:
        return self._matching(holding("defined", [[fragment]]))

    def text(self, file: FileEntry) -> bytes:
        return self._part("content", file)

    def outline(self, file: FileEntry) -> Outline:
        return self._record("outline", file, unpack_outline)

    def names(self, file: FileEntry) -> Names:
        return self._record("names", file, unpack_names)

    def imported_words(self, file: FileEntry) -> set[str]:
        return set(self._part("imports", file).decode().split())

    def sites(self, kind: str) -> list[tuple[FileEntry, Site]]:
        files = self._matching([{"term": {"tags": f"site:{kind}"}}])
        rows = map(json.loads, self._documents.read("sources", ["sites"], [file.id for file in files]))
        return [(file, Site._make(row)) for file, own in zip(files, rows, strict=True) for row in own if row[0] == kind]

    def project_names(self) -> Collection[str]:
        return self.manifest.project_names

    def cached(self, compute: Callable[["CatalogSnapshot", *Keys], T], *keys: *Keys) -> T:
        if self._remembered is None:
            self._remembered = cache.recall(revision := (*self.manifest.batches, self.manifest.revision)) or {}
            cache.keep(revision, self._remembered, BYTES_PER_FILE * self.file_count)
        key: Hashable = (compute, keys)
        known = self._remembered
        value: T = known[key] if key in known else known.setdefault(key, compute(self, *keys))
        return value

    def _new_facts(self) -> FactCache:
        return FactCache()

    def _listing(self) -> tuple[dict[str, FileEntry], dict[str, str]]:
        """By path: the indexed files, and why each other one was skipped."""
        rows = [
            (entry_of(row), json.loads(row["seen"])[1]) for row in self._documents.all("sources", [], ["entry", "seen"])
        ]
        rows.sort(key=lambda pair: pair[0].path)
        return {file.path: file for file, why in rows if not why}, {file.path: why for file, why in rows if why}

    def _holders(self, field: str) -> dict[str, list[FileEntry]]:
        files, holders = self.files(), defaultdict(list)
        for file, terms in zip(
            files, self._documents.read("sources", [field], [file.id for file in files]), strict=True
        ):
            for term in terms.decode().split():
                holders[term].append(file)
        return holders

    def _matching(self, filters: list[Json]) -> list[FileEntry]:
        if not filters:
            return list(self.files())
        key = (*self.manifest.batches, self.manifest.revision, json.dumps(filters))
        if (files := cache.recall(key)) is None:
            files = sorted(map(entry_of, self._documents.all("sources", filters, ["entry"])), key=attrgetter("path"))
            cache.keep(key, files, BYTES_PER_FILE * (1 + len(files) // 4))
        return self._listed(files)

    def _listed(self, files: Iterable[FileEntry]) -> list[FileEntry]:
        listed = list(files)
        self._lists.update((file.id, (listed, place)) for place, file in enumerate(listed[:-1]))
        return listed.copy()

    def _part(self, field: str, file: FileEntry) -> bytes:
        """Each miss doubles the read-ahead, so a pass over many files takes few requests, and one look is cheap."""
        if (known := cache.recall((field, file.id))) is not None:
            return bytes(known)
        files, place = self._lists.get(file.id, ((), 0))
        ids, size = [file.id], file.size
        for other in files[place + 1 : place + self._read_ahead]:
            if (size := size + other.size) < MAX_READ_AHEAD_BYTES:
                ids.append(other.id)
        if files:
            self._read_ahead = min(2 * self._read_ahead, MAX_READ_AHEAD_FILES)
        return self._documents.read("sources", [field], ids)[0]

    def _record(self, field: str, file: FileEntry, unpack: Callable[[bytes], T]) -> T:
        record: T | None = cache.recall(key := (unpack, file.id))
        if record is None:
            packed = self._part(field, file)
            cache.keep(key, record := unpack(packed), UNPACKED_GROWTH * len(packed))
        return record
