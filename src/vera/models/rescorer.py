"""The second ranking stage: a small ONNX encoder that reads the best candidates, and the query, as sentences."""

from collections.abc import Sequence
from pathlib import Path

from vera.models.onnx import OnnxEncoder
from vera.models.slow_embedder import SlowEmbedder
from vera.settings import Service

# An encoder's time grows with its tokens, and a search waits for it.
MAX_TOKENS = 96  # of a query
DOCUMENT_CHARS = 210  # some 40 tokens
_MAX_CHARS = 12 * MAX_TOKENS


class Rescorer:
    def __init__(self, model: str, folder: Path, cache_dir: Path) -> None:
        service = Service("rescorer", onnx_model=model, max_chars=_MAX_CHARS)
        self._embedder = SlowEmbedder(OnnxEncoder(service, folder, quick_tokens=MAX_TOKENS), service, cache_dir)

    def cosines(self, query: str, documents: Sequence[str], deadline: float) -> list[float]:
        (vector,) = self._embedder.embed_queries([query], deadline)
        found: list[float] = (
            self._embedder.embed_documents([each[:DOCUMENT_CHARS] for each in documents], deadline) @ vector
        ).tolist()
        return found
