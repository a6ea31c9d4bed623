"""The engine's one door to models: it loads the configured ones on first use and turns failures into notices.

Importing this costs almost nothing; each kind of model is imported when it is first needed.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vera.errors import VeraError
from vera.models.embedder import Embedder, step_deadline
from vera.models.location import ModelLocation
from vera.settings import NO_MODEL, Service, Settings

if TYPE_CHECKING:
    from vera.models.chat import SubQueryWriter
    from vera.models.reranker import Reranker

_RELOAD_SECONDS = 30


class Models:
    """One per process; thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._location = embedder_location(settings)
        self._reranker_location = ModelLocation(settings.reranker.onnx_model, "onnx", settings)
        self._embedder: Embedder | None = None
        self._writer: SubQueryWriter | None = None
        self._rerankers: dict[str, Reranker] = {}
        self._loading, self._loading_reranker, self._noting = threading.Lock(), threading.Lock(), threading.Lock()
        self._next_load = 0.0
        self._problem: str | None = None
        self._announced: set[str] = set()

    @property
    def loaded_embedder(self) -> Embedder | None:
        return self._embedder

    def embedder(self, wait: float) -> Embedder | None:
        """The embedder, or None for now. With `wait` above 0, a model on disk is loaded before this returns, and
        one call waits that many seconds for a download."""
        if self._embedder or self._settings.model == NO_MODEL:
            return self._embedder
        try:
            folder = self._location.folder(wait) if self._location else None
        except VeraError as error:
            self._problem = str(error)
            return None
        if wait > 0:
            self._load(folder)
        elif not self._loading.locked() and time.monotonic() >= self._next_load:
            # Not a daemon: native code that is still loading when the interpreter ends can abort the process.
            threading.Thread(target=self._load, args=[folder], name="vera-model", daemon=False).start()
        return self._embedder

    def take_notice(self) -> str | None:
        """Why there is no embedder, once for each cause."""
        with self._noting:
            problem = self._problem
            if self._embedder or not problem or problem in self._announced:
                return None
            self._announced.add(problem)
        if self._location and not self._location.is_news(problem):
            return None
        return f"Searching by keywords only. {problem}"

    def rerank_count(self, packing: bool) -> int:
        """How many candidates the reranker wants, or 0. `packing` marks a `max_lines` search, which Jev judges."""
        service = self._reranking_service(packing)
        return service.candidates if service.is_configured else 0

    def rerank(
        self, query: str, documents: Sequence[str], *, packing: bool, deadline: float, fresh: bool
    ) -> tuple[list[float] | None, str | None]:
        """A score for each document and a line on usage, or None and the reason."""
        service = self._reranking_service(packing)
        if not documents or not service.is_configured:
            return None, None
        deadline = step_deadline(deadline, share=0.8, seconds=20)
        try:
            return self._reranker(service, deadline).score(query, documents, deadline, fresh)
        except VeraError as error:
            return None, f"Not reranked; this is the local ranking. {error}"

    def sub_queries(
        self, query: str, symbols: Sequence[str], paths: Sequence[str], deadline: float
    ) -> tuple[list[str], str | None]:
        """Further queries from the chat endpoint, given names from a first pass, or none and the reason."""
        if not self._settings.completion.is_configured:
            return [], None
        from vera.models.chat import SubQueryWriter

        deadline = step_deadline(deadline, share=0.5, seconds=20)
        try:
            self._writer = self._writer or SubQueryWriter(self._settings.completion)
            return self._writer.write(query, symbols, paths, deadline), None
        except VeraError as error:
            return [], f"Searched without the chat model's sub-queries. {error}"

    def close(self) -> None:
        self._reranker_location.close()
        if self._location:
            self._location.close()

    def _load(self, folder: Path | None) -> None:
        with self._loading:
            if self._embedder or time.monotonic() < self._next_load:
                return
            try:
                self._embedder = load_embedder(self._settings, folder)
            except VeraError as error:
                self._problem, self._next_load = str(error), time.monotonic() + _RELOAD_SECONDS

    def _reranking_service(self, packing: bool) -> Service:
        return self._settings.jev if packing and self._settings.jev.is_configured else self._settings.reranker

    def _reranker(self, service: Service, deadline: float) -> Reranker:
        with self._loading_reranker:
            if service.name not in self._rerankers:
                wait = (deadline - time.monotonic()) / 2
                folder = None if service.base_url else self._reranker_location.folder(wait)
                self._rerankers[service.name] = load_reranker(self._settings, service, folder)
            return self._rerankers[service.name]


def embedder_location(settings: Settings) -> ModelLocation | None:
    """Where the configured embedder's files are; None for an endpoint."""
    if settings.embedding.base_url:
        return None
    if settings.embedding.onnx_model:
        return ModelLocation(settings.embedding.onnx_model, "onnx", settings)
    return ModelLocation(settings.model, "static", settings)


def load_embedder(settings: Settings, folder: Path | None) -> Embedder:
    service = settings.embedding
    if folder is None:
        from vera.models.endpoint_embedder import EndpointEncoder
        from vera.models.slow_embedder import SlowEmbedder

        return SlowEmbedder(EndpointEncoder(service), service, settings.cache_dir)
    if service.onnx_model:
        from vera.models.onnx import OnnxEncoder
        from vera.models.slow_embedder import SlowEmbedder

        return SlowEmbedder(OnnxEncoder(service, folder), service, settings.cache_dir)
    from vera.models.static import StaticEmbedder

    return StaticEmbedder(settings.model, folder)


def load_reranker(settings: Settings, service: Service, folder: Path | None) -> Reranker:
    if service.name == "jev":
        from vera.models.jev import JevReranker

        return JevReranker(service, settings.cache_dir)
    if folder is None:
        from vera.models.reranker import EndpointReranker

        return EndpointReranker(service)
    from vera.models.onnx import OnnxReranker

    return OnnxReranker(service, folder)
