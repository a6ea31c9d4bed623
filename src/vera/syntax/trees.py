"""A file's syntax tree, for an answer that needs more of it than the index keeps.

Grammars can crash on odd text. So this parses only files that a worker has parsed before, when it indexed them.
"""

import time
from collections.abc import Sequence
from functools import cached_property, lru_cache

from tree_sitter import Node, Parser, Range
from tree_sitter_language_pack import get_language

from vera.records import FileEntry
from vera.syntax.embedded import parsed_text
from vera.syntax.languages import languages

MAX_EXCERPT_SECONDS = 1.0
MAX_FACT_SECONDS = 15.0
MAX_KEPT_TREES = 6
_READ_BYTES = 1 << 16


@lru_cache(MAX_KEPT_TREES)
def root_of(text: bytes, grammar: str, start: int, end: int, seconds: float = MAX_FACT_SECONDS) -> Node | None:
    """Of the code between two offsets. None if that takes too long."""
    first, last = [(text.count(b"\n", 0, each), each - text.rfind(b"\n", 0, each) - 1) for each in (start, end)]
    parser = Parser(get_language(grammar), included_ranges=[Range(first, last, start, end)])  # type: ignore[arg-type]
    until = time.thread_time() + seconds
    try:
        return parser.parse(
            lambda offset, _: text[offset : offset + _READ_BYTES],
            progress_callback=lambda *_: time.thread_time() > until,
        ).root_node
    except ValueError:  # out of time
        return None


class FileTree:
    def __init__(self, file: FileEntry, lines: Sequence[bytes]) -> None:
        self._file, self.language = file, languages()[file.language]
        self.lines = lines

    @cached_property
    def source(self) -> bytes:
        return b"\n".join(self.lines) + b"\n"

    def around(self, start: int, end: int) -> Node | None:
        """The root of the code that holds some lines, which may be a component's script. None if it has no tree."""
        if self._root is None:
            return None
        first, last = (start - 1, max(0, len(self.lines[start - 1]) - 1)), (end - 1, 0)
        holder = self._root.descendant_for_point_range(first, max(first, last))
        if self.language.component and holder and not holder.child_count:
            scripts = (root for root in self._injected if root.start_point.row < start <= root.end_point.row + 1)
            return next(scripts, self._root)
        return self._root

    @cached_property
    def _root(self) -> Node | None:
        language = self.language
        if self._file.problem == "fallback" or not language.grammar or language.category != "code":
            return None
        return root_of(
            parsed_text(self.source, language)[0], language.grammar, 0, len(self.source), MAX_EXCERPT_SECONDS
        )

    @cached_property
    def _injected(self) -> list[Node]:
        from vera.syntax.captures import Captures  # it compiles queries, which only a component needs

        return Captures(self.source, self.language).roots[1:]
