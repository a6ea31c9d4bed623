"""The catalog's `Writer`. It takes no lock: of two publishes of one repository, the later to finish is refused."""

import time
from dataclasses import replace

from vera.errors import VeraError
from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.manifest import FORMAT, Manifest, read_manifests
from vera.store.catalog.segment import CatalogSegment, read_segments
from vera.store.catalog.segment_writer import Embed, SegmentWriter
from vera.store.parsed_file import ParsedFile

MAX_SEGMENT_POSTINGS = 6_000_000  # bounds a publisher's memory
MAX_SEGMENT_DOCUMENTS = 400_000
MAX_SMALL_SEGMENTS = 12
SMALL_SEGMENT_BYTES = 20_000_000
GRACE_SECONDS = 600  # for which readers of an earlier revision still find its data


class CatalogWriter:
    """What another version of Vera or another model has made is not built upon."""

    def __init__(
        self, connection: Connection, name: str, fingerprint: str, model_key: str = "", embed: Embed | None = None
    ) -> None:
        self._connection, self._embed = connection, embed
        (self._saved,) = read_manifests(connection, [name]) or [Manifest(name, is_removed=True)]
        saved = self._saved
        is_usable = (saved.format, saved.fingerprint, saved.model_key) == (FORMAT, fingerprint, model_key)
        self._segments = read_segments(connection, saved) if is_usable else []
        deleted = set(saved.deleted)
        self.seen = {file.path: file for each in self._segments for file in each.seen if file.id not in deleted}
        self.manifest = replace(saved, name=name, format=FORMAT, fingerprint=fingerprint, model_key=model_key)
        self.manifest.revision += 1
        self._new_segments: list[str] = []
        self._open: SegmentWriter | None = None

    def paths_to_merge(self) -> set[str]:
        """The files to put again, so that segments stay few and mostly alive. Ask after removing those that changed."""
        alive = {file.id for file in self.seen.values()}
        files = {each: [file.path for file in each.seen if file.id in alive] for each in self._segments}
        due = [each for each in self._segments if len(files[each]) < len(each.seen) / 2]
        small = sorted((each for each in files if files[each] and each.size < SMALL_SEGMENT_BYTES), key=_size)
        if len(small) >= MAX_SMALL_SEGMENTS:
            due += small[: MAX_SMALL_SEGMENTS // 2]
        return {path for each in due for path in files[each]}

    def put(self, file: ParsedFile) -> None:
        """It must come with its text."""
        self._open = self._open or SegmentWriter(self._connection, self.manifest, self._embed)
        self.seen[file.path] = self._open.add(self.manifest.next_id, file)
        self.manifest.next_id += 1
        if self._open.posting_count > MAX_SEGMENT_POSTINGS or self._open.document_count > MAX_SEGMENT_DOCUMENTS:
            self._finish_segment()

    def remove(self, path: str) -> None:
        self.seen.pop(path, None)

    def restamp(self, path: str, stamp: int) -> None:
        """A published file's stamp stands for its content, so none is ever merely touched."""

    def commit(self, *, is_last: bool) -> None:
        """Readers must see a whole git commit, so only the last one counts."""
        if is_last:
            self._finish_segment()
            self.manifest.is_removed = False
            self._save()

    def withdraw(self) -> bool:
        """Remove the repository and delete its data at once. Whether it was published."""
        was_published, self.manifest.is_removed, self.seen = not self._saved.is_removed, True, {}
        self._save()  # also if it never was, since a killed first publish may have left data
        return was_published

    def close(self) -> None:
        """What was sent and not committed is in no manifest, and the next commit deletes it."""
        self._open = None

    def _finish_segment(self) -> None:
        if self._open:
            self._open.finish()
            self._new_segments.append(self._open.name)
            self._open = None

    def _save(self) -> None:
        connection, manifest, saved = self._connection, self.manifest, self._saved
        connection.refresh("files,pages")  # a search, or a deletion, sees only what was refreshed
        added = read_segments(connection, replace(manifest, segments=self._new_segments))
        alive = {file.id for file in self.seen.values()}
        segments = [each for each in (*self._segments, *added) if any(file.id in alive for file in each.seen)]
        manifest.segments = [each.name for each in segments]
        manifest.deleted = [file.id for each in segments for file in each.seen if file.id not in alive]
        manifest.file_count = sum(not file.skipped for file in self.seen.values())
        manifest.size, manifest.published = sum(map(_size, segments)), time.time()
        retired: Json = {
            "time": manifest.published,
            "segments": sorted(set(saved.segments) - set(manifest.segments)),
            "ids": sorted(set(manifest.deleted) - set(saved.deleted)),
        }
        held_since = manifest.published - (0 if manifest.is_removed else GRACE_SECONDS)
        manifest.retired = [
            each
            for each in (*saved.retired, retired)
            if each["time"] > held_since and (each["segments"] or each["ids"])
        ]
        if not manifest.save(connection):
            raise VeraError(f"Another publish of {manifest.name} finished first.", "Run this one again.")
        self._delete_garbage()
        self._saved, self._segments, self._new_segments = manifest, segments, []
        self.manifest = replace(manifest, revision=manifest.revision + 1)

    def _delete_garbage(self) -> None:
        """What belongs to a later revision is another publisher's work. One with this revision can no longer win."""
        manifest = self.manifest
        segments = [*manifest.segments, *(name for each in manifest.retired for name in each["segments"])]
        unused: Json = {"bool": {"must_not": {"terms": {"segment": segments}}}}
        ids = set(manifest.deleted).difference(*(each["ids"] for each in manifest.retired))
        own = [{"term": {"repository": manifest.key}}, {"range": {"revision": {"lte": manifest.revision}}}]
        for index, garbage in (("pages", [unused]), ("files", [unused, {"terms": {"id": sorted(ids)[:60_000]}}])):
            query = {"bool": {"filter": own, "should": garbage, "minimum_should_match": 1}}
            self._connection.delete_matching(index, query, manifest.key)


def _size(segment: CatalogSegment) -> int:
    return segment.size
