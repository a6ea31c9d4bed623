"""Find the lines that a regex matches.

RE2 runs in linear time, so it does all that it can. The `regex` engine, under a timeout, takes what RE2 lacks:
lookaround, backreferences, and `\\w` or `\\b` in text that is not ASCII.
"""

import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import re2

from vera.errors import VeraError
from vera.files.source import line_span
from vera.grep.literals import required_literals

BACKTRACKING_SECONDS = 2.0
MAX_REPETITIONS = 100_000

_MEANS_UNICODE = re.compile(r"\\[wWbBdDsS]")


class LineMatcher:
    def __init__(self, pattern: str, ignore_case: bool) -> None:
        self.literals = required_literals(pattern, ignore_case)
        self._rarest = self.literals.rarest
        self._pattern = pattern
        self._flags = "(?i)" if ignore_case else ""
        self._has_text_anchors = bool(re.search(r"\\[Az]", pattern))  # which must hold at each line
        self._means_unicode = bool(_MEANS_UNICODE.search(pattern))
        self._linear = self._compile_linear(pattern)
        # Taking the rest of the line along makes it one match a line. An open `\Q` allows no such ending.
        self._to_line_end = self._compile_linear(f"(?:{pattern}).*") or self._linear
        if self._linear is None:
            self._backtracking  # noqa: B018 (a bad pattern is refused before any file is read)

    def matching_lines(self, source: bytes) -> list[int]:
        """The offsets at which they start."""
        if self._is_linear_on(source) and not self._has_text_anchors:
            return self._scan(source)
        if self._rarest and (not self.literals.ignore_case or source.isascii()):
            text = source.lower() if self.literals.ignore_case else source
            lines = sorted({line for literal in self._rarest for line in _lines_holding(text, literal)})
        else:
            lines = [line.span() for line in re.finditer(rb"(?m)^(?!\Z).*", source)]
        return [start for start, end in lines if self.column(source[start:end]) is not None]

    def column(self, line: bytes) -> int | None:
        """How many characters precede the first match."""
        if self._is_linear_on(line):
            match = self._linear.search(line)
            return None if match is None else len(line[: match.start()].decode(errors="replace"))
        started = time.monotonic()
        try:
            match = self._backtracking.search(line.decode(), timeout=BACKTRACKING_SECONDS, concurrent=True)
        except (TimeoutError, MemoryError):
            problem = f"The pattern backtracked for {time.monotonic() - started:.0f} s on one line."
            raise VeraError(problem, "Remove nested repetition such as (a+)+, or the lookaround.") from None
        return None if match is None else int(match.start())

    def _compile_linear(self, pattern: str) -> Any:
        options = re2.Options()
        options.log_errors, options.never_nl, options.never_capture = False, True, True
        with suppress(re2.error):
            return re2.compile(f"(?m){self._flags}{pattern}".encode(errors="replace"), options)
        return None

    def _is_linear_on(self, text: bytes) -> bool:
        return self._linear is not None and (not self._means_unicode or text.isascii())

    def _scan(self, source: bytes) -> list[int]:
        if self._finders and not any(finder.search(source) for finder in self._finders):
            return []
        starts = (source.rfind(b"\n", 0, match.start()) + 1 for match in self._to_line_end.finditer(source))
        return [start for start in dict.fromkeys(starts) if start < len(source)]

    @cached_property
    def _finders(self) -> list[Any]:
        """RE2 finds a lone literal with vector instructions, which rules out a file that the index only suspected."""
        return [] if self.literals.ignore_case else [re2.compile(re2.escape(literal)) for literal in self._rarest]

    @cached_property
    def _backtracking(self) -> Any:
        import regex

        counts = re.findall(r"(?<!\\)\{(\d+)", self._pattern)
        if math.prod(max(1, int(count)) for count in counts) > MAX_REPETITIONS:
            raise VeraError(f"The pattern repeats more than {MAX_REPETITIONS:,} times.", "Use smaller counts.")
        try:
            return regex.compile(self._pattern, regex.IGNORECASE if self._flags else 0)
        except (regex.error, RecursionError, ValueError, KeyError) as error:
            remedy = "To match a character such as ( [ * + ? itself, put a backslash before it."
            raise VeraError(f"Invalid regex: {error}.", remedy) from None


def _lines_holding(text: bytes, literal: bytes) -> Iterator[tuple[int, int]]:
    end = -1
    while (found := text.find(literal, end + 1)) >= 0:
        start, end = line_span(text, found)
        yield start, end
