"""A file as a worker hands it to a `Writer`: already packed, so that the one writing process has little left to do."""

import json
import zlib
from typing import Any, NamedTuple

from vera.records import Chunk, FileEntry, Import, Injection, Local, Names, Outline, Site, Symbol
from vera.store.errors import IndexDamaged

# A field's value is its terms, joined by spaces. `indexing/documents.py` makes them.
NAME_FIELDS = ("defines", "uses")
FILE_FIELDS = ("path", "text", "symbols", "comments", "strings", *NAME_FIELDS)
CHUNK_FIELDS = ("body", "name")


class Document(NamedTuple):
    fields: dict[str, str]
    tags: list[str]


class Contents(NamedTuple):
    entry: FileEntry
    outline: bytes
    names: bytes
    imported_words: str
    text_trigrams: bytes
    name_trigrams: bytes  # of the names that it defines
    sites: list[Site]
    documents: list[Document]  # the file's own, then its chunks'
    text: bytes | None = None  # for the catalog, and while the tree moves under calls


class ParsedFile(NamedTuple):
    """Its contents, or why it was skipped."""

    path: str
    stamp: int
    digest: int
    contents: Contents | None
    skipped: str = ""


def pack(record: object) -> bytes:
    text = json.dumps(record, separators=(",", ":"), check_circular=False)
    return zlib.compress(text.encode(), level=1, wbits=12)  # most records are smaller than the default window


def unpack_outline(packed: bytes) -> Outline:
    symbols, chunks = unpack(packed)
    return Outline(list(map(Symbol._make, symbols)), list(map(Chunk._make, chunks)))


def unpack_names(packed: bytes) -> Names:
    calls, imports, variables, fields, injections, inert = unpack(packed)
    variables, fields = ([*map(Local._make, each)] for each in (variables, fields))
    return Names(calls, [*map(Import._make, imports)], variables, fields, [*map(Injection._make, injections)], inert)


def unpack(packed: bytes) -> Any:
    try:
        return json.loads(zlib.decompress(packed))
    except (zlib.error, TypeError) as error:
        raise IndexDamaged(f"a record cannot be unpacked: {error}") from error
