"""What every reranker offers, and the one that calls a `/rerank` endpoint."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import AliasChoices, Field

from vera.models.embedder import well_formed
from vera.models.endpoint import Endpoint, Indexed, InputTooLong, Reply
from vera.settings import Service

_SHORTEST_DOCUMENT = 200


class Reranker(Protocol):
    def score(
        self, query: str, documents: Sequence[str], deadline: float, fresh: bool
    ) -> tuple[list[float], str | None]:
        """A score for each document, higher for better, and a line on usage. `fresh` bypasses any cache."""


class _Item(Indexed):
    relevance_score: float


class _Ranking(Reply):
    results: list[_Item] = Field(validation_alias=AliasChoices("results", "data"))  # Voyage says `data`.


class EndpointReranker:
    """Cohere, Jina, Voyage, OpenRouter and llama.cpp. They name the result count differently, so none is sent."""

    def __init__(self, service: Service) -> None:
        self._endpoint = Endpoint(service, "rerank")
        self._max_chars = service.max_chars

    def score(self, query: str, documents: Sequence[str], deadline: float, fresh: bool) -> tuple[list[float], None]:
        length = min(self._max_chars, max(map(len, [query, *documents])))
        while True:
            query_part, *parts = (well_formed(text[:length]) for text in [query, *documents])
            try:
                items = self._endpoint.post({"query": query_part, "documents": parts}, _Ranking, deadline).results
                break
            except InputTooLong:
                if length <= _SHORTEST_DOCUMENT:
                    raise
                length = length * 3 // 5
        return [item.relevance_score for item in self._endpoint.in_order(items, len(documents))], None
