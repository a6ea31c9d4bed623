"""The catalog's `Engine`: each query goes to OpenSearch once, for all of a call's repositories."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_digest

from vera.records import FileEntry
from vera.store.catalog import cache
from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.documents import BYTES_PER_ITEM, Documents, entry_of
from vera.store.catalog.manifest import Manifest
from vera.store.catalog.queries import MAX_TERMS, admitting, any_of, either, has_term, index_of, scoring
from vera.store.cosines import cosines, highest
from vera.store.filters import FileFilter
from vera.store.parsed_file import CHUNK_FIELDS
from vera.store.protocols import Near, Scored, Terms

# OpenSearch compares vectors only with a plugin. With more chunks, they are fetched only for what keywords find.
MAX_SCANNED_CHUNKS = 3000
_PLACE = ("id", "entry", "repository")


class CatalogEngine:
    def __init__(self, connection: Connection, manifests: Sequence[Manifest]) -> None:
        self._manifests, self._documents = manifests, Documents(connection, manifests)
        self._roots = {each.key: each.root for each in manifests}

    def count(self, field: str) -> int:
        return sum(each.chunk_count if field in CHUNK_FIELDS else each.file_count for each in self._manifests)

    def frequencies(self, field: str, terms: Sequence[str]) -> list[int]:
        filters = [has_term(field, term) for term in terms]
        parts = (filters[at : at + MAX_TERMS] for at in range(0, len(filters), MAX_TERMS))
        return [count for part in parts for count in self._documents.counts(index_of(field), part)]

    def best(self, query: Terms | Near, limit: int, among: Mapping[Path, FileFilter]) -> list[Scored]:
        if isinstance(query, Near):
            return self._nearest(query, limit, among)
        filters = [self._admitting(among, of_chunks=query.field in CHUNK_FIELDS)]
        rows = (
            self._documents.best(index_of(query.field), scoring(query), filters, _PLACE, limit) if query.weights else []
        )
        return list(map(self._scored, rows))

    def scores(self, query: Terms | Near, places: Sequence[tuple[FileEntry, int]]) -> list[float]:
        of_chunks = isinstance(query, Near) or query.field in CHUNK_FIELDS
        ids = [file.id + (1 + chunk) * of_chunks for file, chunk in places]
        if isinstance(query, Near):
            return self._cosines(query, ids)
        found = self._documents.scores(index_of(query.field), scoring(query), ids) if ids and query.weights else {}
        return [found.get(id, 0.0) for id in ids]

    def files_with(self, field: str, terms: Collection[str]) -> list[Scored]:
        rows = self._documents.all("sources", [has_term(field, term) for term in terms], _PLACE) if terms else ()
        return sorted(map(self._scored, rows), key=lambda each: each.file.path)

    def expect(self, files: Sequence[FileEntry], *, texts: bool) -> None:
        self._documents.read("sources", ["content", "names"] if texts else ["outline"], [file.id for file in files])

    def _admitting(self, among: Mapping[Path, FileFilter], *, of_chunks: bool) -> Json:
        alike = defaultdict(list)
        for key, root in self._roots.items():
            if root in among:
                alike[among[root]].append(key)
        filters = ([any_of("repository", keys), *admitting(own, of_chunks=of_chunks)] for own, keys in alike.items())
        return either([{"bool": {"filter": each}} for each in filters])

    def _scored(self, row: Json) -> Scored:
        file = entry_of(row)
        return Scored(self._roots[row["repository"]], file, max(0, row["id"] - file.id - 1), row["_score"] or 0.0)

    def _nearest(self, query: Near, limit: int, among: Mapping[Path, FileFilter]) -> list[Scored]:
        if not query.is_exhaustive and self.count("body") > MAX_SCANNED_CHUNKS:
            return []
        key = ("chunks", *((*each.batches, each.revision) for each in self._manifests))
        if (files := cache.recall(key)) is None:
            files = list(map(self._scored, self._documents.all("sources", [{"exists": {"field": "outline"}}], _PLACE)))
            cache.keep(key, files, 3 * BYTES_PER_ITEM * len(files))
        admitted = [each for each in files if each.root in among and among[each.root].admits(each.file)]
        chunks = [each._replace(chunk=chunk) for each in admitted for chunk in range(each.file.chunk_count)]
        scores = np.nan_to_num(np.array(self.scores(query, [(each.file, each.chunk) for each in chunks]), np.float32))
        return [chunks[at]._replace(score=float(scores[at])) for at in highest(scores, limit)]

    def _cosines(self, query: Near, ids: Sequence[int]) -> list[float]:
        if all(each.model_key != query.model_key for each in self._manifests):
            return [np.nan] * len(ids)
        mark, stored = vector_mark(query.model_key), self._documents.read("chunks", ["vector"], ids)
        known = {row: data.removeprefix(mark) for row, data in enumerate(stored) if data.startswith(mark)}
        scores = np.full(len(ids), np.nan)
        vectors = np.frombuffer(b"".join(known.values()), np.int8).reshape(-1, len(query.vector))
        scores[list(known)] = cosines(query.vector, vectors)
        return list(scores.tolist())


def vector_mark(model_key: str) -> bytes:
    """What a stored vector starts with, since a catalog may hold several models'."""
    return xxh3_64_digest(model_key.encode())
