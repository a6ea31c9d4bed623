"""Find the lines that a regex matches.

RE2 runs in linear time, so it does all that it can. The `regex` engine, under a timeout, takes lookaround and
backreferences, and confirms a line where RE2 could only approximate the pattern.
"""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Any

import re2

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.source import line_span
from vera.grep.dialect import joined, read_pattern
from vera.grep.literals import required_literals

BACKTRACKING_SECONDS = 0.8  # on one line; a cancelled call must stop within a second
MAX_REPETITIONS = 100_000

Span = tuple[int, int]


class LineMatcher:
    def __init__(self, pattern: str, ignore_case: bool) -> None:
        may_ignore_case = ignore_case or bool(re.search(r"\(\?[a-zA-Z]*i", pattern))
        self._parts = read_pattern(pattern, may_ignore_case)
        self._length = len(pattern)
        self._spelling = spelling = joined(part for _, part in self._parts)
        self._flags = "(?i)" if ignore_case else ""
        self.literals = required_literals(spelling.skeleton, may_ignore_case)
        self._rarest = self.literals.rarest
        branches = set(pattern.encode(errors="surrogatepass").split(b"|"))
        self._is_plain_text = branches == self._rarest and not may_ignore_case and "\n" not in pattern
        self._on_ascii = self._compile_linear(spelling.ascii)
        # Taking the rest of the line along makes it one match a line.
        self._to_line_end = self._on_ascii and self._compile_linear(f"(?:{spelling.ascii}).*")
        if not (self._to_line_end and spelling.is_ascii_exact):
            self._backtracking  # noqa: B018 (a bad pattern is refused before any file is read)

    def matching_lines(self, source: bytes, deadline: Deadline) -> list[int]:
        """The offsets at which they start. Some may be missing once the deadline has passed."""
        if self._finders and not any(finder.search(source) for finder in self._finders):
            return []
        if self._is_plain_text:  # a call to RE2 for each line would take most of the time where many match
            return sorted({start for literal in self._rarest for start, _ in _lines_holding(source, literal)})
        if not self._to_line_end:
            return self._confirmed(source, self._lines_with_literal(source), deadline)
        starts = self._scan(source)
        if not self._spelling.is_ascii_exact:
            starts = self._confirmed(source, (line_span(source, start) for start in starts), deadline)
        if self._spelling.ascii == self._spelling.unicode or source.isascii():
            return starts
        others = [line_span(source, match.start()) for match in _NOT_ASCII.finditer(source)]
        on_ascii = set(starts).difference(start for start, _ in others)
        return sorted(on_ascii.union(self._confirmed(source, others, deadline)))

    def column(self, line: bytes) -> int | None:
        """How many characters precede the first match."""
        if self._rarest and not self.literals.ignore_case and not any(literal in line for literal in self._rarest):
            return None
        if line.isascii():
            linear, is_exact = self._on_ascii, self._spelling.is_ascii_exact
        else:
            linear, is_exact = self._on_unicode, self._spelling.is_unicode_exact
        if linear and not (match := linear.search(line)):
            return None
        if linear and is_exact:
            return len(line[: match.start()].decode(errors="replace"))
        try:
            match = self._backtracking.search(line.decode(), timeout=BACKTRACKING_SECONDS, concurrent=True)
        except (TimeoutError, MemoryError):
            problem = f"The pattern backtracked for {BACKTRACKING_SECONDS} s on one line."
            raise VeraError(problem, "Remove nested repetition such as (a+)+, or the lookaround.") from None
        return None if match is None else int(match.start())

    def _scan(self, source: bytes) -> list[int]:
        starts = (source.rfind(b"\n", 0, match.start()) + 1 for match in self._to_line_end.finditer(source))
        return [start for start in dict.fromkeys(starts) if start < len(source)]

    def _confirmed(self, source: bytes, lines: Iterable[Span], deadline: Deadline) -> list[int]:
        in_time = (line for line in lines if not deadline.has_passed())
        return [start for start, end in in_time if self.column(source[start:end]) is not None]

    def _lines_with_literal(self, source: bytes) -> list[Span]:
        if not self._rarest or (self.literals.ignore_case and not source.isascii()):
            return [line.span() for line in re.finditer(rb"(?m)^(?!\Z).*", source)]
        text = source.lower() if self.literals.ignore_case else source
        return sorted({line for literal in self._rarest for line in _lines_holding(text, literal)})

    def _compile_linear(self, pattern: str) -> Any:
        options = re2.Options()
        options.log_errors, options.never_nl, options.never_capture = False, True, True
        with suppress(re2.error):
            return re2.compile(f"(?m){self._flags}{pattern}".encode(errors="replace"), options)
        return None

    @cached_property
    def _on_unicode(self) -> Any:
        """Unicode's classes take milliseconds to compile, and most searches never need them."""
        return self._compile_linear(self._spelling.unicode)

    @cached_property
    def _finders(self) -> list[Any]:
        """RE2 finds a lone literal with vector instructions, which rules out a file that the index only suspected."""
        return [] if self.literals.ignore_case else [re2.compile(re2.escape(literal)) for literal in self._rarest]

    @cached_property
    def _backtracking(self) -> Any:
        import regex

        pattern = self._spelling.backtracking
        counts = re.findall(r"(?<!\\)\{(\d{1,9})", pattern)
        if math.prod(max(1, int(count)) for count in counts) > MAX_REPETITIONS:
            raise VeraError(f"The pattern repeats more than {MAX_REPETITIONS:,} times.", "Use smaller counts.")
        flags = f"(?V1-f){self._flags}"  # nested classes, and one character folds to one
        remedy = "To match a character such as ( [ * + ? itself, put a backslash before it."
        try:
            return regex.compile(flags + pattern, cache_pattern=False)
        except regex.error as error:
            problem, _, offset = str(error).partition(" at position ")
            place = f" at position {self._users_offset(int(offset.split()[0]) - len(flags))}" if offset else ""
            raise VeraError(f"Invalid regex: {problem}{place}.", remedy) from None
        except (RecursionError, ValueError, KeyError, OverflowError) as error:
            raise VeraError(f"Invalid regex: {error}.", remedy) from None

    def _users_offset(self, offset: int) -> int:
        """Where the part starts that holds this offset of the respelt pattern, or the pattern's end."""
        ends = accumulate(len(part.backtracking) for _, part in self._parts)
        return next((at for (at, _), end in zip(self._parts, ends, strict=True) if end > offset), self._length)


_NOT_ASCII = re2.compile(rb"[^\x00-\x7f].*")


def _lines_holding(text: bytes, literal: bytes) -> Iterator[Span]:
    end = -1
    while (found := text.find(literal, end + 1)) >= 0:
        start, end = line_span(text, found)
        yield start, end
