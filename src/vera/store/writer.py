"""The only writer of an epoch, under the lock.

A small update is one SQLite commit, and its documents wait there. A larger one files them and its own in tantivy, which
is committed first. Only the SQLite commit publishes, so a writer killed at any point leaves nothing to recover.
"""

import time
from contextlib import closing, suppress
from pathlib import Path

from vera.store.damage import CannotWrite, IndexDamaged, engine_errors
from vera.store.database import PER_FILE_TABLES, SCHEMA, Reading, connect, read_filed_end, read_state
from vera.store.filed import SCORED_FIELDS, create_text_indexes
from vera.store.filing import Filing, is_merging, seal_if_abandoned
from vera.store.index import Index
from vera.store.recent import pack_documents, read_recent
from vera.store.seal import DATABASE, seal, unseal

# Every query pays a little for each dead file and recent document.
MAX_LINGERING_FILES = 32
MAX_RECENT_BYTES = 600_000
MAX_RECENT_BYTES_DURING_MERGE = 6_000_000
# Recent documents are scored by the statistics of the filed ones, so those must be the great majority.
MAX_RECENT_SHARE = 0.2
MAX_FILES_OF_SMALL_UPDATE = 500
# A large update waits so long for readers to leave, so that it can empty its log.
LARGE_LOG_PATIENCE_MS = 2000


def create_epoch(epoch: Path, fingerprint: str) -> None:
    create_text_indexes(epoch)
    with closing(connect(epoch, "rwc")) as connection:
        connection.executescript(SCHEMA)
        connection.execute("INSERT INTO state VALUES (?, 0, 1, ?)", (fingerprint, time.time()))


def copy_epoch(source: Path, epoch: Path) -> None:
    """Needs the source's locks. Its vectors are copied first, so that they hold only ids that the copy knows."""
    import shutil

    for vectors in source.glob("vectors-*"):
        shutil.copyfile(vectors, epoch / vectors.name)
    for name in SCORED_FIELDS:
        shutil.copytree(source / name, epoch / name)
    with closing(connect(source)) as original, closing(connect(epoch, "rwc")) as copy:
        original.backup(copy)


class Writer:
    def __init__(self, index: Index, epoch: Path, file_count: int) -> None:
        self._index = index
        self._epoch = epoch
        self._is_large = file_count > MAX_FILES_OF_SMALL_UPDATE
        self._filing: Filing | None = None
        self._has_changes = False
        with engine_errors():
            unseal(epoch, DATABASE)
            self._connection = connect(epoch)
            self._begin()

    def restamp(self, path: str, stamp: int) -> None:
        """Note that a file was touched without changing."""
        with engine_errors():
            self._connection.execute("UPDATE seen SET stamp = ? WHERE path = ?", (stamp, path))

    def remove(self, path: str) -> None:
        with engine_errors():
            self._remove(path)

    def put(self, reading: Reading) -> None:
        contents = reading.contents
        id = self._next_id
        with engine_errors():
            self._remove(reading.path)
            execute = self._connection.execute
            seen = (reading.path, reading.stamp, reading.digest, id if contents else None, reading.skipped)
            execute("INSERT INTO seen VALUES (?, ?, ?, ?, ?)", seen)
            if contents is None:
                return
            self._next_id += len(contents.documents)
            execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (id, *contents.entry[1:]))
            execute("INSERT INTO outlines VALUES (?, ?)", (id, contents.outline))
            execute("INSERT INTO names VALUES (?, ?, ?)", (id, contents.imported_words, contents.names))
            execute("INSERT INTO trigrams VALUES (?, ?)", (id, contents.trigrams))
            sites = [(id, *site) for site in contents.sites]
            self._connection.executemany("INSERT INTO sites VALUES (?, ?, ?, ?, ?, ?)", sites)
            if not self._filing and self._has_room_for(packed := pack_documents(contents.documents)):
                execute("INSERT INTO recent VALUES (?, ?)", (id, packed))
            else:
                self._start_filing().add(id, contents.documents)

    def publish(self) -> None:
        with engine_errors():
            if self._has_changes and len(self._published_dead) >= MAX_LINGERING_FILES and not self._would_wait():
                self._start_filing()
            self._commit()
            if len(self._published_dead) > MAX_LINGERING_FILES and not self._would_wait():
                self._start_filing()
                self._has_changes = True
                self._commit()

    def close(self) -> None:
        """Drop what was not published."""
        if self._filing:
            self._filing.close()
        with suppress(IndexDamaged, CannotWrite), engine_errors():
            with closing(self._connection):
                self._connection.rollback()
                self._connection.execute(f"PRAGMA busy_timeout = {LARGE_LOG_PATIENCE_MS * self._is_large}")
                is_busy, _, _ = self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_busy:  # else a reader's checkpoint will change the database file later
                seal(self._epoch, DATABASE)
            seal_if_abandoned(self._index.home, self._epoch)

    def _begin(self) -> None:
        self._connection.execute("BEGIN IMMEDIATE")
        self._next_id, self._filed_end = read_state(self._connection).next_id, read_filed_end(self._connection)
        self._published_dead = [id for (id,) in self._connection.execute("SELECT id FROM dead")]

    def _commit(self) -> None:
        execute = self._connection.execute
        if self._has_changes:
            if self._filing:
                # A file whose removal is not yet published may not leave tantivy.
                self._filing.delete(self._published_dead)
                self._filing.commit()
                self._connection.executemany("DELETE FROM dead WHERE id = ?", zip(self._published_dead))
                execute("UPDATE filed SET end_id = ?", (self._next_id,))
            execute("UPDATE state SET revision = revision + 1, next_id = ?, updated = ?", (self._next_id, time.time()))
        execute("COMMIT")
        self._has_changes = False
        self._begin()

    def _remove(self, path: str) -> None:
        self._has_changes = True
        execute = self._connection.execute
        if (seen := execute("SELECT file FROM seen WHERE path = ?", (path,)).fetchone()) is None:
            return
        execute("DELETE FROM seen WHERE path = ?", (path,))
        if (id := seen[0]) is not None:
            execute("INSERT INTO dead VALUES (?)", (id,))
            for table in PER_FILE_TABLES:
                execute(f"DELETE FROM {table} WHERE id = ?", (id,))

    def _has_room_for(self, packed: str) -> bool:
        (taken,) = self._connection.execute("SELECT total(length(packed)) FROM recent").fetchone()
        size = taken + len(packed)
        if size > MAX_RECENT_BYTES_DURING_MERGE or 1 - self._filed_end / self._next_id > MAX_RECENT_SHARE:
            return False
        return size <= MAX_RECENT_BYTES or self._would_wait()

    def _would_wait(self) -> bool:
        return self._filing is None and is_merging(self._index.home)

    def _start_filing(self) -> Filing:
        if self._filing is None:
            self._filing = Filing(self._index.home, self._index.closer)
            self._filing.open(self._epoch, self._filed_end, self._is_large)
            for id, documents in read_recent(self._connection, {}).items():
                self._filing.add(id, [document.fields for document in documents])
            self._connection.execute("DELETE FROM recent")
        return self._filing
