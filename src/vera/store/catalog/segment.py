"""One published run of files, which never changes."""

import json
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vera.records import FileEntry
from vera.store.catalog import cache
from vera.store.catalog.connection import Connection
from vera.store.catalog.manifest import Manifest
from vera.store.catalog.pages import read_pages
from vera.store.local.segments import Segment

BYTES_PER_FILE = 2000  # in memory, with what a revision works out from it


class Seen(NamedTuple):
    """A file of the commit, indexed or not."""

    id: int
    path: str
    stamp: int
    skipped: str


class CatalogSegment(Segment):
    """Its columns are `postings`, with an item for each block; `sites`, with one for each kind; and `outlines`,
    `names`, `imports`, `file_vectors` and `chunk_vectors`, with one for each file."""

    def __init__(self, repository: str, name: str, header: bytes) -> None:
        fields = json.loads(zlib.decompress(header))
        self.repository, self.name = repository, name
        self.seen = list(map(Seen._make, fields["seen"]))
        self.entries = list(map(FileEntry._make, fields["entries"]))
        self.site_kinds: list[str] = fields["site_kinds"]
        self._page_starts: dict[str, list[int]] = fields["page_starts"]
        table = np.array([(each.id, each.chunk_count, each.digest & 0xFFFFFFFF) for each in self.entries], np.uint32)
        super().__init__(0, fields["size"], table.tobytes(), np.array(fields["last_keys"], np.uint64).tobytes())

    def read(self, connection: Connection, column: str, numbers: Sequence[int]) -> list[bytes]:
        starts = self._page_starts[column]
        places = [bisect_right(starts, number) - 1 for number in numbers]
        ids = {page: f"{self.name}/{column}/{page}" for page in places}
        pages = read_pages(connection, self.repository, ids.values())
        return [pages[ids[page]][number - starts[page]] for page, number in zip(places, numbers, strict=True)]

    def _read_block(self, connection: Any, number: int) -> tuple[bytes, bytes]:
        (block,) = self.read(connection, "postings", [number])
        end = 4 + int.from_bytes(block[:4], "little")
        return block[4:end], block[end:]


def read_segments(connection: Connection, manifest: Manifest) -> list[CatalogSegment]:
    segments = {name: cache.recall(name) for name in manifest.segments}
    missing = [name for name, segment in segments.items() if segment is None]
    headers = read_pages(connection, manifest.key, [f"{name}/header" for name in missing])
    for name, (header,) in zip(missing, headers.values(), strict=True):
        segments[name] = segment = CatalogSegment(manifest.key, name, header)
        cache.keep(name, segment, BYTES_PER_FILE * len(segment.seen))
    return list(segments.values())
