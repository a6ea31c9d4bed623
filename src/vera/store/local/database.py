"""The SQLite schema, connections, and what SQLite's and the system's errors mean for the index."""

import errno
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from vera.store.errors import CannotWrite, IndexDamaged
from vera.system.platforms import sqlite_uri

DATABASE_FILE = "index.db"
SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
-- Any version of Vera reads this row to learn whether the index is its own, so its columns never change.
CREATE TABLE state (fingerprint TEXT, revision INTEGER, next_id INTEGER, updated REAL);
-- Every file that was read, those that their content ruled out included.
CREATE TABLE seen (path TEXT PRIMARY KEY, stamp INTEGER, digest INTEGER, file INTEGER, skipped TEXT) WITHOUT ROWID;
CREATE INDEX skipped_files ON seen (skipped) WHERE skipped != '';
-- A file's id is followed by its chunks' ids, and none is used twice.
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT, language TEXT, scope TEXT, generated INTEGER,
    size INTEGER, lines INTEGER, chunk_count INTEGER, encoding TEXT, problem TEXT, digest INTEGER
);
CREATE INDEX generated_files ON files (id) WHERE generated;
CREATE INDEX fallback_files ON files (id) WHERE problem = 'fallback';
CREATE TABLE outlines (id INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE names (id INTEGER PRIMARY KEY, imported_words TEXT, packed BLOB);
CREATE TABLE trigrams (id INTEGER PRIMARY KEY, of_names BLOB, of_text BLOB);
-- Only of files that were read while the tree moved under calls.
CREATE TABLE texts (id INTEGER PRIMARY KEY, text BLOB);
CREATE TABLE sites (id INTEGER, kind TEXT, line INTEGER, end INTEGER, value TEXT, subject TEXT);
CREATE INDEX sites_by_file ON sites (id);
-- Files that are gone, but still in tantivy.
CREATE TABLE deleted (id INTEGER PRIMARY KEY);
"""
PER_FILE_TABLES = ("files", "outlines", "names", "trigrams", "texts", "sites")

# Only these are met with a rebuild. Any other refusal by the system would stop the rebuild too.
_SYSTEM_DAMAGE = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EIO)
_SQLITE_REFUSALS = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHM", "SQLITE_READONLY", "SQLITE_BUSY")


class State(NamedTuple):
    fingerprint: str
    revision: int
    next_id: int
    updated: float


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
        raise  # a fault in Vera, which no rebuild would cure
    except sqlite3.Error as error:
        is_refusal = getattr(error, "sqlite_errorname", "").startswith(_SQLITE_REFUSALS)
        raise (CannotWrite if is_refusal else IndexDamaged)(str(error)) from error
    except OSError as error:
        raise (IndexDamaged if error.errno in _SYSTEM_DAMAGE else CannotWrite)(str(error)) from error


def connect(epoch: Path, mode: str = "rw") -> sqlite3.Connection:
    uri = f"{sqlite_uri(epoch / DATABASE_FILE)}?mode={mode}"
    try:
        connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0")
    except sqlite3.OperationalError:
        os.close(os.open(os.devnull, os.O_RDONLY))  # SQLite reports a lack of descriptors as it does a missing file
        raise
    return connection


def has_log(epoch: Path) -> bool:
    """Whether SQLite's write-ahead log holds anything."""
    log = epoch / f"{DATABASE_FILE}-wal"
    return log.exists() and log.stat().st_size > 0


def connect_without_writing(epoch: Path) -> sqlite3.Connection:
    """Even a reader writes SQLite's shared-memory file, which a full disk refuses."""
    if has_log(epoch):
        raise CannotWrite("its last commit cannot be read without writing")
    return connect(epoch, "ro&immutable=1")


def read_rows(connection: sqlite3.Connection, query: str, *parameters: object) -> list[Any]:
    try:
        return connection.execute(query, parameters).fetchall()
    except sqlite3.Error:
        with storage_errors():  # entering it takes as long as a look-up does
            raise


def read_row(connection: sqlite3.Connection, query: str, *parameters: object) -> Any:
    if not (rows := read_rows(connection, query, *parameters)):
        raise IndexDamaged(f"no row for {query} {parameters}")
    return rows[0]


def read_ids(connection: sqlite3.Connection, table: str, column: str = "id") -> list[int]:
    """A whole column of numbers, in the order of the ids. As JSON it is read several times sooner than as rows."""
    query = f"SELECT json_group_array(value) FROM (SELECT {column} AS value FROM {table} ORDER BY id)"
    return list(json.loads(read_row(connection, query)[0]))


def read_state(connection: sqlite3.Connection) -> State:
    return State(*read_row(connection, "SELECT * FROM state"))
