"""The documents of the last few edits. They wait in SQLite, as a tantivy commit would be most of an edit's time.

They are few, so they are searched one by one, and scored as tantivy will score them once they are filed there.
"""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b
_EXACT_LENGTHS, _LENGTH_BITS = 24, 4  # tantivy keeps a length in one byte


class Statistics(NamedTuple):
    """Of one field of the filed documents."""

    document_count: int
    mean_length: float


class RecentDocument(dict[str, Counter[str]]):
    """For each field, how often it holds each term. A field is counted on first use."""

    def __init__(self, id: int, file: int, fields: Mapping[str, str]) -> None:
        self.id, self.file, self.fields = id, file, fields

    def __missing__(self, field: str) -> Counter[str]:
        counts = self[field] = Counter(self.fields[field].split())
        return counts

    def score(self, field: str, weights: Mapping[str, float], mean_length: float) -> float:
        """BM25, for weights that include the terms' IDF."""
        counts = self[field]
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * _rounded(counts.total()) / mean_length)
        held = ((weight, counts[term]) for term, weight in weights.items() if term in counts)
        return sum(weight * (_SATURATION + 1) * count / (count + damping) for weight, count in held)


# By file id: the file's own document, then its chunks'.
RecentFiles = dict[int, list[RecentDocument]]


def pack_documents(documents: Sequence[Mapping[str, str]]) -> str:
    return json.dumps(documents)


def read_recent(connection: sqlite3.Connection, known: RecentFiles) -> RecentFiles:
    ids = [id for (id,) in connection.execute("SELECT id FROM recent ORDER BY id")]
    return {id: known.get(id) or _read_file(connection, id) for id in ids}


def idf(frequency: int, count: int) -> float:
    return math.log(1 + (max(count - frequency, 0) + 0.5) / (frequency + 0.5))


def _read_file(connection: sqlite3.Connection, file: int) -> list[RecentDocument]:
    (packed,) = connection.execute("SELECT packed FROM recent WHERE id = ?", (file,)).fetchone()
    return [RecentDocument(id, file, fields) for id, fields in enumerate(json.loads(packed), file)]


def _rounded(length: int) -> int:
    excess = max(0, length - _EXACT_LENGTHS)
    return length - excess % (1 << max(0, excess.bit_length() - _LENGTH_BITS))
