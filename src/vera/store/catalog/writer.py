"""The catalog's `Writer`. It takes no lock: of two publishes of one repository, the later to finish is refused."""

import json
import time
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from vera.errors import VeraError
from vera.manifests.project import project_names
from vera.records import FileEntry
from vera.store.catalog.batch import Batch, Embed
from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.documents import Documents, entry_of
from vera.store.catalog.manifest import FORMAT, Manifest, read_manifests
from vera.store.catalog.queries import any_of, either
from vera.store.parsed_file import ParsedFile

MAX_BATCHES = 16  # every query lists them
GRACE_SECONDS = 600  # for which readers of an earlier revision still find its data


class Seen(NamedTuple):
    """A file of the commit, indexed or not."""

    entry: FileEntry
    batch: str
    stamp: int
    skipped: str


class CatalogWriter:
    """What another version of Vera or another model has made is not built upon."""

    def __init__(
        self, connection: Connection, name: str, fingerprint: str, model_key: str = "", embed: Embed | None = None
    ) -> None:
        self._connection = connection
        (self._saved,) = read_manifests(connection, [name]) or [Manifest(name, is_removed=True)]
        saved = self._saved
        self.manifest = replace(saved, name=name, format=FORMAT, fingerprint=fingerprint, model_key=model_key)
        self.manifest.revision, self.manifest.published = saved.revision + 1, 0
        self._stored: list[Seen] = []  # with the deleted files that are still there
        if (saved.format, saved.fingerprint, saved.model_key) == (FORMAT, fingerprint, model_key):
            rows = Documents(connection, [replace(saved, deleted=[])]).all("sources", [], ["entry", "batch", "seen"])
            self._stored = [Seen(entry_of(row), row["batch"], *json.loads(row["seen"])) for row in rows]
        deleted = set(saved.deleted)
        self.seen = {each.entry.path: each for each in self._stored if each.entry.id not in deleted}
        self._batch = Batch(connection, self.manifest, embed)

    def paths_to_send_again(self) -> set[str]:
        """Those of the smallest batches, once there are too many."""
        batches = Counter(each.batch for each in self.seen.values()).most_common()
        smallest = dict(batches[MAX_BATCHES // 2 :] if len(batches) >= MAX_BATCHES else ())
        return {path for path, each in self.seen.items() if each.batch in smallest}

    def put(self, file: ParsedFile) -> None:
        """It must come with its text."""
        self.seen[file.path] = Seen(self._batch.add(file), self._batch.name, file.stamp, file.skipped)

    def remove(self, path: str) -> None:
        self.seen.pop(path, None)

    def restamp(self, path: str, stamp: int) -> None:
        """A published file's stamp stands for its content, so none is ever merely touched."""

    def commit(self, *, is_last: bool) -> None:
        """Readers must see a whole git commit, so only the last one counts."""
        if is_last:
            self._batch.send()
            self.manifest.is_removed = False
            self._save()

    def withdraw(self) -> bool:
        """Remove the repository and delete its data at once. Whether it was published."""
        was_published, self.manifest.is_removed, self.seen = not self._saved.is_removed, True, {}
        self._save()  # also if it never was, since a killed first publish may have left data
        return was_published

    def close(self) -> None:
        """What was sent and not committed is in no manifest, and the next commit deletes it."""

    def _save(self) -> None:
        manifest, saved, now = self.manifest, self._saved, time.time()
        self._connection.refresh("sources,chunks")  # a search, or a deletion, sees only what was refreshed
        alive, batches = {each.entry.id for each in self.seen.values()}, {each.batch for each in self.seen.values()}
        manifest.batches, manifest.published = sorted(batches), manifest.published or now
        manifest.deleted = [
            each.entry.id for each in self._stored if each.batch in batches and each.entry.id not in alive
        ]
        self._describe()
        ids = sorted(set(manifest.deleted) - set(saved.deleted))
        retired: Json = {"time": now, "batches": sorted(set(saved.batches) - batches), "ids": ids}
        held_since = now - (0 if manifest.is_removed else GRACE_SECONDS)
        manifest.retired = [
            each for each in (*saved.retired, retired) if each["time"] > held_since and (each["batches"] or each["ids"])
        ]
        if not manifest.save(self._connection):
            raise VeraError(f"Another publish of {manifest.name} finished first.", "Run this one again.")
        self._delete_garbage()

    def _describe(self) -> None:
        """What a search of many repositories needs to know of each, without a request for it."""
        manifest, files = self.manifest, {path: each.entry for path, each in self.seen.items() if not each.skipped}
        manifest.file_count, manifest.size = len(files), sum(file.size for file in files.values())
        manifest.generated_count = sum(file.generated for file in files.values())
        manifest.chunk_count = sum(file.chunk_count for file in files.values())
        documents = Documents(self._connection, [manifest])
        names = project_names(files.get, lambda file: documents.read("sources", ["content"], [file.id])[0])
        manifest.project_names = sorted(names)

    def _delete_garbage(self) -> None:
        """What belongs to a later revision is another publisher's work. One with this revision can no longer win."""
        manifest = self.manifest
        batches = [*manifest.batches, *(name for each in manifest.retired for name in each["batches"])]
        ids = set(manifest.deleted).difference(*(each["ids"] for each in manifest.retired))
        garbage = either([{"bool": {"must_not": any_of("batch", batches)}}, any_of("file", ids)])
        own = [{"term": {"repository": manifest.key}}, {"range": {"revision": {"lte": manifest.revision}}}]
        for index in ("chunks", "sources"):  # in this order, as a manifest forgets a file that `sources` lacks
            self._connection.delete_matching(index, {"bool": {"filter": [*own, garbage]}}, manifest.routing)
