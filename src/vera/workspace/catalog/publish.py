"""Makes the catalog's copy of a repository match its last commit."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.git import Git
from vera.files.selection import Selection
from vera.files.source import split_lines
from vera.indexing.changes import Changes
from vera.indexing.documents import embedding_texts
from vera.indexing.fingerprint import fingerprint
from vera.indexing.pool import WorkerPool
from vera.indexing.update import apply_changes
from vera.models.embedder import Embedder, Vectors
from vera.records import IndexOptions
from vera.settings import Settings
from vera.store.catalog import released
from vera.store.catalog.connection import Connection
from vera.store.catalog.manifest import matching_manifests
from vera.store.catalog.writer import CatalogWriter
from vera.store.parsed_file import Contents, unpack_outline
from vera.workspace.catalog import MAX_NAME_CHARS, is_name
from vera.workspace.catalog.commit import HeadCommit
from vera.workspace.options import Options


class Published(NamedTuple):
    name: str
    commit: str
    file_count: int
    files_sent: int
    files_removed: int
    not_fetched: list[str]  # the files that were left out because git lacks them


def publish(
    connection: Connection,
    root: Path,
    name: str,
    settings: Settings,
    pool: WorkerPool,
    embedder: Embedder | None,
    go_on: Callable[[int, int], bool] = lambda done, total: True,
    *,
    url: str = "",
    may_replace: bool = False,
) -> Published:
    """`url` is where a clone came from. Unless it `may_replace` one, it leaves another owner's namesake alone."""
    origin = _owner_and_name(url or Git.around(root).origin())
    options, excluded_elsewhere = Options(root, settings).read()
    commit = HeadCommit(Selection(root, IndexOptions(exclude=options.exclude), excluded_elsewhere))
    with closing(
        open_writer(connection, _checked(name), settings, None if options.full_text_only else embedder)
    ) as writer:
        taken_by = "" if writer.manifest.is_removed else writer.manifest.origin
        if origin and taken_by not in ("", origin) and not may_replace:
            problem = f"catalog:{name} was published from {taken_by}, and this is {origin}."
            raise VeraError(problem, f"Give it another --name, or --name {name} to replace that one.")
        writer.manifest.origin = origin
        stored = {path: file.stamp for path, file in writer.seen.items()}
        changed = {path for path, stamp in commit.stamps.items() if stored.get(path) != stamp}
        removed = [path for path in stored if path not in commit.stamps]
        for path in (*changed, *removed):
            writer.remove(path)
        changes = Changes(sorted(changed | writer.paths_to_send_again()), removed, {})
        writer.manifest.commit = commit.id
        apply_changes(writer, changes, commit.parse(changes.to_read, pool, settings.extensions), go_on, lambda: None)
        sent = sum(not writer.seen[path].skipped for path in changes.to_read)
        return Published(name, commit.id, writer.manifest.file_count, sent, len(removed), commit.not_fetched)


def open_writer(connection: Connection, name: str, settings: Settings, embedder: Embedder | None) -> CatalogWriter:
    vectors = (embedder.key, partial(_vectors, embedder)) if embedder else ("", None)
    return CatalogWriter(connection, name, fingerprint(settings.extensions), *vectors)


def withdraw(connection: Connection, name: str) -> None:
    was_released = released.withdraw(connection, _checked(name))
    if not CatalogWriter(connection, name, fingerprint="").withdraw() and not was_released:
        raise VeraError(f"The catalog has no {name!r}.", "`vera publish --list` shows what it has.")


def connect(settings: Settings) -> Connection:
    """For writing."""
    matching_manifests(Connection(settings.catalog, Deadline()), "*", 0)  # in a reader's time, so a hang shows soon
    connection = Connection(settings.catalog, Deadline(), writes=True)
    connection.create_indexes()
    return connection


def _owner_and_name(url: str) -> str:
    return "/".join(re.split("[/:@]", url.rstrip("/").removesuffix(".git"))[-2:]).lower()


def _checked(name: str) -> str:
    if not is_name(name):
        remedy = f"Give --name, of at most {MAX_NAME_CHARS} characters and without * ? / or \\."
        raise VeraError(f"{name[:MAX_NAME_CHARS]!r} cannot name a repository.", remedy)
    return name


def _vectors(embedder: Embedder, files: Sequence[Contents]) -> Vectors:
    texts = [
        text
        for file in files
        for text in embedding_texts(file.entry.path, split_lines(file.text or b""), unpack_outline(file.outline))[1:]
    ]
    starts = range(0, len(texts), embedder.batch_size)
    return np.concatenate([embedder.embed_documents(texts[start : start + embedder.batch_size]) for start in starts])
