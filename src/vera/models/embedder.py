"""What every embedder offers, and the prefixes that some model families were trained with."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from vera.system.encoding import well_formed

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from vera.settings import Service

Vectors: TypeAlias = "NDArray[np.float32]"


class Embedder(Protocol):
    """Turns texts into unit rows (a zero row for a text with no known token), or raises `VeraError`."""

    key: str
    """Equal keys give comparable vectors: it covers the model, its weights and its prefixes. Safe as a file name."""
    is_fast: bool
    """Whether a query should wait for missing vectors, instead of leaving them to the background."""
    batch_size: int
    """How many texts to hand to `embed_documents` at once."""

    def embed_documents(self, texts: Sequence[str]) -> Vectors: ...

    def embed_queries(self, texts: Sequence[str], deadline: float) -> Vectors:
        """`deadline` is a `time.monotonic()` value."""


def embedder_key(model: str, *identity: object) -> str:
    """A readable name for `model`, made unique by everything else that shapes its vectors."""
    import xxhash

    readable = re.sub(r"[^\w.-]+", "-", _short_name(model), flags=re.ASCII).strip(".-")[:48]
    return f"{readable or 'model'}-{xxhash.xxh3_64_hexdigest(ascii(identity).encode())}"


def prefixes(model: str, service: Service) -> tuple[str, str]:
    """The query prefix and the document prefix: the user's, or else the model family's."""
    name = _short_name(model)
    query, document = next((pair for family, pair in _FAMILIES.items() if re.search(family, name, re.I)), ("", ""))
    return (
        query if service.query_prefix is None else service.query_prefix,
        document if service.document_prefix is None else service.document_prefix,
    )


def step_deadline(deadline: float, share: float, seconds: float) -> float:
    """When an optional step of a call must end, so that time is left to answer without it."""
    now = time.monotonic()
    return now + min((deadline - now) * share, seconds)


def unit_rows(rows: Vectors) -> Vectors:
    """A zero row stays zero."""
    wide = rows.astype("float64")
    unit: Vectors = (wide / ((wide * wide).sum(axis=1, keepdims=True) ** 0.5).clip(1e-30)).astype("float32")
    return unit


def fit_to_send(text: str, max_chars: int) -> str:
    """Masked before it is cut, since the start of a token would not be recognised."""
    from vera.secrets.keys import MAX_KEY_BYTES
    from vera.secrets.tokens import masked

    return masked(well_formed(text[: max_chars + MAX_KEY_BYTES]))[:max_chars]


def _short_name(model: str) -> str:
    """Without the owner, or the folders of any system's path."""
    return re.split(r"[/\\]", model)[-1]


_TASK = "Instruct: Given a question about a codebase, retrieve the source code that answers it\nQuery:"
_FAMILIES = {
    r"qwen3.*embed": (_TASK, ""),
    r"coderankembed|nomic-embed-code": ("Represent this query for searching relevant code: ", ""),
    r"\be5\b.*instruct": (f"{_TASK} ", ""),
    r"\be5\b": ("query: ", "passage: "),
    r"nomic-embed-text": ("search_query: ", "search_document: "),
}
