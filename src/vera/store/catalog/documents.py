"""The live documents of some published repositories: those that their manifests name."""

import json
from base64 import b64decode
from collections.abc import Iterator, Sequence
from itertools import product

from vera.errors import VeraError
from vera.records import FileEntry
from vera.store.catalog import cache
from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.manifest import Manifest
from vera.store.catalog.queries import any_of, either

HITS_PER_REQUEST = 10_000  # the most that OpenSearch gives
BYTES_PER_ITEM = 200  # what Python adds to each in the cache


class Documents:
    """A row has the fields that were asked for, and `_score`."""

    def __init__(self, connection: Connection, manifests: Sequence[Manifest]) -> None:
        self.connection = connection
        self._routing = manifests[0].routing if len(manifests) == 1 else None
        batches = any_of("batch", [batch for each in manifests for batch in each.batches])
        deleted = any_of("file", [id for each in manifests for id in each.deleted])
        self._live = {"bool": {"filter": batches, "must_not": deleted}}

    def best(self, index: str, query: Json, filters: Sequence[Json], fields: Sequence[str], limit: int) -> list[Json]:
        body = {"query": {"bool": {"must": query, "filter": [self._live, *filters]}}}
        return self._rows(index, body, fields, limit)

    def scores(self, index: str, query: Json, ids: Sequence[int]) -> dict[int, float]:
        body = {"query": {"bool": {"must": query, "filter": any_of("id", ids)}}}
        return {row["id"]: row["_score"] for row in self._rows(index, body, ["id"], len(ids))}

    def all(self, index: str, filters: Sequence[Json], fields: Sequence[str]) -> Iterator[Json]:
        body: Json = {"query": {"bool": {"filter": [self._live, *filters]}}, "sort": ["id"]}
        while rows := self._rows(index, body, ["id", *fields], HITS_PER_REQUEST):
            yield from rows
            if len(rows) < HITS_PER_REQUEST:
                return
            body["search_after"] = [rows[-1]["id"]]

    def counts(self, index: str, filters: Sequence[Json]) -> list[int]:
        matching = {"bool": {"filter": [self._live, either(filters)]}}  # each filter is tried on each of these
        body = {"query": matching, "aggs": {"counts": {"filters": {"filters": filters}}}}
        reply = self.connection.search(index, body | {"size": 0, "track_total_hits": False}, self._routing)
        return [each["doc_count"] for each in reply["aggregations"]["counts"]["buckets"]]

    def read(self, index: str, fields: Sequence[str], ids: Sequence[int]) -> list[bytes]:
        """Each document's first field. The fields are binary or `content`, and are cached, as no document changes."""
        values = {(field, id): cache.recall((field, id)) for field in fields for id in ids}
        missing = sorted({id for (_, id), value in values.items() if value is None})
        for batch in (missing[at : at + HITS_PER_REQUEST] for at in range(0, len(missing), HITS_PER_REQUEST)):
            for row, field in product(
                self._rows(index, {"query": any_of("id", batch)}, ["id", *fields], len(batch)), fields
            ):
                data = row[field].encode() if field == "content" else b64decode(f"{row.get(field, '')}==")
                values[field, row["id"]] = data
                cache.keep((field, row["id"]), data, len(data) + BYTES_PER_ITEM)
        if None in values.values():
            remedy = "Ask again. If that fails too, run `vera publish --remove` on it and publish it again."
            raise VeraError("A part of a repository is gone from the catalog.", remedy)
        return [values[fields[0], id] for id in ids]

    def _rows(self, index: str, body: Json, fields: Sequence[str], limit: int) -> list[Json]:
        """Doc values are read far sooner than a stored source, which only `content` needs."""
        stored = {"_source": ["content"]} if "content" in fields else {"stored_fields": "_none_"}
        wanted = {"docvalue_fields": [field for field in fields if field != "content"], "track_total_hits": False}
        body = {**body, **stored, **wanted, "size": min(limit, HITS_PER_REQUEST)}
        return [
            {name: values[0] for name, values in hit["fields"].items()}
            | hit.get("_source", {})
            | {"_score": hit["_score"]}
            for hit in self.connection.search(index, body, self._routing)["hits"]["hits"]
        ]


def entry_of(row: Json) -> FileEntry:
    return FileEntry._make(json.loads(row["entry"]))
