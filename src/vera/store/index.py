"""One repository's index: snapshots for readers, and epochs for the writer.

An epoch is a complete index in a folder of its own. Damage or another Vera version is met with a new one.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from vera.store.damage import CannotWrite, IndexDamaged, engine_errors
from vera.store.database import connect, connect_without_writing, read_state
from vera.store.home import TEXT_LOCK, Home
from vera.store.revision import Revision
from vera.store.seal import is_seal_broken
from vera.store.snapshot import Snapshot

_NOT_REUSABLE = -1


class IndexOutdated(IndexDamaged):
    """There is no index yet, or other code or settings built it."""


class Index:
    def __init__(self, root: Path, home: Home, fingerprint: str) -> None:
        self.root = root
        self.home = home
        self.fingerprint = fingerprint
        self.closer = ThreadPoolExecutor(1, "vera-merge")  # ends the turns at writing to tantivy
        self._guard = threading.Lock()
        self._revision: Revision | None = None
        self._idle: list[tuple[tuple[Path, int], sqlite3.Connection]] = []

    @contextmanager
    def snapshot(self, *, check_seal: bool = False) -> Iterator[Snapshot]:
        """Raises `IndexDamaged`. A call checks the seal once, when it refreshes."""
        if check_seal and (epoch := self.home.current_epoch()) and is_seal_broken(epoch):
            raise IndexDamaged("its files were changed from outside")
        with self._guard, engine_errors():
            identity, connection, revision = self._begin()
        try:
            yield Snapshot(self.root, revision, connection)
        except BaseException:
            connection.close()
            raise
        connection.rollback()
        with self._guard:
            self._idle.append((identity, connection))

    def start_epoch(self, seed: "Index | None" = None) -> None:
        """Needs the lock. The new epoch is empty, or a copy of another checkout's."""
        from vera.store.writer import copy_epoch, create_epoch

        with engine_errors():
            epoch = self.home.new_epoch()
            if seed is None:
                create_epoch(epoch, self.fingerprint)
            else:
                lock = seed.home.lock
                with lock(timeout=1), lock(TEXT_LOCK, timeout=1), seed.snapshot(check_seal=True) as snapshot:
                    copy_epoch(snapshot.epoch, epoch)
            self.home.switch_to(epoch)

    def wait_for_merges(self) -> None:
        self.closer.submit(lambda: None).result()

    def close(self) -> None:
        self.closer.shutdown()
        with self._guard:
            self._forget()

    def _begin(self) -> tuple[tuple[Path, int], sqlite3.Connection, Revision]:
        while True:
            epoch = self.home.current_epoch()
            if epoch is None:
                raise IndexDamaged("`current` names no epoch") if self.home.epochs() else IndexOutdated()
            try:
                if begun := self._begin_in(epoch):
                    return begun
            except (sqlite3.Error, OSError, ValueError, IndexDamaged):
                if self.home.current_epoch() == epoch:
                    raise

    def _begin_in(self, epoch: Path) -> tuple[tuple[Path, int], sqlite3.Connection, Revision] | None:
        """None if a writer published meanwhile: it may have deleted documents that this revision needs."""
        identity = (epoch, os.stat(epoch / "index.db").st_ino)
        if any(opened_on != identity for opened_on, _ in self._idle):
            self._forget()
        try:
            with engine_errors():
                connection = self._idle.pop()[1] if self._idle else connect(epoch)
                connection.execute("BEGIN")
                state = read_state(connection)
        except CannotWrite:
            connection, identity = connect_without_writing(epoch), (epoch, _NOT_REUSABLE)
            state = read_state(connection)
        if state.fingerprint != self.fingerprint:
            raise IndexOutdated()
        last = self._revision if self._revision and self._revision.epoch == epoch else None
        if last and last.state == state:
            return identity, connection, last
        revision = Revision(epoch, state, connection, last)
        connection.rollback()
        connection.execute("BEGIN")
        if read_state(connection) != state:
            connection.close()
            return None
        self._revision = revision
        return identity, connection, revision

    def _forget(self) -> None:
        for _, connection in self._idle:
            connection.close()
        self._idle.clear()
        self._revision = None
