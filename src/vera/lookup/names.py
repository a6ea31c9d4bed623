"""The parts of a qualified name."""

import re

from vera.records import FileEntry, Symbol
from vera.syntax.languages import languages

_NAME_SEPARATOR = re.compile(r"::|->|[.\\]|(?<=\w)#|(?<=\w):(?=\w)")


def spelling(file: FileEntry, symbol: Symbol) -> str:
    """The word that a use of a symbol is written with. In some languages, `log::warn` or `as.list` is one word."""
    language = languages()[file.language]
    return symbol.name if "." in language.word_characters or not language.member_operators else last_name(symbol.name)


def split_name(name: str) -> list[str]:
    """`mod::Store.purge` as `mod`, `Store`, `purge`."""
    return [part for part in _NAME_SEPARATOR.split(name) if part] or [name]


def last_name(name: str) -> str:
    return name if name.isidentifier() else split_name(name)[-1]
