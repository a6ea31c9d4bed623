"""The engine's one door to models: it loads the configured ones on first use and turns failures into notices.

Importing this costs almost nothing; each kind of model is imported when it is first needed.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from vera.errors import VeraError
from vera.models.embedder import Embedder, step_deadline
from vera.models.lazy import LazyModel
from vera.models.location import ModelLocation
from vera.settings import DEFAULT_RESCORER, NO_MODEL, Service, Settings

if TYPE_CHECKING:
    from vera.models.chat import SubQueryWriter
    from vera.models.reranker import Reranker
    from vera.models.rescorer import Rescorer

DEFAULT_RESCORER_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# A command has no later call that could use the download, so it waits. A server answers at once.
COMMAND_DOWNLOAD_SECONDS = 30


class Models:
    """One per process; thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._embedder = LazyModel(embedder_location(settings), partial(load_embedder, settings))
        location = rescorer_location(settings)
        self._rescorer = LazyModel(location, partial(load_rescorer, settings)) if location else None
        self._reranker_location = ModelLocation(settings.reranker.onnx_model, "onnx", settings)
        self._writer: SubQueryWriter | None = None
        self._rerankers: dict[str, Reranker] = {}
        self._loading_reranker = threading.Lock()

    @property
    def loaded_embedder(self) -> Embedder | None:
        return self._embedder.loaded

    def embedder(self, wait: float) -> Embedder | None:
        """See `LazyModel.get`."""
        return None if self._settings.model == NO_MODEL else self._embedder.get(wait)

    def take_notice(self) -> str | None:
        """Why there is no embedder, once for each cause."""
        problem = self._embedder.take_problem()
        return problem and f"Searching by keywords only. {problem}"

    @property
    def has_rescorer(self) -> bool:
        return self._rescorer is not None

    def start_loading_rescorer(self) -> None:
        if self._rescorer:
            self._rescorer.get(0)

    def rescore(self, query: str, documents: Iterable[str], deadline: float) -> tuple[list[float] | None, str | None]:
        """The second stage's cosine for each document, or None and, once for each cause, the reason."""
        if not self._rescorer:
            return None, None
        deadline = step_deadline(deadline, share=0.8, seconds=COMMAND_DOWNLOAD_SECONDS + 10)
        try:
            if rescorer := self._rescorer.get(COMMAND_DOWNLOAD_SECONDS if self._settings.short_lived else 0.01):
                return rescorer.cosines(query, list(documents), deadline), None
            problem = self._rescorer.take_problem()
        except VeraError as error:
            problem = str(error)
        return None, problem and f"Ranked without the second stage. {problem}"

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
        self._embedder.close()
        if self._rescorer:
            self._rescorer.close()

    def _reranking_service(self, packing: bool) -> Service:
        return self._settings.jev if packing and self._settings.jev.is_configured else self._settings.reranker

    def _reranker(self, service: Service, deadline: float) -> Reranker:
        with self._loading_reranker:
            if service.name not in self._rerankers:
                wait = (deadline - time.monotonic()) / 2
                load = partial(load_reranker, self._settings, service)
                self._rerankers[service.name] = (
                    load(None) if service.base_url else self._reranker_location.load(load, wait)
                )
            return self._rerankers[service.name]


def embedder_location(settings: Settings) -> ModelLocation | None:
    """Where the configured embedder's files are; None for an endpoint."""
    if settings.embedding.base_url:
        return None
    if settings.embedding.onnx_model:
        return ModelLocation(settings.embedding.onnx_model, "onnx", settings)
    return ModelLocation(settings.model, "static", settings)


def rescorer_location(settings: Settings) -> ModelLocation | None:
    """None if it is turned off, or is the default on a system that onnxruntime has no build for."""
    if NO_MODEL in (settings.model, settings.rescorer):
        return None
    if settings.rescorer != DEFAULT_RESCORER:
        return ModelLocation(settings.rescorer, "onnx-int8", settings)
    pinned = f"{DEFAULT_RESCORER}@{DEFAULT_RESCORER_REVISION}"
    return ModelLocation(pinned, "onnx-int8", settings) if find_spec("onnxruntime") else None


def load_rescorer(settings: Settings, folder: Path | None) -> Rescorer:
    from vera.models.rescorer import Rescorer

    assert folder
    return Rescorer(settings.rescorer, folder, settings.cache_dir)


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
