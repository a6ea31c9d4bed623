"""Files as they are not on disk: as they were, as they are staged, or as a commit has them."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from functools import cached_property
from pathlib import Path

from vera.deadline import Deadline
from vera.files.source import digest_of, to_source
from vera.indexing.jobs import plan_jobs
from vera.indexing.pool import WorkerPool
from vera.indexing.worker import ParseOptions
from vera.records import Names, Outline
from vera.store.parsed_file import CHUNK_FIELDS, Contents, unpack_names, unpack_outline
from vera.store.protocols import Snapshot

MAX_KEPT_BYTES = 10_000_000


class Version:
    """What the index would hold of a text."""

    def __init__(self, contents: Contents, data: bytes) -> None:
        self.contents = contents
        self.entry = contents.entry._replace(id=-1)
        self.text = to_source(data, contents.entry.encoding)
        self._terms: dict[str, list[Counter[str]]] = {}

    @cached_property
    def outline(self) -> Outline:
        return unpack_outline(self.contents.outline)

    @cached_property
    def names(self) -> Names:
        return unpack_names(self.contents.names)

    @cached_property
    def lower_case(self) -> bytes:
        return self.text.lower()

    def terms(self, field: str) -> list[Counter[str]]:
        """Of the file, or of each chunk, whichever have the field."""
        if field not in self._terms:
            own, *chunks = self.contents.documents
            documents = chunks if field in CHUNK_FIELDS else [own]
            self._terms[field] = [Counter(each.fields[field].split()) for each in documents]
        return self._terms[field]


class _Kept(dict[tuple[str, int], Version | None]):
    """By path and digest."""


class Versions:
    def __init__(self, snapshot: Snapshot, pool: WorkerPool, extensions: Mapping[str, str], deadline: Deadline) -> None:
        self._kept = snapshot.facts.lasting(_Kept)
        self._pool, self._options, self._deadline = pool, ParseOptions(Path(), dict(extensions)), deadline

    def of(self, texts: Mapping[str, bytes]) -> dict[str, Version]:
        """Of those that would be indexed. Where time runs out, the next call goes on from there."""
        kept, keys = self._kept, {path: (path, digest_of(data)) for path, data in texts.items()}
        found = {path: kept.get(key) for path, key in keys.items() if key in kept}
        if unread := {path: data for path, data in texts.items() if path not in found}:
            if sum(len(each.text) for each in list(kept.values()) if each) > MAX_KEPT_BYTES + sum(
                map(len, texts.values())
            ):
                kept.clear()
            with closing(self._pool.parse(plan_jobs(self._options, unread, unread))) as files:
                for file in filter(None, self._deadline.checked(files)):
                    version = Version(file.contents, unread[file.path]) if file.contents else None
                    found[file.path] = kept[keys[file.path]] = version
        return {path: version for path, version in found.items() if version}
