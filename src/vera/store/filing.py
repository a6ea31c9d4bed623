"""One turn at writing to tantivy, under a lock of its own.

A commit may start a merge of segments, which takes seconds in a large index. So the turn ends in the background, while
queries are answered and small updates go on without it.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from vera.store.damage import CannotWrite, IndexDamaged, engine_errors
from vera.store.filed import TextWriter
from vera.store.home import TEXT_LOCK, Home
from vera.store.seal import TEXT, is_sealed, seal, unseal


class Filing:
    """`closer` has one thread, as a lock is given back by the thread that took it."""

    def __init__(self, home: Home, closer: ThreadPoolExecutor) -> None:
        self._closer = closer
        self._ending = ExitStack()
        closer.submit(self._ending.enter_context, home.lock(TEXT_LOCK)).result()

    def open(self, epoch: Path, end_id: int, is_large: bool) -> None:
        unseal(epoch, TEXT)
        self._ending.callback(seal, epoch, TEXT)
        self._files = TextWriter(epoch / "files", end_id, is_large)
        self._ending.callback(self._files.close)
        self._chunks = TextWriter(epoch / "chunks", end_id, is_large)
        self._ending.callback(self._chunks.close)

    def add(self, file: int, documents: Sequence[Mapping[str, str]]) -> None:
        """The file's own document, then its chunks'."""
        for id, document in enumerate(documents, file):
            (self._files if id == file else self._chunks).add(id, file, document)

    def delete(self, files: Sequence[int]) -> None:
        self._files.delete(files)
        self._chunks.delete(files)

    def commit(self) -> None:
        with ThreadPoolExecutor() as threads:
            list(threads.map(TextWriter.commit, (self._files, self._chunks)))

    def close(self) -> None:
        self._closer.submit(self._end)

    def _end(self) -> None:
        with suppress(IndexDamaged, CannotWrite), engine_errors():
            self._ending.close()


def is_merging(home: Home) -> bool:
    with suppress(TimeoutError), home.lock(TEXT_LOCK, timeout=0):
        return False
    return True


def seal_if_abandoned(home: Home, epoch: Path) -> None:
    """A process that ended during its turn has left the text indexes sound, but without a seal."""
    if not is_sealed(epoch, TEXT):
        with suppress(TimeoutError), home.lock(TEXT_LOCK, timeout=0):
            seal(epoch, TEXT)
