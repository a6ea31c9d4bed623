"""Text to search terms, the same way for files and queries.

`parseHttpHeaders` gives its joined form and its parts, stemmed. Source repeats its words, so each is worked out once.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from Stemmer import Stemmer

MAX_WORD_LENGTH = 64

T = TypeVar("T")

_STOP_WORDS = """
a about after again also am an and any are as at be because been before being between both but by can could did do
does doing during each for from had has have having here how i if in into is it its just me my no nor not of on onto or
our over s should so some such t than that the their them then there these they this those through to under up us very
via was we were what when where whether which while who why will with within without would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256))
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = rf"([{_UNSPACED}]+)|([^\W{_UNSPACED}]+)"  # slow to compile, and few commands need it
_PART = re.compile(r"A+(?!a)|A?a+|0+")
_ASCII_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_STEMMER = Stemmer("english", maxCacheSize=0)


def terms(text: str) -> list[str]:
    return term_text(text.encode(errors="replace")).split()


def term_text(source: bytes) -> str:
    """The terms of UTF-8 text, joined by spaces."""
    return " ".join(map(_terms_by_word.__getitem__, words(source)))


def words(source: bytes) -> list[bytes]:
    """Runs of letters, digits, underscores and non-ASCII characters."""
    return source.translate(_SEPARATORS).split()


def name_keys(source: bytes) -> set[str]:
    """The keys under which a file that uses these names is found."""
    distinct = b" ".join(set(words(source))).decode(errors="replace").lower()
    return set(distinct.split() if distinct.isascii() else re.findall(r"\w+", distinct))


def split_identifier(identifier: str) -> list[str]:
    """`parseHTTPHeader2` as `parse`, `http`, `header`, `2`."""
    if identifier.isascii():
        return " ".join(_ASCII_PART.findall(identifier)).lower().split()
    shape = "".join("A" if c.isupper() else "0" if c.isdigit() else "a" if c.isalpha() else " " for c in identifier)
    return [identifier[part.start() : part.end()].lower() for part in _PART.finditer(shape)]


@lru_cache(maxsize=16_000)
def plain_words(identifier: bytes) -> tuple[str, ...]:
    """What a model can understand of an identifier: `getHTTPHeader2` as `get`, `http`, `header`."""
    parts = split_identifier(identifier.decode(errors="replace")) if len(identifier) <= 3 * MAX_WORD_LENGTH else ()
    return tuple(part for part in parts if len(part) > 1 and not part.isdigit() and part not in STOP_WORDS)


def word_terms(word: bytes) -> list[str]:
    """The terms of one of the `words`."""
    text = word.decode(errors="replace")
    plain = _spellings(text) if text.isascii() else " ".join(map(_run_spellings, re.finditer(_RUN, text)))
    stemmed: list[str] = _STEMMER.stemWords(_without_accents(plain).split())
    return stemmed


class WordCache(dict[bytes, T]):
    """What a function gives for each word. Mapping `__getitem__` over a text's words runs no Python for a known one."""

    def __init__(self, work_out: Callable[[bytes], T], max_words: int) -> None:
        self._work_out = work_out
        self._max_words = max_words

    def __missing__(self, word: bytes) -> T:
        if len(self) >= self._max_words:
            self.clear()
        self[word] = value = self._work_out(word)
        return value


def _without_accents(text: str) -> str:
    """`café` as `cafe`. In other scripts, a mark makes another letter."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())))


def _run_spellings(run: re.Match[str]) -> str:
    """Scripts that use no spaces are cut into pairs of characters."""
    if not (unspaced := run[1]):
        return _spellings(run[2])
    return " ".join(unspaced[index : index + 2] for index in range(max(1, len(unspaced) - 1)))


def _spellings(identifier: str) -> str:
    parts = split_identifier(identifier) if len(identifier) <= MAX_WORD_LENGTH else []
    return f"{''.join(parts)} {' '.join(parts)}" if len(parts) > 1 else "".join(parts)


_terms_by_word = WordCache(lambda word: " ".join(word_terms(word)), max_words=30_000)  # a server keeps it for good
