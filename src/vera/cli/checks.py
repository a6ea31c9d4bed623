"""Real trials of the configured models, shared by `vera doctor` and `vera setup`. They send none of the user's code."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

import click

from vera.errors import VeraError
from vera.models.location import ModelLocation
from vera.models.provider import embedder_location, load_embedder, load_reranker, load_rescorer, rescorer_location
from vera.settings import DEFAULT_RESCORER, NO_MODEL, Service, Settings

OK, WARN, FAIL = "ok", "warn", "fail"
_SECONDS = 30
_QUERY = "read a file"
_DOCUMENTS = ["files:1-1\nread_file(path): open the file and read its text", "colours:1-1\nblend(red, blue)"]

Loaded = TypeVar("Loaded")


class Check(NamedTuple):
    name: str
    status: str
    detail: str


def attempt(name: str, trial: Callable[[], str]) -> Check:
    try:
        return Check(name, OK, trial())
    except VeraError as error:
        return Check(name, FAIL, str(error))


def model_checks(settings: Settings) -> Iterator[Check]:
    yield attempt("embedding", lambda: _try_embedder(settings))
    if location := rescorer_location(settings):
        check = attempt("rescorer", lambda: _try_rescorer(settings, location))
        # The default one fills in by itself later, and search answers without it.
        yield check._replace(status=WARN) if check.status == FAIL and settings.rescorer == DEFAULT_RESCORER else check
    if settings.reranker.is_configured:
        yield attempt("reranker", lambda: _try_reranker(settings, settings.reranker))
    if settings.jev.is_configured:
        yield attempt("jev", lambda: _try_reranker(settings, settings.jev))
    if settings.completion.is_configured:
        yield attempt("completion", lambda: _try_chat(settings.completion))


def print_check(check: Check) -> None:
    status = click.style(f"{check.status:<4}", fg={OK: "green", WARN: "yellow", FAIL: "red"}[check.status])
    click.echo(f"{status}  {check.name:<10}  {check.detail}")


def _try_embedder(settings: Settings) -> str:
    from vera.models.slow_embedder import SlowEmbedder

    if settings.model == NO_MODEL:
        return "No model, by choice: search uses keywords only."
    location = embedder_location(settings)
    embedder = _load(location, lambda folder: load_embedder(settings, folder))
    if isinstance(embedder, SlowEmbedder):
        vectors = embedder.probe(time.monotonic() + _SECONDS)
    else:
        vectors = embedder.embed_documents([_QUERY])
    return f"{_describe(settings.embedding, location)} gives vectors of {vectors.shape[1]} numbers."


def _try_rescorer(settings: Settings, location: ModelLocation) -> str:
    rescorer = _load(location, lambda folder: load_rescorer(settings, folder))
    rescorer.cosines(_QUERY, _DOCUMENTS, time.monotonic() + _SECONDS)
    return f"{location.name}, on this machine, scores the best candidates."


def _try_reranker(settings: Settings, service: Service) -> str:
    location = None if service.base_url else ModelLocation(service.onnx_model, "onnx", settings)
    reranker = _load(location, lambda folder: load_reranker(settings, service, folder))
    reranker.score(_QUERY, _DOCUMENTS, time.monotonic() + _SECONDS, True)
    return f"{_describe(service, location)} scores documents."


def _try_chat(service: Service) -> str:
    from vera.models.chat import SubQueryWriter

    SubQueryWriter(service).write(_QUERY, ["read_file"], ["files"], time.monotonic() + _SECONDS)
    return f"{_describe(service, None)} writes sub-queries."


def _load(location: ModelLocation | None, load: Callable[[Path | None], Loaded]) -> Loaded:
    if location is None:
        return load(None)
    with closing(location):
        if location.needs_download():
            click.echo(f"Downloading {location.name}...", err=True)
        return location.load(load, math.inf)


def _describe(service: Service, location: ModelLocation | None) -> str:
    return f"{location.name}, on this machine," if location else f"{service.model_id} at {service.base_url}"
