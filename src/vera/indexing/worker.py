"""A worker process: reads files and returns all that the index keeps of them.

Grammars are C code that can crash or hang on a few odd bytes. Here that costs one process, which the pool replaces.
"""

import faulthandler
import gc
import os
import pickle
import queue
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vera.files.roles import is_generated, scope_of
from vera.files.selection import content_exclusion
from vera.files.source import MAX_FILE_BYTES, UNSETTLED, detect_encoding, digest_of, read_bytes, split_lines, to_source
from vera.indexing.documents import chunk_bodies, chunk_documents, file_document
from vera.indexing.pool import Job
from vera.records import FileEntry, Outline
from vera.store.database import Contents, Reading, pack
from vera.store.trigrams import trigram_filter
from vera.syntax.chunks import cut_chunks
from vera.syntax.languages import PLAIN_TEXT, detect_language
from vera.syntax.parse import parse

SECONDS_PER_JOB = 4
SECONDS_PER_MEGABYTE = 8


def read_file(root: Path, path: str, extensions: Mapping[str, str], by_lines: bool) -> Reading:
    try:
        data, stamp = read_bytes(root, path)
    except OSError:
        return Reading(path, UNSETTLED, 0, None, "unreadable")
    encoding = detect_encoding(data)
    source = to_source(data, encoding)
    if reason := content_exclusion(source):
        return Reading(path, stamp, digest_of(data), None, reason)
    language = detect_language(path, source, extensions)
    parsed = parse(source, PLAIN_TEXT if by_lines else language)
    lines = split_lines(source)
    outline = Outline(parsed.symbols, cut_chunks(lines, parsed.symbols))
    entry = FileEntry(
        id=0,
        path=path,
        language=language.name,
        scope=scope_of(path, language.category),
        generated=is_generated(path, source, language.category),
        size=len(source),
        lines=len(lines),
        chunk_count=len(outline.chunks),
        encoding=encoding,
        problem="fallback" if by_lines else "parse_error" if parsed.has_errors else "",
    )
    bodies = chunk_bodies(lines, outline.chunks)
    contents = Contents(
        entry=entry,
        outline=pack(outline),
        names=pack(parsed.names),
        trigrams=trigram_filter(source),
        sites=parsed.sites,
        file_document=file_document(path, source, parsed, bodies),
        chunk_documents=chunk_documents(path, lines, outline, bodies),
    )
    return Reading(path, stamp, digest_of(data), contents)


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a grammar's stray output must not land in a reply
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    gc.freeze()
    gc.set_threshold(100_000)  # a file makes many small objects and few cycles
    while True:
        job = jobs.get()
        # faulthandler's timer runs outside Python, so it can end a grammar that never returns.
        faulthandler.dump_traceback_later(SECONDS_PER_JOB + SECONDS_PER_MEGABYTE * _megabytes(job), exit=True)
        readings = [read_file(job.root, path, job.extensions, job.by_lines) for path in job.paths]
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(readings, replies)
        replies.flush()


def _megabytes(job: Job) -> float:
    total = 0
    for path in job.paths:
        with suppress(OSError):
            total += min(os.lstat(f"{job.root}/{path}").st_size, MAX_FILE_BYTES)
    return total / 1e6


def _receive(jobs: queue.SimpleQueue[Job]) -> None:
    """The pipe closes when the parent dies, however it dies, and the worker goes at once."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
