"""One repository's index on this disk: snapshots for readers, and epochs for the writer.

An epoch is a complete index in a folder of its own. Damage or another Vera version is met with a new one.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from vera.store.errors import CannotWrite, IndexDamaged, IndexOutdated
from vera.store.local.checksum import was_changed_from_outside
from vera.store.local.database import (
    DATABASE_FILE,
    SCHEMA,
    State,
    connect,
    connect_without_writing,
    read_state,
    storage_errors,
)
from vera.store.local.folder import IndexFolder
from vera.store.local.revision import Revision
from vera.store.local.snapshot import LocalSnapshot
from vera.store.local.text_index import FIELDS_BY_FOLDER, Commit, create_text_index

MAX_IDLE_CONNECTIONS = 2  # each holds descriptors, and macOS allows a process 256
_NOT_REUSABLE = -1


class Index:
    def __init__(self, root: Path, folder: IndexFolder, fingerprint: str) -> None:
        self.root = root
        self.folder = folder
        self.fingerprint = fingerprint
        self._guard = threading.Lock()
        self._revision: Revision | None = None
        self._idle: list[tuple[tuple[Path, int], sqlite3.Connection]] = []

    @contextmanager
    def snapshot(self, *, verify: bool = False) -> Iterator[LocalSnapshot]:
        """Raises `IndexDamaged`. A call has the checksum verified once, when it refreshes."""
        with self._guard, storage_errors():
            identity, connection, revision = self._begin(verify)
            revision.readers += 1
        try:
            yield LocalSnapshot(self.root, revision, connection)
        except BaseException:
            connection.close()
            raise
        finally:
            with self._guard:
                revision.readers -= 1
                self._release(revision)
        connection.rollback()
        with self._guard:
            self._idle.append((identity, connection))
            if len(self._idle) > MAX_IDLE_CONNECTIONS:
                self._idle.pop(0)[1].close()

    @storage_errors()
    def start_epoch(self, seed: "Index | None" = None) -> None:
        """Needs the lock. The new epoch is empty, or a copy of another checkout's."""
        epoch = self.folder.new_epoch()
        with closing(connect(epoch, "rwc")) as connection:
            if seed:
                seed._copy_to(epoch, connection)
            else:
                create_text_index(epoch)
                connection.executescript(SCHEMA)
                connection.execute("INSERT INTO state VALUES (?, 0, 1, ?)", (self.fingerprint, time.time()))
        self.folder.switch_to(epoch)

    def close(self) -> None:
        with self._guard:
            self._forget()

    def _copy_to(self, epoch: Path, copy: sqlite3.Connection) -> None:
        """The vectors are copied first, so that they hold only ids that the copy knows."""
        import shutil

        with self.folder.lock(keep_waiting=lambda: False), self.snapshot(verify=True) as snapshot:
            for vectors in snapshot.version.epoch.glob("vectors-*"):
                shutil.copyfile(vectors, epoch / vectors.name)
            for name in FIELDS_BY_FOLDER:
                shutil.copytree(snapshot.version.epoch / name, epoch / name)
            snapshot.connection.backup(copy)

    def _begin(self, verify: bool) -> tuple[tuple[Path, int], sqlite3.Connection, Revision]:
        while True:
            epoch = self.folder.current_epoch()
            if epoch is None:
                raise IndexDamaged("`current` names no epoch") if self.folder.epochs() else IndexOutdated()
            try:
                if verify and was_changed_from_outside(epoch):
                    raise IndexDamaged("its files were changed from outside")
                return self._begin_in(epoch)
            except (sqlite3.Error, OSError, IndexDamaged):
                if self.folder.current_epoch() == epoch:
                    raise

    def _begin_in(self, epoch: Path) -> tuple[tuple[Path, int], sqlite3.Connection, Revision]:
        identity = (epoch, os.stat(epoch / DATABASE_FILE).st_ino)
        if any(opened_on != identity for opened_on, _ in self._idle):
            self._forget()
        try:
            with storage_errors():
                connection = self._idle.pop()[1] if self._idle else connect(epoch)
                connection.execute("BEGIN")
                state = read_state(connection)
        except CannotWrite:
            connection, identity = connect_without_writing(epoch), (epoch, _NOT_REUSABLE)
            state = read_state(connection)
        if state.fingerprint != self.fingerprint:
            raise IndexOutdated()
        last = self._revision if self._revision and self._revision.epoch == epoch else None
        revision = last if last and last.state == state else _read_revision(epoch, state, connection)
        if last and revision is not last:
            revision.inherit(last)
        self._switch_to(revision)
        return identity, connection, revision

    def _forget(self) -> None:
        for _, connection in self._idle:
            connection.close()
        self._idle.clear()
        if self._revision:
            self._revision.facts.close()
        self._switch_to(None)

    def _switch_to(self, revision: Revision | None) -> None:
        earlier, self._revision = self._revision, revision
        if earlier:
            self._release(earlier)

    def _release(self, revision: Revision) -> None:
        """What is cached refers back to its revision, so both would else stay until a full garbage collection."""
        if revision is not self._revision and not revision.readers:
            revision.cache.clear()


def _read_revision(epoch: Path, state: State, connection: sqlite3.Connection) -> Revision:
    """tantivy's commits fit a revision only if that is still the latest once they are open."""
    while True:
        commits = [Commit(epoch / name) for name in FIELDS_BY_FOLDER]
        connection.rollback()
        connection.execute("BEGIN")
        if state == (state := read_state(connection)):
            return Revision.read(epoch, state, commits, connection)
