"""How often each term occurs in each document of a file.

A term is stored as a key, a 48-bit hash of its field and itself, because numbers sort far faster than strings. Among
30 million terms, about one look-up in five million meets another term's key.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_64_digest, xxh3_64_intdigest

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

KEY_BITS = 48
_DOCUMENT_BITS = 64 - KEY_BITS
FILES, CHUNKS = 0, 1  # the two units that are scored; a key's lowest bit says which it is about
LENGTH = ""  # stands for a term, and its count is the field's length


class TermCounts(NamedTuple):
    """Parallel arrays. Files and chunks are numbered apart, each from 0."""

    term_keys: "NDArray[np.uint64]"
    documents: "NDArray[np.uint32]"
    counts: "NDArray[np.uint32]"


def term_key(unit: int, field: str, term: str) -> int:
    return (int.from_bytes(hashed([term]), "little") >> (65 - KEY_BITS) << 1) ^ _seed(unit, field)


def hashed(terms: Iterable[str]) -> bytes:
    """Eight bytes for each. Those of two texts can be joined as the texts can."""
    return b"".join([xxh3_64_digest(term.encode(errors="replace")) for term in terms])


def count_terms(file: Mapping[str, bytes], chunks: Sequence[Mapping[str, bytes]]) -> TermCounts:
    """A document has, for each field, its `hashed` terms."""
    import numpy as np

    step = 1 << _DOCUMENT_BITS
    batches = [(FILES, 0, [file]), *((CHUNKS, at, chunks[at : at + step]) for at in range(0, len(chunks), step))]
    return TermCounts(*map(np.concatenate, zip(*(_counted(*batch) for batch in batches), strict=True)))


def _counted(unit: int, first_number: int, documents: Sequence[Mapping[str, bytes]]) -> TermCounts:
    """With a document's number below each key, one sort of plain numbers does the counting."""
    import numpy as np

    texts = [text for document in documents for text in document.values()]
    lengths = np.array(list(map(len, texts))) // 8
    places = np.array(
        [_seed(unit, field) << _DOCUMENT_BITS | at for at, document in enumerate(documents) for field in document],
        np.uint64,
    )
    hashes = np.frombuffer(b"".join(texts) + hashed([LENGTH]), "<u8") >> (_DOCUMENT_BITS + 1) << (_DOCUMENT_BITS + 1)
    found, counts = np.unique(hashes[:-1] ^ places.repeat(lengths), return_counts=True)
    found, counts = np.concatenate([found, places ^ hashes[-1]]), np.concatenate([counts, lengths])
    numbers = found.astype(np.uint16) + np.uint32(first_number)
    return TermCounts(found >> _DOCUMENT_BITS, numbers, counts.astype(np.uint32))


@cache
def _seed(unit: int, field: str) -> int:
    return xxh3_64_intdigest(field.encode()) >> (65 - KEY_BITS) << 1 | unit
