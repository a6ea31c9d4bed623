"""How often each term occurs in each document of a file.

A term is stored as a key, a 48-bit hash of its field and itself, because numbers sort far faster than strings. Among
30 million terms, about one look-up in five million meets another term's key.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_64_intdigest

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

KEY_BITS = 48
FILES, CHUNKS = 0, 1  # the two units that are scored; a key's lowest bit says which it is about
LENGTH = ""  # stands for a term, and its count is the field's length


class TermCounts(NamedTuple):
    """Parallel arrays. Files and chunks are numbered apart, each from 0."""

    term_keys: "NDArray[np.uint64]"
    documents: "NDArray[np.uint32]"
    counts: "NDArray[np.uint32]"


def term_key(unit: int, field: str, term: str) -> int:
    return xxh3_64_intdigest(term.encode(errors="replace"), _seed(field)) >> (65 - KEY_BITS) << 1 | unit


def count_terms(file: Mapping[str, str], chunks: Sequence[Mapping[str, str]]) -> TermCounts:
    """A document has, for each field, its terms joined by spaces."""
    import numpy as np

    hashes: list[int] = []
    counts: list[int] = []
    ends = [0]
    for document in (file, *chunks):
        for field, text in document.items():
            terms = text.encode(errors="replace").split()
            counted = Counter(terms)
            counted[LENGTH.encode()] = len(terms)
            hashes += map(xxh3_64_intdigest, counted, repeat(_seed(field)))
            counts += counted.values()
        ends.append(len(hashes))
    keys = np.array(hashes, np.uint64) >> np.uint64(65 - KEY_BITS) << np.uint64(1)
    keys[ends[1] :] |= np.uint64(CHUNKS)
    documents = np.array([0, *range(len(chunks))], np.uint32).repeat(np.diff(ends))
    return TermCounts(keys, documents, np.array(counts, np.uint32))


@cache
def _seed(field: str) -> int:
    return xxh3_64_intdigest(field.encode())
