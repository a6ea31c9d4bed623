"""Text to search terms, the same way for files and queries.

`parseHttpHeaders` gives its joined form and its parts, stemmed. Source repeats its words, so each is worked out once.
"""

import re

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

MAX_WORD_LENGTH = 64
MAX_CACHED_WORDS = 300_000

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256))
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(rf"([{_UNSPACED}]+)|([^\W{_UNSPACED}]+)")
_PART = re.compile(r"A+(?!a)|A?a+|0+")
_ASCII_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.ascii_fold()).filter(Filter.stemmer("english")).build()
)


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
        return [part.lower() for part in _ASCII_PART.findall(identifier)]
    shape = "".join("A" if c.isupper() else "0" if c.isdigit() else "a" if c.isalpha() else " " for c in identifier)
    return [identifier[part.start() : part.end()].lower() for part in _PART.finditer(shape)]


class _TermsByWord(dict[bytes, str]):
    def __missing__(self, word: bytes) -> str:
        found: list[str] = []
        for unspaced, identifier in _RUN.findall(word.decode(errors="replace")):
            if unspaced:
                found += [unspaced[index : index + 2] for index in range(max(1, len(unspaced) - 1))]
            elif len(identifier) <= MAX_WORD_LENGTH:
                parts = split_identifier(identifier)
                found += ["".join(parts), *parts] if len(parts) > 1 else parts
        if len(self) >= MAX_CACHED_WORDS:
            self.clear()
        self[word] = stemmed = " ".join(_STEMMER.analyze(" ".join(found)))
        return stemmed


_terms_by_word = _TermsByWord()
