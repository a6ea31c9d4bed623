"""Make the vectors that a model's file lacks. This follows the commit, so keywords never wait for a model."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

from vera.files.source import split_lines
from vera.indexing.documents import embedding_texts
from vera.models.embedder import Embedder
from vera.records import FileEntry
from vera.store.errors import FileChanged
from vera.store.local.index import Index
from vera.store.local.snapshot import LocalSnapshot
from vera.store.local.vectors import VectorWriter
from vera.store.local.writer import empty_log


def fill_vectors(
    index: Index, embedder: Embedder, go_on: Callable[[int, int], bool], keep_waiting: Callable[[], bool]
) -> None:
    """Each batch is saved, so an interrupted run resumes."""
    with index.folder.lock(keep_waiting, "vectors.lock"), index.snapshot() as snapshot:
        writer, done = VectorWriter(snapshot.revision, embedder.key), 0
        pending = _texts(snapshot, writer.missing(snapshot.table), masks_names=not embedder.is_fast)
        with ThreadPoolExecutor(1) as ahead:  # the next texts are read while the model works on these
            upcoming = ahead.submit(dict, islice(pending, embedder.batch_size))
            while batch := upcoming.result():
                upcoming = ahead.submit(dict, islice(pending, embedder.batch_size))
                writer.append(list(batch), embedder.embed_documents(list(batch.values())))
                done += len(batch)
                if not go_on(done, writer.missing_count):
                    break
    empty_log(index.folder)


def _texts(
    snapshot: LocalSnapshot, files: Iterable[tuple[FileEntry, int]], *, masks_names: bool
) -> Iterator[tuple[tuple[FileEntry, int], str]]:
    """Stops at a file that has changed since it was indexed; the run after the next update goes on from there."""
    with suppress(FileChanged):
        for file, done in files:
            lines, outline = split_lines(snapshot.text(file)), snapshot.uncached_outline(file)
            texts = embedding_texts(file.path, lines, outline, masks_names=masks_names)
            yield from (((file, number), text) for number, text in enumerate(texts[done:], done))
