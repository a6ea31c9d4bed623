"""The SQLite schema, and the packed form of what is only ever read a file at a time."""

import json
import sqlite3
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from vera.records import Chunk, FileEntry, Import, Local, Names, Outline, Site, Symbol
from vera.store.damage import CannotWrite

SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
-- Any version of Vera reads this row to learn whether the index is its own, so its columns never change.
CREATE TABLE state (fingerprint TEXT, revision INTEGER, next_id INTEGER, updated REAL);
-- Every file that was read, those that their content ruled out included.
CREATE TABLE seen (path TEXT PRIMARY KEY, stamp INTEGER, digest INTEGER, file INTEGER, skipped TEXT) WITHOUT ROWID;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT, language TEXT, scope TEXT, generated INTEGER,
    size INTEGER, lines INTEGER, chunk_count INTEGER, encoding TEXT, problem TEXT
);
CREATE INDEX generated_files ON files (id) WHERE generated;
CREATE TABLE outlines (id INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE names (id INTEGER PRIMARY KEY, imported_words TEXT, packed BLOB);
CREATE TABLE trigrams (id INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE sites (id INTEGER, kind TEXT, line INTEGER, end INTEGER, value TEXT, subject TEXT);
CREATE INDEX sites_by_file ON sites (id);
-- The documents below end_id are in tantivy, and the later ones in recent, by file.
CREATE TABLE filed (end_id INTEGER);
INSERT INTO filed VALUES (1);
CREATE TABLE recent (id INTEGER PRIMARY KEY, packed TEXT);
-- Files that are gone, whose documents tantivy may still hold.
CREATE TABLE dead (id INTEGER PRIMARY KEY);
"""
PER_FILE_TABLES = ("files", "outlines", "names", "trigrams", "sites", "recent")


class State(NamedTuple):
    fingerprint: str
    revision: int
    next_id: int
    updated: float


class Contents(NamedTuple):
    """All that the index keeps of one file. The writer gives `entry` its id."""

    entry: FileEntry
    outline: bytes
    imported_words: str
    names: bytes
    trigrams: bytes
    sites: list[Site]
    documents: list[dict[str, str]]  # the file's own, then its chunks'
    embedding_texts: list[str]


class Reading(NamedTuple):
    """The outcome of reading one file: its contents, or why it was skipped."""

    path: str
    stamp: int
    digest: int
    contents: Contents | None
    skipped: str = ""


def connect(epoch: Path, mode: str = "rw") -> sqlite3.Connection:
    uri = f"{(epoch / 'index.db').as_uri()}?mode={mode}"
    connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
    connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0")
    return connection


def connect_without_writing(epoch: Path) -> sqlite3.Connection:
    """Even a reader writes SQLite's shared-memory file, which a full disk refuses."""
    log = epoch / "index.db-wal"
    if log.exists() and log.stat().st_size:
        raise CannotWrite("its last commit cannot be read without writing")
    return connect(epoch, "ro&immutable=1")


def read_state(connection: sqlite3.Connection) -> State:
    if (row := connection.execute("SELECT * FROM state").fetchone()) is None:
        raise sqlite3.DatabaseError("the state row is missing")
    return State(*row)


def read_filed_end(connection: sqlite3.Connection) -> int:
    return int(connection.execute("SELECT end_id FROM filed").fetchone()[0])


def pack(record: Outline | Names) -> bytes:
    text = json.dumps(record, separators=(",", ":"), check_circular=False)
    return zlib.compress(text.encode(), level=3, wbits=12)  # most records are smaller than the default window


def unpack_outline(packed: bytes) -> Outline:
    symbols, chunks = _unpack(packed)
    return Outline(list(map(Symbol._make, symbols)), list(map(Chunk._make, chunks)))


def unpack_names(packed: bytes) -> Names:
    calls, imports, variables, fields, inert = _unpack(packed)
    as_local = Local._make
    return Names(calls, list(map(Import._make, imports)), [*map(as_local, variables)], [*map(as_local, fields)], inert)


def _unpack(packed: bytes) -> Any:
    try:
        return json.loads(zlib.decompress(packed))
    except (zlib.error, TypeError) as error:
        raise sqlite3.DatabaseError(str(error)) from error
