"""Reads a catalog in the layout of version 0.1.0, to convert it: manifests, pages of packed data, and texts."""

import json
import zlib
from base64 import b64decode
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vera.errors import VeraError
from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.manifest import Manifest, all_manifests, matching_manifests, read_manifests

MANIFESTS = "repositories"
MAX_NAMED = 30
_PAGE_PREFIX_BYTES = 8  # a count of items, and the one item's length
_SIZE, _ENCODING = 5, 8  # their places in a file's entry


class OldFile(NamedTuple):
    document: str  # the id of its text
    path: str
    stamp: int
    skipped: str
    size: int
    encoding: str


def unconverted(connection: Connection, pattern: str | None = None) -> list[Manifest]:
    """Those that were last published in the old layout: all, or the first few that a name or glob means."""
    if pattern is None:
        old = list(all_manifests(connection, MANIFESTS))
    else:
        old = matching_manifests(connection, pattern, MAX_NAMED, index=MANIFESTS)[0]
    converted = {each.key: each.published for each in read_manifests(connection, [each.name for each in old])}
    return [each for each in old if converted.get(each.key, 0) < each.published]


def files_of(connection: Connection, manifest: Manifest) -> Iterator[OldFile]:
    (stored,) = _sources(connection, MANIFESTS, manifest, [manifest.key])
    if stored["revision"] != manifest.revision:
        raise VeraError(f"{manifest.name} was published again meanwhile.", "Run this again.")
    deleted = set(stored["deleted"])
    for segment in stored["segments"]:
        (page,) = _sources(connection, "pages", manifest, [f"{segment}/header"])
        header = json.loads(zlib.decompress(b64decode(page["data"])[_PAGE_PREFIX_BYTES:]))
        entries = {entry[0]: (entry[_SIZE], entry[_ENCODING]) for entry in header["entries"]}
        for id, path, stamp, skipped in header["seen"]:
            if id not in deleted:
                yield OldFile(f"{segment}/{id}", path, stamp, skipped, *entries.get(id, (0, "")))


def texts_of(connection: Connection, manifest: Manifest, files: Sequence[OldFile]) -> list[bytes]:
    return [each["text"].encode() for each in _sources(connection, "files", manifest, [f.document for f in files])]


def withdraw(connection: Connection, name: str) -> bool:
    """Delete a repository's data. Whether it was published."""
    (found,) = connection.get_many(MANIFESTS, [(key := name.lower(), key)])
    for index in (MANIFESTS, "pages", "files") if found else ():
        connection.delete_matching(index, {"term": {"repository": key}}, None)
    return bool(found and not found["_source"]["is_removed"])


def delete_all(connection: Connection) -> None:
    for index in (MANIFESTS, "pages", "files"):
        connection.delete_index(index)


def _sources(connection: Connection, index: str, manifest: Manifest, ids: Sequence[str]) -> list[Json]:
    documents = list(filter(None, connection.get_many(index, [(id, manifest.key) for id in ids])))
    if len(documents) < len(ids):
        raise VeraError(f"A part of {manifest.name} is gone from the catalog.", "Publish it again, or remove it.")
    return [each["_source"] for each in documents]
