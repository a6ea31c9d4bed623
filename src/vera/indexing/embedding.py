"""Make the vectors that a model's file lacks. This follows publishing, so keywords never wait for a model."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from vera.files.source import digest_of, read_bytes, split_lines, to_source
from vera.indexing.documents import embedding_texts
from vera.indexing.recent_texts import RecentTexts
from vera.models.embedder import Embedder
from vera.records import FileEntry
from vera.store.index import Index
from vera.store.snapshot import Snapshot

MIN_ROWS_TO_COMPACT = 500


def lacks_vectors(snapshot: Snapshot, model_key: str) -> bool:
    newest = snapshot.file(snapshot.file_ids[-1]) if snapshot.file_ids else None
    return newest is not None and snapshot.vectors(model_key).last_id < newest.id + newest.chunk_count


def fill_vectors(index: Index, embedder: Embedder, recent: RecentTexts, go_on: Callable[[int, int], bool]) -> None:
    """Each batch is saved, so an interrupted run resumes."""
    with index.home.lock("vectors.lock"), index.snapshot() as snapshot:
        vectors = snapshot.vectors_to_write(embedder.key)
        if len(vectors.ids) > 2 * snapshot.document_count() + MIN_ROWS_TO_COMPACT:
            vectors.keep_only(np.array([snapshot.file_of(id) is not None for id in vectors.ids.tolist()]))
            vectors = snapshot.vectors_to_write(embedder.key)
        first = vectors.last_id
        pending = _texts_after(snapshot, first, recent)
        with ThreadPoolExecutor(1) as ahead:  # the next texts are read while the model works on these
            upcoming = ahead.submit(dict, islice(pending, embedder.batch_size))
            while batch := upcoming.result():
                upcoming = ahead.submit(dict, islice(pending, embedder.batch_size))
                vectors.append(list(batch), embedder.embed_documents(list(batch.values())))
                if not go_on(vectors.last_id - first, snapshot.state.next_id - 1 - first):
                    break


def _texts_after(snapshot: Snapshot, last_id: int, recent: RecentTexts) -> Iterator[tuple[int, str]]:
    """Stops at a file that has changed since it was indexed; the run after the next update goes on from there."""
    ids = snapshot.file_ids
    for file in map(snapshot.file, ids[max(0, bisect_right(ids, last_id) - 1) :]):
        if file.id + file.chunk_count <= last_id:
            continue
        digest = snapshot.digest(file.path) or 0
        if not (texts := recent.take(file, digest) or _texts_on_disk(snapshot, file, digest)):
            return
        yield from ((id, text) for id, text in enumerate(texts, file.id) if id > last_id)


def _texts_on_disk(snapshot: Snapshot, file: FileEntry, digest: int) -> list[str] | None:
    try:
        data, _ = read_bytes(snapshot.root, file.path)
    except OSError:
        return None
    if digest_of(data) != digest:
        return None
    return embedding_texts(file.path, split_lines(to_source(data, file.encoding)), snapshot.outline(file))
