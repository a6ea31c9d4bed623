"""A `Snapshot` of a published repository: one manifest, whose segments are read as they are needed."""

import json
import zlib
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from vera.records import FileEntry, Names, Outline, Site
from vera.store.catalog import cache
from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.cosines import cosines
from vera.store.catalog.manifest import Manifest
from vera.store.catalog.pages import read_sources
from vera.store.catalog.queries import holding, ids_of_files
from vera.store.catalog.segment import BYTES_PER_FILE, CatalogSegment, read_segments
from vera.store.local.bm25 import LocalTextIndex
from vera.store.parsed_file import unpack_names, unpack_outline
from vera.store.protocols import Cosines, Keys, T, TextIndex
from vera.store.term_counts import CHUNKS, FILES, term_key

UNPACKED_GROWTH = 40
REVISION_BYTES = 4_000_000  # the posting lists that its searches keep
FIRST_READ_AHEAD_FILES = 4
MAX_READ_AHEAD_FILES = 256
MAX_READ_AHEAD_BYTES = 2_000_000


class Revision:
    """What the snapshots of one manifest share."""

    def __init__(self, segments: list[CatalogSegment], deleted: Collection[int]) -> None:
        self.segments = [each for each in segments if each.entries]
        self.places = {file.id: (each, number) for each in segments for number, file in enumerate(each.entries)}
        self.deleted = self.places.keys() & deleted
        self.entries = {file.id: file for each in segments for file in each.entries if file.id not in deleted}
        self.files = sorted(self.entries.values(), key=attrgetter("path"))
        self.by_path = {file.path: file for file in self.files}
        seen = (file for each in segments for file in each.seen if file.id not in deleted)
        self.skipped = {file.path: file.skipped for file in seen if file.skipped}  # with the reasons
        self.cache: dict[Hashable, Any] = {}


class CatalogSnapshot:
    def __init__(self, connection: Connection, manifest: Manifest) -> None:
        key = (*manifest.segments, manifest.revision)
        if (revision := cache.recall(key)) is None:
            revision = Revision(read_segments(connection, manifest), set(manifest.deleted))
            cache.keep(key, revision, REVISION_BYTES + BYTES_PER_FILE * len(revision.files))
        self.connection, self.manifest = connection, manifest
        self.revision: Revision = revision
        self.root = Path("catalog:", manifest.name)
        self.label = f"catalog:{manifest.name} at {manifest.commit[:10]}"
        self.file_count = len(self.revision.files)
        # A file's text is fetched along with those that followed it in the last list that held it.
        self._lists: dict[int, tuple[Sequence[FileEntry], int]] = {}
        self._read_ahead = FIRST_READ_AHEAD_FILES

    @property
    def file_text(self) -> TextIndex:
        return LocalTextIndex(cast(Any, self), FILES)

    @property
    def chunk_text(self) -> TextIndex:
        return LocalTextIndex(cast(Any, self), CHUNKS)

    def files(self) -> Sequence[FileEntry]:
        return self.revision.files

    def generated_files(self) -> Sequence[FileEntry]:
        return self.cached(_generated_files)

    def fallback_files(self) -> Sequence[FileEntry]:
        return self.cached(_fallback_files)

    def skipped(self) -> Mapping[str, str]:
        return self.revision.skipped

    def file_at(self, path: str) -> FileEntry | None:
        return self.revision.by_path.get(path)

    def exists(self, path: str) -> bool:
        return path in self.revision.by_path or path in self.revision.skipped

    def files_with(self, field: str, terms: Collection[str]) -> list[FileEntry]:
        keys = [term_key(FILES, field, term) for term in terms]
        ids: list[int] = []
        for segment in self.revision.segments if keys else ():
            ids += set.intersection(*(segment.files_holding(cast(Any, self.connection), key) for key in keys))
        return self._listed(ids)

    def files_that_may_hold(self, clauses: Sequence[Collection[bytes]]) -> Sequence[FileEntry]:
        return self._matching(holding("text", clauses))

    def files_that_may_define(self, fragment: bytes) -> list[FileEntry]:
        return self._matching(holding("defined", [[fragment]]))

    def text(self, file: FileEntry) -> bytes:
        text: bytes | None = cache.recall(self._id(file))
        return self._fetch_texts(self._with_following(file))[0] if text is None else text

    def outline(self, file: FileEntry) -> Outline:
        return self._record("outlines", file, unpack_outline)

    def names(self, file: FileEntry) -> Names:
        return self._record("names", file, unpack_names)

    def imported_words(self, file: FileEntry) -> set[str]:
        segment, number = self.revision.places[file.id]
        return set(segment.read(self.connection, "imports", [number])[0].decode().split())

    def sites(self, kind: str) -> list[tuple[FileEntry, Site]]:
        found, files = [], self.revision.entries
        for segment in self.revision.segments:
            if kind in segment.site_kinds:
                (packed,) = segment.read(self.connection, "sites", [segment.site_kinds.index(kind)])
                found += [(files[id], Site(*row)) for id, *row in json.loads(zlib.decompress(packed)) if id in files]
        self._listed({file.id for file, _ in found})
        return sorted(found, key=lambda pair: pair[0].path)

    def cosines(self, model_key: str, vector: NDArray[np.float32], *, exhaustive: bool = False) -> Cosines:
        return cosines(self, model_key, vector, exhaustive)

    def cached(self, compute: Callable[["CatalogSnapshot", *Keys], T], *keys: *Keys) -> T:
        known = self.revision.cache
        key: Hashable = (compute, keys)
        value: T = known[key] if key in known else known.setdefault(key, compute(self, *keys))
        return value

    def entries(self, ids: Iterable[int]) -> Mapping[int, FileEntry]:
        known = self.revision.entries
        return {id: known[id] for id in ids if id in known}

    def _matching(self, filters: list[Json]) -> list[FileEntry]:
        return self._listed(ids_of_files(self.connection, self.manifest, filters) if filters else self.revision.entries)

    def _listed(self, ids: Iterable[int]) -> list[FileEntry]:
        files = sorted(self.entries(ids).values(), key=attrgetter("path"))
        self._lists.update((file.id, (files, place)) for place, file in enumerate(files))
        return files.copy()

    def _with_following(self, file: FileEntry) -> list[FileEntry]:
        """Each miss doubles their number, so a pass over many files takes few requests, and a look at one is cheap."""
        files, place = self._lists.get(file.id, ((), 0))
        wanted, size = [file], file.size
        for other in files[place + 1 : place + self._read_ahead]:
            if size < MAX_READ_AHEAD_BYTES and cache.recall(self._id(other)) is None:
                wanted.append(other)
                size += other.size
        if files:
            self._read_ahead = min(2 * self._read_ahead, MAX_READ_AHEAD_FILES)
        return wanted

    def _fetch_texts(self, files: Sequence[FileEntry]) -> list[bytes]:
        ids = list(map(self._id, files))
        texts = [each["text"].encode() for each in read_sources(self.connection, "files", self.manifest.key, ids)]
        for id, text in zip(ids, texts, strict=True):
            cache.keep(id, text, len(text) + 200)
        return texts

    def _id(self, file: FileEntry) -> str:
        return f"{self.revision.places[file.id][0].name}/{file.id}"

    def _record(self, column: str, file: FileEntry, unpack: Callable[[bytes], T]) -> T:
        segment, number = self.revision.places[file.id]
        record: T | None = cache.recall(key := (segment.name, column, number))
        if record is None:
            (packed,) = segment.read(self.connection, column, [number])
            cache.keep(key, record := unpack(packed), UNPACKED_GROWTH * len(packed))
        return record


def _generated_files(snapshot: CatalogSnapshot) -> list[FileEntry]:
    return [file for file in snapshot.files() if file.generated]


def _fallback_files(snapshot: CatalogSnapshot) -> list[FileEntry]:
    return [file for file in snapshot.files() if file.problem == "fallback"]
