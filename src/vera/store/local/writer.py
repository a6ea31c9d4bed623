"""The only writer of an epoch, under the lock. SQLite's commit comes last, so a kill leaves nothing to mend."""

import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from vera.store.errors import CannotWrite, IndexDamaged
from vera.store.local.checksum import drop_checksum, record_checksum
from vera.store.local.database import PER_FILE_TABLES, connect, has_log, read_ids, read_state, storage_errors
from vera.store.local.folder import IndexFolder
from vera.store.local.text_index import TextWriter
from vera.store.parsed_file import ParsedFile

MAX_HIDDEN_FILES = 20  # more deleted ones are worth a commit of their own, to spare every search hiding them
MAX_FILES_OF_SMALL_UPDATE = 500
# A large update waits so long for readers to leave, so that it can empty its log.
LARGE_LOG_WAIT_MS = 2000


class LocalWriter:
    def __init__(self, epoch: Path, *, keeps_texts: bool = False) -> None:
        self._epoch = epoch
        self._text: TextWriter | None = None
        self._has_changes, self._change_count = False, 0  # since the last commit, and in all
        with storage_errors(), ExitStack() as on_failure:
            drop_checksum(epoch)
            self._connection = on_failure.enter_context(closing(connect(epoch)))  # or it would keep SQLite's lock
            self._connection.execute("BEGIN IMMEDIATE")
            self._next_id = read_state(self._connection).next_id
            if not keeps_texts:
                self._connection.execute("DELETE FROM texts WHERE id > 0")
            on_failure.pop_all()

    @storage_errors()
    def put(self, file: ParsedFile) -> None:
        self.remove(file.path)
        id, contents, execute = self._next_id, file.contents, self._connection.execute
        seen = (file.path, file.stamp, file.digest, id if contents else None, file.skipped)
        execute("INSERT INTO seen VALUES (?, ?, ?, ?, ?)", seen)
        if contents is None:
            return
        entry = contents.entry._replace(id=id)
        self._next_id += 1 + entry.chunk_count
        execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entry)
        execute("INSERT INTO outlines VALUES (?, ?)", (id, contents.outline))
        execute("INSERT INTO names VALUES (?, ?, ?)", (id, contents.imported_words, contents.names))
        execute("INSERT INTO trigrams VALUES (?, ?, ?)", (id, contents.name_trigrams, contents.text_trigrams))
        if contents.text is not None:
            execute("INSERT INTO texts VALUES (?, ?)", (id, contents.text))
        sites = [(id, *site) for site in contents.sites]
        self._connection.executemany("INSERT INTO sites VALUES (?, ?, ?, ?, ?, ?)", sites)
        self._changing().add(id, contents.documents)

    @storage_errors()
    def remove(self, path: str) -> None:
        self._changing()
        self._change_count += 1
        execute = self._connection.execute
        if (seen := execute("SELECT file FROM seen WHERE path = ?", (path,)).fetchone()) is None:
            return
        execute("DELETE FROM seen WHERE path = ?", (path,))
        if (id := seen[0]) is not None:
            execute("INSERT INTO deleted VALUES (?)", (id,))
            for table in PER_FILE_TABLES:
                execute(f"DELETE FROM {table} WHERE id = ?", (id,))

    @storage_errors()
    def restamp(self, path: str, stamp: int) -> None:
        self._connection.execute("UPDATE seen SET stamp = ? WHERE path = ?", (stamp, path))

    @storage_errors()
    def commit(self, *, is_last: bool) -> None:
        execute = self._connection.execute
        if self._has_changes:
            self._changing().commit()
            execute("UPDATE state SET revision = revision + 1, next_id = ?, updated = ?", (self._next_id, time.time()))
        execute("COMMIT")
        execute("BEGIN IMMEDIATE")
        self._has_changes = False
        if is_last and len(read_ids(self._connection, "deleted")) > MAX_HIDDEN_FILES:
            self._changing()
            self.commit(is_last=True)

    def close(self) -> None:
        wait_ms = LARGE_LOG_WAIT_MS if self._change_count > MAX_FILES_OF_SMALL_UPDATE else 0
        with suppress(IndexDamaged, CannotWrite), storage_errors():
            with closing(self._connection):
                if self._text:
                    self._text.close()
                self._connection.rollback()
                self._connection.execute(f"PRAGMA busy_timeout = {wait_ms}")
                is_busy, _, _ = self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_busy:  # else a reader's checkpoint will change the database file later
                record_checksum(self._epoch)

    def _changing(self) -> TextWriter:
        """A commit's first change also drops from tantivy what no reader of the last revision can see."""
        self._text = self._text or TextWriter(self._epoch)
        if not self._has_changes:
            self._text.drop(read_ids(self._connection, "deleted"), self._next_id)
            self._connection.execute("DELETE FROM deleted")
            self._has_changes = True
        return self._text


def empty_log(folder: IndexFolder) -> None:
    """For a long reader to call when it ends, since it may have kept the last writer from doing so."""
    with suppress(IndexDamaged, CannotWrite), storage_errors():
        if (epoch := folder.current_epoch()) and has_log(epoch):
            with folder.lock(keep_waiting=lambda: False, seconds=0):
                LocalWriter(epoch).close()
