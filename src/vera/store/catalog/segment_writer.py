"""Sends one segment: its files' texts as they come, and its columns at the end."""

import json
import uuid
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vera.records import FileEntry
from vera.store.catalog.connection import BULK_BYTES, Connection, Json
from vera.store.catalog.manifest import Manifest
from vera.store.catalog.pages import encode_page, paginate
from vera.store.catalog.segment import Seen
from vera.store.local.segment_writer import _blocks, _is_of_chunks, _joined
from vera.store.local.vectors import quantised
from vera.store.parsed_file import Contents, ParsedFile, unpack_outline
from vera.store.term_counts import TermCounts
from vera.terms import term_text

# For each file, its own vector and then its chunks'.
Embed = Callable[[Sequence[Contents]], NDArray[np.float32]]


class SegmentWriter:
    def __init__(self, connection: Connection, manifest: Manifest, embed: Embed | None) -> None:
        self.name = uuid.uuid4().hex
        self.posting_count = self.document_count = 0
        self._connection, self._embed = connection, embed
        self._labels = {"repository": manifest.key, "segment": self.name, "revision": manifest.revision}
        self._seen: list[Seen] = []
        self._files: list[tuple[FileEntry, TermCounts]] = []
        self._columns: dict[str, list[bytes]] = defaultdict(list)
        self._sites: dict[str, list[Any]] = defaultdict(list)
        self._unsent: list[Contents] = []
        self._unsent_bytes = self._size = 0

    def add(self, id: int, file: ParsedFile) -> Seen:
        self._seen.append(Seen(id, file.path, file.stamp, file.skipped))
        if file.contents:
            self._add_contents(id, file.contents._replace(entry=file.contents.entry._replace(id=id)))
        return self._seen[-1]

    def _add_contents(self, id: int, contents: Contents) -> None:
        self.document_count += 1 + contents.entry.chunk_count
        self._files.append((contents.entry, contents.terms))
        self.posting_count += len(contents.terms.counts)
        self._columns["outlines"].append(contents.outline)
        self._columns["names"].append(contents.names)
        self._columns["imports"].append(contents.imported_words.encode())
        for site in contents.sites:
            self._sites[site.kind].append((id, *site))
        self._unsent.append(contents)
        self._unsent_bytes += contents.entry.size
        if self._unsent_bytes > BULK_BYTES // 4:
            self._send_files()

    def finish(self) -> None:
        self._send_files()
        last_keys = []
        for last_key, dictionary, postings in _blocks(_numbered(self._files)) if self._files else ():
            last_keys.append(last_key)
            self._columns["postings"].append(len(dictionary).to_bytes(4, "little") + dictionary + postings)
        self._columns["sites"] = list(map(_packed, self._sites.values()))
        page_starts = {}
        for column, items in self._columns.items():
            pages = list(paginate(items))
            page_starts[column] = list(accumulate(map(len, pages[:-1]), initial=0))
            self._send_pages({f"{column}/{number}": page for number, page in enumerate(pages)})
        header = {
            "seen": self._seen,
            "entries": [entry for entry, _ in self._files],
            "last_keys": last_keys,
            "site_kinds": list(self._sites),
            "page_starts": page_starts,
            "size": self._size,
        }
        self._send_pages({"header": [_packed(header)]})

    def _send_files(self) -> None:
        files, self._unsent, self._unsent_bytes = self._unsent, [], 0
        if files and self._embed:
            ends = list(accumulate(1 + each.entry.chunk_count for each in files))
            for rows in np.split(quantised(self._embed(files)), ends[:-1]):
                self._columns["file_vectors"].append(rows[0].tobytes())
                self._columns["chunk_vectors"].append(rows[1:].tobytes())
        self._size += sum(each.entry.size for each in files)
        documents = [("files", f"{self.name}/{each.entry.id}", self._labels | _document(each)) for each in files]
        self._connection.put_many(documents)

    def _send_pages(self, pages: dict[str, list[bytes]]) -> None:
        self._size += sum(len(item) for page in pages.values() for item in page)
        sources = {id: self._labels | {"data": encode_page(page)} for id, page in pages.items()}
        self._connection.put_many([("pages", f"{self.name}/{id}", source) for id, source in sources.items()])


def _numbered(files: Sequence[tuple[FileEntry, TermCounts]]) -> TermCounts:
    table = np.array([(file.id, file.chunk_count, file.digest & 0xFFFFFFFF) for file, _ in files], np.uint32)
    keys, documents, counts = _joined(terms for _, terms in files)
    owners = np.arange(len(files), dtype=np.uint32).repeat([len(terms.counts) for _, terms in files])
    first_chunks = table[:, 1].cumsum(dtype=np.uint32) - table[:, 1]
    documents += np.where(_is_of_chunks(keys), first_chunks[owners], owners)
    return TermCounts(keys, documents, counts)


def _document(contents: Contents) -> Json:
    entry, text = contents.entry, contents.text
    assert text is not None
    defined = " ".join(symbol.name for symbol in unpack_outline(contents.outline).symbols)
    return {
        "id": entry.id,
        "language": entry.language,
        "is_source": entry.scope == "source" and not entry.generated,
        "text": text.decode(),
        "defined": defined,
        "terms": term_text(text),
        "name_terms": term_text(f"{entry.path} {defined}".encode()),
    }


def _packed(value: object) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode())
