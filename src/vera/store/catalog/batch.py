"""The documents that one publish sends: one for each file, and one for each of its chunks."""

import json
import secrets
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from vera.records import FileEntry
from vera.store.catalog.connection import BULK_BYTES, Connection, Json
from vera.store.catalog.engine import vector_mark
from vera.store.catalog.manifest import Manifest
from vera.store.cosines import quantised
from vera.store.parsed_file import NAME_FIELDS, Contents, ParsedFile, unpack_outline

# For each file, its chunks' vectors.
Embed = Callable[[Sequence[Contents]], NDArray[np.float32]]


class Batch:
    def __init__(self, connection: Connection, manifest: Manifest, embed: Embed | None) -> None:
        self._next_id = secrets.randbits(62)  # so that no two publishers need agree on ids
        self.name = f"{self._next_id:x}"
        self._connection, self._manifest, self._embed = connection, manifest, embed
        self._unsent: list[tuple[FileEntry, ParsedFile]] = []
        self._unsent_bytes = 0

    def add(self, file: ParsedFile) -> FileEntry:
        entry = file.contents.entry if file.contents else FileEntry(0, file.path, "", "", False, 0, 0, 0, "", "")
        self._unsent.append((entry := entry._replace(id=self._next_id), file))
        self._next_id += 1 + entry.chunk_count
        self._unsent_bytes += entry.size
        if self._unsent_bytes > BULK_BYTES // 4:
            self.send()
        return entry

    def send(self) -> None:
        files, self._unsent, self._unsent_bytes = self._unsent, [], 0
        chunked = [file.contents for entry, file in files if file.contents and entry.chunk_count]
        vectors = iter(quantised(self._embed(chunked))) if self._embed and chunked else None
        documents = [each for entry, file in files for each in self._documents(entry, file, vectors)]
        self._connection.put_many(documents, self._manifest.routing)

    def _documents(
        self, entry: FileEntry, file: ParsedFile, vectors: Iterator[NDArray[np.int8]] | None
    ) -> Iterator[tuple[str, Json]]:
        manifest, contents = self._manifest, file.contents
        shared = {"repository": manifest.key, "batch": self.name, "revision": manifest.revision, "file": entry.id}
        shared["entry"] = json.dumps(entry, separators=(",", ":"))
        own = {"id": entry.id, "seen": json.dumps([file.stamp, file.skipped])}
        yield "sources", shared | own | (_searchable(contents) if contents else {})
        for id, (fields, tags) in enumerate(contents.documents[1:] if contents else (), entry.id + 1):
            vector = {"vector": _binary(vector_mark(manifest.model_key) + next(vectors).tobytes())} if vectors else {}
            yield "chunks", {**shared, "id": id, "terms": fields, "tags": tags, **vector}


def _searchable(contents: Contents) -> Json:
    assert contents.text is not None
    fields, tags = contents.documents[0]
    return {
        "terms": fields,
        "tags": [*tags, *{f"site:{site.kind}" for site in contents.sites}],
        "content": contents.text.decode(),
        "defined": " ".join(symbol.name for symbol in unpack_outline(contents.outline).symbols),
        "outline": _binary(contents.outline),
        "names": _binary(contents.names),
        **{field: _binary(fields[field].encode()) for field in NAME_FIELDS},
        "imports": _binary(contents.imported_words.encode()),
        "sites": _binary(json.dumps(contents.sites).encode()),
    }


def _binary(data: bytes) -> str:
    return b64encode(data).decode()
