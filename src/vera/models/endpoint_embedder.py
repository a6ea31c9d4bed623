"""Vectors from any OpenAI-compatible `/embeddings` endpoint."""

import time
from collections.abc import Sequence

import numpy as np

from vera.models.embedder import Vectors
from vera.models.endpoint import Endpoint, Indexed, InputTooLong, Reply
from vera.settings import Service

_BATCH_SECONDS = 120
_SHORTEST_TEXT = 200


class _Item(Indexed):
    embedding: list[float]


class _Embeddings(Reply):
    data: list[_Item]


class EndpointEncoder:
    def __init__(self, service: Service) -> None:
        self.name = service.model_id
        self.identity: object = (service.base_url, service.model_id)
        self.workers = service.concurrency
        # Two, so that a query that times out behind a build's batches doesn't put the build to rest.
        self._for_queries, self._for_builds = Endpoint(service, "embeddings"), Endpoint(service, "embeddings")

    def encode(self, texts: Sequence[str], deadline: float | None) -> Vectors:
        try:
            return self._request(texts, deadline)
        except InputTooLong:
            # The service doesn't say which text, or whether the whole batch, was too long.
            if len(texts) > 1:
                middle = len(texts) // 2
                return self._stack([*self.encode(texts[:middle], deadline), *self.encode(texts[middle:], deadline)])
            if len(texts[0]) <= _SHORTEST_TEXT:
                raise
            return self.encode([texts[0][: len(texts[0]) // 2]], deadline)

    def _request(self, texts: Sequence[str], deadline: float | None) -> Vectors:
        endpoint = self._for_builds if deadline is None else self._for_queries
        deadline = deadline or time.monotonic() + _BATCH_SECONDS
        items = endpoint.post({"input": list(texts)}, _Embeddings, deadline).data
        return self._stack([item.embedding for item in endpoint.in_order(items, len(texts))])

    def _stack(self, rows: Sequence[Sequence[float]]) -> Vectors:
        widths = {len(row) for row in rows}
        if len(widths) > 1 or 0 in widths:
            raise self._for_builds.bad_reply(f"vectors of widths {sorted(widths)}")
        with np.errstate(over="ignore"):
            return np.array(rows, np.float32)
