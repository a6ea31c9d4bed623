"""Answers that cost time or money, kept by a hash of what was asked. It holds no source text, query or key.

It is shared by all repositories and processes. Any fault in it only means asking again.
"""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

_MAX_BYTES = 2 << 30
_ROW_OVERHEAD = 64


def fingerprint(*parts: str) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).digest()


class AnswerCache:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writing = threading.Lock()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with self._forgiving(), self._open() as database:
            for key in keys:
                found.update(database.execute("SELECT key, CAST(answer AS BLOB) FROM answers WHERE key = ?", [key]))
        return found

    def sample(self) -> list[bytes]:
        with self._forgiving(), self._open() as database:
            return [row for (row,) in database.execute("SELECT CAST(answer AS BLOB) FROM answers LIMIT 9")]
        return []

    def put(self, answers: Mapping[bytes, bytes]) -> None:
        """Past about 2 GiB, the oldest answers make room."""
        kept = _MAX_BYTES // (max(map(len, answers.values())) + _ROW_OVERHEAD)
        with self._writing, self._forgiving(), self._open() as database, database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", answers.items())
            database.execute("DELETE FROM answers WHERE rowid <= (SELECT max(rowid) FROM answers) - ?", [kept])

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=2)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer BLOB NOT NULL)")
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError):  # Busy, full or read-only.
            pass
        except sqlite3.DatabaseError:  # Damaged: start again.
            with suppress(OSError):
                self._path.unlink()
