"""One file's code as text: where a word is used, and what stands around it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from operator import attrgetter

from vera.files.source import MAX_CHARACTER_BYTES, line_span
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, FileEntry, Import, Local, Names, Symbol
from vera.references.resolve.brackets import Brackets
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages
from vera.syntax.nesting import grouped

MAX_BRACKET_BYTES = 4000
MAX_WORD_BYTES = 200
# After so many searches of a file's text, a table of its words is cheaper.
MAX_SEARCHES = 200

_SPACE = b" \t\n"
COMMENT_OPENERS = (b"//", b"/*", b"#", b"--")
_OPEN_TAG = re.compile(rb"(?:\{[{%](?:[^%}]++|[%}](?!\}))*+|[$*]\{[^{}]*+)\Z")
_BETWEEN_NAME_AND_TYPE = re.compile(rb"[?*&:]? [*&]?")
_MAX_BYTES_BETWEEN_NAME_AND_TYPE = 3
_WORD = re.compile(rb"\w+")
_PARENTHESIS = re.compile(rb"[()]")
_TYPE_ARGUMENTS = re.compile(rb"(?:::)?<(?:[^<>()\n]|<[^<>()\n]*>)*>\Z")


class Code:
    """Reads only what it is asked for: most files of a query need their text and their inert spans alone."""

    def __init__(self, snapshot: Snapshot, file: FileEntry) -> None:
        self.file = file
        self.language = languages()[file.language]
        self.source = snapshot.text(file)
        self._snapshot = snapshot
        self._word_bytes = _word_bytes(self.language.word_characters)
        self._operators = tuple(each.encode() for each in self.language.member_operators)
        self._before_a_member = b"\n \t" + bytes(each[-1] for each in self._operators)
        self._last_offset_and_line = (0, 1)
        self._searches = 0

    def uses(self, name: str) -> Iterator[int]:
        """The offsets of a whole word outside comments, strings and the names of definitions."""
        word = name.encode(errors="replace")
        for start in self.occurrences(word):
            end = start + len(word)
            if start and self._continues_word(start - 1) and not self._ends_operator(start):
                continue
            if (not self._continues_word(end) or self._ends_expansion(start, end)) and not self.is_inert(start):
                yield start
        # A call may be written otherwise than its name, as the tag `todo-row` is.
        calls = self.names.calls.get(name, ())
        yield from (each for each in calls if not self.source.startswith(word, each) or self.is_inert(each))

    def is_inert(self, offset: int) -> bool:
        """In a file that could not be parsed, any word may be code."""
        return bisect_right(self.names.inert, offset) % 2 == 1 and self.file.problem != "fallback"

    def is_call(self, offset: int, name: str) -> bool:
        if self.language.ignore_case:
            name = self.source[offset : offset + len(name.encode())].decode(errors="replace")
        offsets = self.names.calls.get(name, ())
        return bool(offsets) and offsets[bisect_right(offsets, offset) - 1] == offset

    def line(self, offset: int) -> int:
        """Counts on from the last answer while offsets come in order, which is cheaper than a table of lines."""
        known, line = self._last_offset_and_line
        if offset < known:
            return bisect_right(self._line_starts, offset)
        line += self.source.count(b"\n", known, offset)
        self._last_offset_and_line = (offset, line)
        return line

    def line_start(self, line: int) -> int:
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    def symbol_at(self, offset: int) -> Symbol | None:
        symbols, line = self.symbols, self.line(offset)
        index = bisect_right(self._symbol_starts, line) - 1
        while index >= 0 and symbols[index].end < line:
            index = self._outer_symbols[index]
        return symbols[index] if index >= 0 else None

    def function_at(self, offset: int) -> Symbol | None:
        symbol = self.symbol_at(offset)
        return symbol if symbol and symbol.kind in CALLABLE_KINDS else None

    def variables(self, name: str) -> list[Local]:
        return self._variables.get(name, [])

    def fields(self, name: str) -> list[Local]:
        return self._fields.get(name, [])

    def members(self, owner: Symbol) -> list[Symbol]:
        return self._members.get(owner.qualified_name, [])

    def is_in_template_tag(self, offset: int) -> bool:
        return self.language.template_tags and bool(
            _OPEN_TAG.search(self.source, max(0, offset - MAX_BRACKET_BYTES), offset)
        )

    def inert_start(self, offset: int) -> int:
        """Where the comment, string or label starts that holds an offset."""
        return self.names.inert[bisect_right(self.names.inert, offset) - 1]

    def previous_code(self, offset: int) -> int:
        """The end of what comes before an offset, without white space and comments."""
        end = self._skip_line_break(offset)
        while end > 1 and self.source[end - 1] in _SPACE:
            end -= 1
        return end

    def is_type_named_as_its_variable(self, offset: int, name: str) -> bool:
        """Whether a word is the stated type of a variable with the same name, as in `Store Store` or `store *store`."""
        word = name.encode()
        reach = len(word) + _MAX_BYTES_BETWEEN_NAME_AND_TYPE
        near = self.source[max(0, offset - reach) : offset + len(word) + reach]
        if near.count(word) < 2:
            return False
        declared_at = (each.offset for each in (*self.variables(name), *self.fields(name)) if name in each.type)
        return any(
            _BETWEEN_NAME_AND_TYPE.fullmatch(self.source, min(offset, other) + len(word), max(offset, other))
            for other in declared_at
        )

    def import_around(self, offset: int, name: str) -> Import | None:
        """The import that a word is part of: its name, its alias or a step of its module's path."""
        imports = self.names.imports
        if not imports or offset > imports[-1].offset + MAX_WORD_BYTES:
            return None
        if entry := self.imports_by_offset.get(offset):
            return entry
        start, end = line_span(self.source, offset)
        if self.source[end - 1] in b"({":  # the names follow on the next line
            end = self.source.find(b"\n", end + 1)
        for entry in imports[bisect_left(imports, (start,)) : bisect_left(imports, (end,))]:
            is_named = name in (entry.alias, last_name(entry.name)) or name in re.split(r"\W+", entry.module)
            if is_named and entry.module and not self.is_call(offset, name):
                return entry
        return None

    def import_at_argument(self, opening: int) -> Import | None:
        """The module that a call such as `require("x")` loads."""
        argument, inside_quotes = opening + 1, opening + 2
        entry = self.imports_by_offset.get(argument) or self.imports_by_offset.get(inside_quotes)
        return entry if entry and not entry.name else None

    def word_before(self, end: int) -> tuple[int, str]:
        before = self.source[max(0, end - MAX_WORD_BYTES) : end]
        word = before[len(before.rstrip(self._word_bytes)) :]
        word = word if "-" in self.language.word_characters else word.lstrip(b"!?")
        return end - len(word), word.decode(errors="replace")

    def receiver_end(self, offset: int) -> int | None:
        """Where the expression ends whose member the word at `offset` is. None for a bare name."""
        if not offset or self.source[offset - 1] not in self._before_a_member:
            return None
        end = self._skip_line_break(offset)
        if not self.source.endswith(self._operators, 0, end) or self.is_inert(end - 1):
            return None
        operator = next(each for each in self._operators if self.source.endswith(each, 0, end))
        end -= len(operator)
        if self.source.endswith(operator[:1], 0, end):  # a range, a spread or a concatenation
            return None
        end = self._skip_line_break(end)
        is_global = operator == b"::" and self.source[end - 1 : end] in b" \t\n(,;{=&<"
        return None if is_global else end

    def opening_parenthesis(self, end: int) -> int | None:
        """The parenthesis that the one just before `end` closes."""
        depth, floor, closing = 0, max(0, end - MAX_BRACKET_BYTES), end - 1
        opening = self.source.rfind(b"(", floor, end)
        while opening >= 0:
            position = max(opening, closing)
            if not self.is_inert(position):
                depth += 1 if position == closing else -1
                if not depth:
                    return position
            if position == closing:
                closing = self.source.rfind(b")", floor, position)
            else:
                opening = self.source.rfind(b"(", floor, position)
        return None

    def closing_parenthesis(self, start: int) -> int | None:
        """The end of the parenthesis that closes the one at `start`."""
        depth = 0
        for found in _PARENTHESIS.finditer(self.source, start, start + MAX_BRACKET_BYTES):
            if not self.is_inert(found.start()):
                depth += 1 if found[0] == b"(" else -1
                if not depth:
                    return found.end()
        return None

    def before_type_arguments(self, end: int) -> int:
        if self.source[end - 1 : end] != b">":
            return end
        found = _TYPE_ARGUMENTS.search(self.source, max(0, end - MAX_WORD_BYTES), end)
        return found.start() if found else end

    @cached_property
    def names(self) -> Names:
        return self._snapshot.names(self.file)

    @cached_property
    def symbols(self) -> list[Symbol]:
        """Those that can hold code, so no fields."""
        symbols = (each for each in self._snapshot.outline(self.file).symbols if each.kind != "field")
        return sorted(symbols, key=lambda symbol: symbol.start)

    @cached_property
    def brackets(self) -> Brackets:
        return Brackets(self.source, self.is_inert)

    @cached_property
    def imports_by_offset(self) -> dict[int, Import]:
        return {each.offset: each for each in self.names.imports if each.name != "*"}

    @cached_property
    def lines(self) -> list[bytes]:
        return self.source.split(b"\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    @cached_property
    def _symbol_starts(self) -> list[int]:
        return [symbol.start for symbol in self.symbols]

    @cached_property
    def _outer_symbols(self) -> list[int]:
        """For each symbol, the nearest earlier one that ends later, or -1."""
        outer: list[int] = []
        for index, symbol in enumerate(self.symbols):
            earlier = index - 1
            while earlier >= 0 and self.symbols[earlier].end <= symbol.end:
                earlier = outer[earlier]
            outer.append(earlier)
        return outer

    @cached_property
    def _variables(self) -> dict[str, list[Local]]:
        return grouped(self.names.locals, attrgetter("name"))

    @cached_property
    def _fields(self) -> dict[str, list[Local]]:
        return grouped(self.names.fields, attrgetter("name"))

    @cached_property
    def _members(self) -> dict[str, list[Symbol]]:
        return grouped(self._snapshot.outline(self.file).symbols, attrgetter("owner"))

    @cached_property
    def _words(self) -> dict[bytes, list[int]]:
        offsets = defaultdict(list)
        for found in _WORD.finditer(self.source):
            offsets[found[0]].append(found.start())
        return offsets

    def occurrences(self, word: bytes) -> Iterable[int]:
        """At least those where it is a whole word, in any kind of text."""
        self._searches += 1
        if self._searches > MAX_SEARCHES and _WORD.fullmatch(word) and not self.language.ignore_case:
            return self._words.get(word, ())
        return (found.start() for found in _pattern(word, self.language.ignore_case).finditer(self.source))

    def _continues_word(self, offset: int) -> bool:
        pair = self.source[offset : offset + 2]
        if not pair or pair[0] not in self._word_bytes or pair == b"!=":
            return False
        if pair[0] < 0x80:  # ASCII
            return True
        while offset and self.source[offset] & 0xC0 == 0x80:  # back to the first byte of a UTF-8 character
            offset -= 1
        character = self.source[offset : offset + MAX_CHARACTER_BYTES].decode(errors="ignore")[:1]
        return f"a{character}".isidentifier()

    def _ends_expansion(self, start: int, end: int) -> bool:
        """A shell's commands may hold a hyphen, and its variables may not: `$NAME-1.0`."""
        is_expanded = self.language.family == "shell" and self.source.endswith((b"$", b"${", b"$(("), 0, start)
        return is_expanded and self.source.startswith(b"-", end)

    def _ends_operator(self, offset: int) -> bool:
        """A sign that may end a name, as in `valid?`, is an operator or a quote where it comes before one."""
        is_after_escape = self.language.notebook and self.is_inert(offset - 1)  # the `n` of a line break
        if is_after_escape or self.source.endswith(self._operators, 0, offset):
            return True
        return "-" not in self.language.word_characters and self.source[offset - 1] in b"!?'"

    def _skip_line_break(self, offset: int) -> int:
        """Back over white space and comments that hold a line break, as in a chain of calls."""
        end = offset
        while end and self.source[end - 1] in _SPACE:
            end -= 1
            span = bisect_right(self.names.inert, end - 1) if self.source[end] == ord("\n") else 0
            if span % 2 and self.source.startswith(COMMENT_OPENERS, self.names.inert[span - 1]):
                end = self.names.inert[span - 1]
        return end if self.source.find(b"\n", end, offset) >= 0 else offset


@cache
def _word_bytes(extra: str) -> bytes:
    return bytes(byte for byte in range(256) if byte > 127 or chr(byte).isalnum() or chr(byte) in f"_{extra}")


@lru_cache(256)
def _pattern(word: bytes, ignore_case: bool) -> re.Pattern[bytes]:
    return re.compile(re.escape(word), re.IGNORECASE if ignore_case else 0)
