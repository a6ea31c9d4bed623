"""An embedder for models that cost time or money: prefixes, batches, unit rows, and a cache in front of it all."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mode
from typing import Protocol

import numpy as np

from vera.errors import VeraError
from vera.models.background import run_each
from vera.models.cache import AnswerCache, fingerprint
from vera.models.embedder import Vectors, embedder_key, fit_to_send, prefixes, step_deadline, unit_rows
from vera.settings import Service
from vera.system.encoding import well_formed


class Encoder(Protocol):
    """The model itself."""

    name: str
    identity: object
    """What else its vectors depend on."""
    workers: int

    def encode(self, texts: Sequence[str], deadline: float | None) -> Vectors: ...


class SlowEmbedder:
    is_fast = False

    def __init__(self, encoder: Encoder, service: Service, cache_dir: Path) -> None:
        self._encoder, self._service = encoder, service
        self._query_prefix, self._document_prefix = prefixes(encoder.name, service)
        # The query prefix is left out: it changes no stored vector, so trying another costs no rebuild.
        self.key = embedder_key(encoder.name, encoder.identity, self._document_prefix, service.max_chars)
        self.batch_size = service.batch_size * encoder.workers
        self._cache = AnswerCache(cache_dir / "vectors" / f"{self.key}.db")
        self._width = mode([len(row) // 2 for row in self._cache.sample() if _is_unit_row(row)] or [0])

    def embed_documents(self, texts: Sequence[str], deadline: float | None = None) -> Vectors:
        return self._embed([self._input(self._document_prefix, text) for text in texts], deadline)

    def embed_queries(self, texts: Sequence[str], deadline: float) -> Vectors:
        deadline = step_deadline(deadline, share=0.4, seconds=10)
        return self._embed([self._input(self._query_prefix, text) for text in texts], deadline)

    def probe(self, deadline: float) -> Vectors:
        """Embed one text with the model itself, whatever the cache holds."""
        return self._encode([self._input(self._query_prefix, "read a file")], deadline)

    def _input(self, prefix: str, text: str) -> str:
        limit = self._service.max_chars
        text = well_formed(prefix + (fit_to_send(text, limit) if self._service.base_url else text[:limit]))
        return text if text.strip() else "."  # Services refuse an empty input.

    def _embed(self, texts: list[str], deadline: float | None) -> Vectors:
        keys = {text: fingerprint(text) for text in texts}
        cached = self._cache.get(list(keys.values()))
        known = {key: row for key, row in cached.items() if len(row) == 2 * self._width and _is_unit_row(row)}
        # Texts of like length go together, so that little of a batch is padding.
        missing = sorted((text for text, key in keys.items() if key not in known), key=len)

        def embed_batch(batch: list[str]) -> None:
            rows = self._encode(batch, deadline).astype("<f2")
            answers = {keys[text]: row.tobytes() for text, row in zip(batch, rows, strict=True)}
            self._cache.put(answers)
            known.update(answers)

        size = self._service.batch_size
        batches = [missing[start : start + size] for start in range(0, len(missing), size)]
        run_each(embed_batch, batches, self._encoder.workers, None)
        rows = np.frombuffer(b"".join(known[keys[text]] for text in texts), "<f2")
        return unit_rows(rows.reshape(len(texts), self._width))

    def _encode(self, texts: list[str], deadline: float | None) -> Vectors:
        rows = self._encoder.encode(texts, deadline)
        self._check_width(rows.shape[1])
        if not np.isfinite(rows).all():
            raise VeraError(f"The model {self._encoder.name} gave vectors that are not numbers.", "Try another model.")
        return unit_rows(rows)

    def _check_width(self, width: int) -> None:
        self._width = self._width or width
        if width != self._width:
            problem = f"The model {self._encoder.name} gave vectors of {width} numbers, and earlier of {self._width}."
            raise VeraError(problem, "If the server now runs another model, give it another embedding.model_id.")


def _is_unit_row(row: bytes) -> bool:
    """A cached row that is not has been damaged, and is made again."""
    numbers = np.frombuffer(row, "<f2", len(row) // 2).astype(np.float64)
    return bool(np.isfinite(numbers).all() and abs(numbers @ numbers - 1) < 0.01)
