"""Reading the inverted index. A segment holds the posting lists of a run of files, and never changes.

Its terms are sorted by key and cut into blocks, a row each. A block's dictionary has a number for each term: the key,
then the offset of its posting list. A posting list is pairs of numbers: the gap from the document before, and the
term's count. They are stored as the code points of a UTF-8 string, which is a variable-length integer code that Python
decodes in C. Nothing here needs numpy, so a command that only looks a name up doesn't wait for its import.
"""

import sqlite3
from bisect import bisect_left
from itertools import accumulate
from typing import TYPE_CHECKING

from vera.store.errors import IndexDamaged
from vera.store.local.database import read_row, read_rows
from vera.store.term_counts import KEY_BITS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from vera.store.trigrams import TrigramFilters

OFFSET_BITS = 64 - KEY_BITS
OFFSET_MASK = (1 << OFFSET_BITS) - 1
BLOCKS_PER_SEGMENT = 1 << 24  # at most; a block's id is its segment's id times this, plus its number
# A segment this small is a library, or the work of recent edits. Kept in memory, it adds little to a look-up.
MAX_BYTES_IN_MEMORY = 2_000_000


class Segment:
    def __init__(self, id: int, size: int, files: bytes, last_keys: bytes) -> None:
        self.id = id
        self.size = size  # in bytes
        self.files = memoryview(files).cast("I")  # for each: its id, its number of chunks and a part of its digest
        self.file_ids = self.files[::3]
        self.last_keys = memoryview(last_keys).cast("Q")  # of each block
        # What searches have read of it. Kept here, it outlasts an edit to any other segment.
        self.lengths: dict[tuple[int, str], NDArray[np.float32]] = {}  # by unit and field
        self.trigrams: dict[str, tuple[int, TrigramFilters]] = {}  # by column, with the revision that they were read in
        self._blocks: dict[int, tuple[bytes, bytes]] = {}

    def postings(self, connection: sqlite3.Connection, key: int) -> str:
        """Deleted files are still in them."""
        number = bisect_left(self.last_keys, key)
        if number == len(self.last_keys):
            return ""
        packed_dictionary, postings = self._blocks.get(number) or self._read_block(connection, number)
        dictionary = memoryview(packed_dictionary).cast("Q")
        place = bisect_left(dictionary, key << OFFSET_BITS)
        if place == len(dictionary) or dictionary[place] >> OFFSET_BITS != key:
            return ""
        end = dictionary[place + 1] & OFFSET_MASK if place + 1 < len(dictionary) else None
        return to_numbers(postings[dictionary[place] & OFFSET_MASK : end])

    def files_holding(self, connection: sqlite3.Connection, key: int) -> set[int]:
        """The ids of the files in a posting list of files."""
        numbers = list(accumulate(map(ord, self.postings(connection, key)[::2])))
        if numbers and numbers[-1] >= len(self.file_ids):
            raise IndexDamaged("a posting list leads out of its segment")
        return set(map(self.file_ids.__getitem__, numbers))

    def _read_block(self, connection: sqlite3.Connection, number: int) -> tuple[bytes, bytes]:
        query = "SELECT dictionary, postings FROM blocks WHERE id = ?"
        block: tuple[bytes, bytes] = read_row(connection, query, self.id * BLOCKS_PER_SEGMENT + number)
        if self.size <= MAX_BYTES_IN_MEMORY:
            self._blocks[number] = block
        return block


def read_segments(connection: sqlite3.Connection, known: list[Segment]) -> list[Segment]:
    """In the order of their files' ids. Those already `known` are not read again."""
    by_id = {segment.id: segment for segment in known}
    segments = [
        by_id.get(id) or Segment(*read_row(connection, "SELECT * FROM segments WHERE id = ?", id))
        for (id,) in read_rows(connection, "SELECT id FROM segments")
    ]
    return sorted(segments, key=lambda segment: segment.file_ids[0])


def to_numbers(postings: bytes) -> str:
    try:
        return postings.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError as error:
        raise IndexDamaged("a posting list is garbled") from error
