"""A call's texts as queries: with misspelt names corrected, and with their vectors."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.search.corpus import Corpus
from vera.search.query import Query, read_query
from vera.search.spelling import misspelt_names
from vera.store.protocols import Near

if TYPE_CHECKING:
    from vera.models.embedder import Embedder


class QueryReader:
    def __init__(self, corpus: Corpus, intent: str, embedder: "Embedder | None", deadline: Deadline) -> None:
        self.notices: list[str] = []
        self._corpus, self._intent, self._embedder, self._deadline = corpus, intent, embedder, deadline

    def read(self, text: str) -> Query:
        query = read_query(text, self._intent, self._corpus)
        corrections = misspelt_names(query, self._corpus)
        for wrong, right in corrections.items():
            text = re.sub(rf"(?<!\w){re.escape(wrong)}(?!\w)", right.replace("\\", r"\\"), text)
            self.notices.append(f"The code has no {wrong}, so this is for {right}.")
        return read_query(text, self._intent, self._corpus) if corrections else query

    def nearness(self, texts: Sequence[str], is_exhaustive: bool = False) -> dict[str, Near]:
        if self._embedder is None or not texts:
            return {}
        try:
            vectors = self._embedder.embed_queries(texts, self._deadline.at)
        except VeraError as error:
            self.notices.append(f"Searched by keywords only. {error}")
            self._embedder = None
            return {}
        known = ((text, vector) for text, vector in zip(texts, vectors, strict=True) if vector.any())
        return {text: Near(self._embedder.key, vector, is_exhaustive) for text, vector in known}
