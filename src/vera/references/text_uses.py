"""Whether text outside code may name a symbol: a string, a template or a config file."""

import re
from collections import defaultdict
from typing import NamedTuple

from vera.lookup.mentions import files_mentioning
from vera.records import FileEntry
from vera.references.resolve.resolution import Place
from vera.references.resolve.symbol_table import SymbolTable
from vera.syntax.languages import languages

_WORD = re.compile(rb"[\w$\x80-\xff-]+")
# A string of its own, the end of a dotted one, or a symbol such as `:name`.
_STRING = re.compile(rb"""["'.:#@\\]([\w$\x80-\xff]+[?!]?)(?=["'])|[ (\[]:(\w+[?!]?)""")
_PREFIX = re.compile(rb"""["'`](_*[^\W_]\w{0,40}_)["'{$#%]""")
_SUFFIX = re.compile(rb"""(?:\}|%s|\+ ["'])(_\w{1,40}[?!]?)["'`]""")


class _Strings(NamedTuple):
    offsets: dict[bytes, list[int]]
    prefixes: tuple[str, ...]
    suffixes: tuple[str, ...]


class TextUses:
    """Each file is read once, however many names are asked about."""

    def __init__(self, table: SymbolTable) -> None:
        self._table = table
        self._words: dict[str, frozenset[bytes]] = {}
        self._strings: dict[str, _Strings] = {}

    def names(self, name: str, place: Place) -> bool:
        """As any word of another language's file, or as a string in its own."""
        family, symbol = languages()[place.file.language].family, place.symbol
        for file in self._table.deadline.checked(files_mentioning(self._table.snapshot, name)):
            language = languages()[file.language]
            if file.scope in ("docs", "runtime") or file.generated:
                continue
            if language.family != family or language.category != "code":
                if name.rstrip("?!").encode() in self._words_of(file):
                    return True
                continue
            lines = map(self._table.code(file).line, self._strings_of(file).offsets.get(name.encode(), ()))
            if any(file.path != place.file.path or not symbol.start <= line <= symbol.end for line in lines):
                return True
        return False

    def may_build(self, name: str, file: FileEntry) -> bool:
        """Whether a file builds names from a string with this one's start or end, as in `"on_" + event`."""
        strings = self._strings_of(file)
        return name.startswith(strings.prefixes) or name.endswith(strings.suffixes)

    def _words_of(self, file: FileEntry) -> frozenset[bytes]:
        if file.path not in self._words:
            self._words[file.path] = frozenset(_WORD.findall(self._table.code(file).source))
        return self._words[file.path]

    def _strings_of(self, file: FileEntry) -> _Strings:
        if file.path not in self._strings:
            source, offsets = self._table.code(file).source, defaultdict(list)
            for found in _STRING.finditer(source):
                offsets[found[1] or found[2]].append(found.start())
            prefixes, suffixes = (
                tuple({each.decode() for each in kind.findall(source)}) for kind in (_PREFIX, _SUFFIX)
            )
            self._strings[file.path] = _Strings(offsets, prefixes, suffixes)
        return self._strings[file.path]
