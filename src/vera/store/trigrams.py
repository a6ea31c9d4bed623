"""A Bloom filter of each file's byte trigrams, so that a regex search reads only files that could hold its literals."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

BITS_PER_TRIGRAM = 4
_MULTIPLIER = 0x4F1BBCDCBF  # 39 bits of the golden ratio
_MAX_FILTER_BITS = 1 << 18
_FOLDS_TO_ASCII = {"\u212a": b"k", "\u017f": b"s", "\u0130": b"i", "\u0131": b"i"}


def trigram_filter(source: bytes) -> bytes:
    """Its length is a power of two, so that a hash is cut to it with a mask."""
    bits = np.zeros(min(_MAX_FILTER_BITS, 64 << (len(source) // 32).bit_length()), dtype=np.bool_)
    bits[_hashes(source) & (len(bits) - 1)] = True
    wanted = max(64, BITS_PER_TRIGRAM * int(np.count_nonzero(bits)))
    while (half := len(bits) // 2) >= wanted:
        bits = bits[:half] | bits[half:]
    return np.packbits(bits, bitorder="little").tobytes()


class TrigramFilters:
    def __init__(self, filters: Iterable[tuple[int, bytes]]) -> None:
        packed, ids, sizes = bytearray(), [], []
        for id, bits in filters:
            packed += bits
            ids.append(id)
            sizes.append(len(bits))
        self._bytes = np.frombuffer(packed, dtype=np.uint8)
        self._ids = np.array(ids, dtype=np.int64)
        self._sizes = np.array(sizes, dtype=np.int64)
        self._starts = np.cumsum(self._sizes) - self._sizes

    def files_that_may_hold(self, literal: bytes) -> set[int]:
        """Never misses a file, in any ASCII letter case."""
        rows = np.arange(len(self._ids))
        for value in set(_hashes(literal).tolist()):
            if not len(rows):
                break
            places = self._starts[rows] + ((value >> 3) & (self._sizes[rows] - 1))
            rows = rows[self._bytes[places] & (1 << (value & 7)) != 0]
        return set(self._ids[rows].tolist())


def _hashes(text: bytes) -> NDArray[np.int64]:
    """Every bit of a hash depends on all three bytes, so a filter of any length may take the lowest."""
    if not text.isascii():
        for letter, ascii_letter in _FOLDS_TO_ASCII.items():
            text = text.replace(letter.encode(), ascii_letter)
    four_at_each_offset = np.ndarray(max(0, len(text) - 2), "<u4", text.lower() + b"\0", strides=1)
    hashes: NDArray[np.int64] = np.bitwise_and(four_at_each_offset, 0xFFFFFF, dtype=np.int64)
    hashes *= _MULTIPLIER
    hashes >>= 24
    return hashes
