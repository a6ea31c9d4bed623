"""Parses texts that are in no checkout: git's, or an earlier catalog's."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Protocol, TypeVar

from vera.indexing.jobs import plan_jobs
from vera.indexing.pool import WorkerPool
from vera.indexing.worker import ParseOptions
from vera.store.parsed_file import ParsedFile

BATCH_BYTES = 30_000_000  # of files that are held in memory to be parsed


class Sized(Protocol):
    @property
    def size(self) -> int: ...


S = TypeVar("S", bound=Sized)


def parse_texts(texts: Mapping[str, bytes], pool: WorkerPool, extensions: Mapping[str, str]) -> Iterator[ParsedFile]:
    options = ParseOptions(Path(), dict(extensions), keeps_text=True, masks_secrets=True)
    return filter(None, pool.parse(plan_jobs(options, texts, texts)))


def write_out(texts: Mapping[str, bytes], folder: Path) -> None:
    for path, text in texts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text)


def leads_outside(path: str) -> bool:
    """git can be made to store such a path."""
    return os.path.isabs(path) or ".." in Path(path).parts


def batches(files: Iterable[S]) -> Iterator[list[S]]:
    batch: list[S] = []
    size = 0
    for file in files:
        batch.append(file)
        if (size := size + file.size) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
