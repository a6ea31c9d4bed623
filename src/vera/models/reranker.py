"""What every reranker offers, and the one that calls a `/rerank` endpoint."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import AliasChoices, Field, RootModel

from vera.errors import VeraError
from vera.models.embedder import fit_to_send
from vera.models.endpoint import Endpoint, Indexed, InputTooLong, Reply
from vera.settings import Service

_SHORTEST_DOCUMENT = 200
_TEI_BATCH = 32  # its default limit


class Reranker(Protocol):
    def score(
        self, query: str, documents: Sequence[str], deadline: float, fresh: bool
    ) -> tuple[list[float], str | None]:
        """A score for each document, higher for better, and a line on usage. `fresh` bypasses any cache."""


class _Item(Indexed):
    relevance_score: float = Field(validation_alias=AliasChoices("relevance_score", "score"))


class _Ranking(Reply):
    results: list[_Item] = Field(validation_alias=AliasChoices("results", "data"))  # Voyage says `data`.


class EndpointReranker:
    """Cohere, Jina, Voyage, OpenRouter, llama.cpp and TEI. They name the result count differently, so none is sent."""

    def __init__(self, service: Service) -> None:
        self._endpoint = Endpoint(service, "rerank")
        self._max_chars = service.max_chars
        self._is_tei = False

    def score(self, query: str, documents: Sequence[str], deadline: float, fresh: bool) -> tuple[list[float], None]:
        length = min(self._max_chars, max(map(len, [query, *documents])))
        while True:
            query_part, *parts = (fit_to_send(text, length) for text in [query, *documents])
            try:
                return self._request(query_part, parts, deadline), None
            except InputTooLong:
                if length <= _SHORTEST_DOCUMENT:
                    raise
                length = length * 3 // 5

    def _request(self, query: str, texts: list[str], deadline: float) -> list[float]:
        if not self._is_tei:
            try:
                reply = self._endpoint.post({"query": query, "documents": texts}, _Ranking, deadline)
                return self._scores(reply.results, texts)
            except VeraError as error:
                if "missing field `texts`" not in str(error):  # the others refuse a request that has both fields
                    raise
                self._is_tei = True
        scores = []
        for start in range(0, len(texts), _TEI_BATCH):
            batch = texts[start : start + _TEI_BATCH]
            request = {"query": query, "texts": batch, "truncate": True}
            scores += self._scores(self._endpoint.post(request, RootModel[list[_Item]], deadline).root, batch)
        return scores

    def _scores(self, items: list[_Item], texts: list[str]) -> list[float]:
        return [item.relevance_score for item in self._endpoint.in_order(items, len(texts))]
