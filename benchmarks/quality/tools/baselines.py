"""Two baselines that share no code with Vera: plain BM25, and grep followed by reading files."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import tantivy

from benchmarks.quality.clones import git
from benchmarks.quality.metrics import Hit
from benchmarks.quality.tools.searcher import Searcher

WINDOW_LINES = 40
LARGEST_FILE_BYTES = 1 << 20

_WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_STOP_WORD = re.compile(
    "a|an|and|are|as|at|be|by|do|does|for|from|how|in|into|is|it|of|on|or|that|the|to|what|when|where|which|with",
    re.IGNORECASE,
)


class Bm25Searcher(Searcher):
    """BM25 over fixed windows of every tracked text file, with identifiers split and stemmed."""

    def __init__(self, folder: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("words", tokenizer_name="en_stem", index_option="freq")
        schema.add_unsigned_field("window", stored=True)
        self._index = tantivy.Index(schema.build())
        self._windows: list[Hit] = []
        writer = self._index.writer(num_threads=1)
        for window, text in _windows(folder):
            document = tantivy.Document(words=" ".join(_WORD_PART.findall(text)))
            document.add_unsigned("window", len(self._windows))
            writer.add_document(document)
            self._windows.append(window)
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def search(self, query: str, limit: int) -> list[Hit]:
        # Lower-case words only, so that nothing is read as query syntax.
        words = [word.lower() for word in _WORD_PART.findall(query) if _is_telling(word)]
        searcher = self._index.searcher()
        found = searcher.search(self._index.parse_query(" ".join(words), ["words"]), limit)
        return [self._windows[searcher.doc(address)["window"][0]] for _, address in found.hits]

    def default_answer(self, query: str) -> None:
        return None


class GrepSearcher(Searcher):
    """Grep for each word, then read whole files: most words matched first, then most lines.

    Only the files count as read. Grep's own output is free.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def search(self, query: str, limit: int) -> list[Hit]:
        words_matched: Counter[str] = Counter()
        lines_matched: Counter[str] = Counter()
        for word in sorted(set(filter(_is_telling, re.findall(r"\w+", query.lower())))):
            counts = git("-C", self._folder, "grep", "-IicFz", "-e", word, success=(0, 1))
            for path, count in re.findall(r"([^\0]+)\0(\d+)\n", counts):
                words_matched[path] += 1
                lines_matched[path] += int(count)
        ranked = sorted(
            filter(lambda path: _is_small_file(self._folder / path), words_matched),
            key=lambda path: (-words_matched[path], -lines_matched[path], path),
        )
        texts = {path: _read(self._folder / path) for path in ranked[:limit]}
        return [Hit(path, 1, text.count("\n") + 1, len(text)) for path, text in texts.items()]

    def default_answer(self, query: str) -> None:
        return None


def _windows(folder: Path) -> Iterator[tuple[Hit, str]]:
    for path in git("-C", folder, "ls-files", "-z").split("\0"):
        if not _is_small_file(folder / path) or "\0" in (content := _read(folder / path)):
            continue
        lines = content.split("\n")
        for first in range(0, len(lines), WINDOW_LINES):
            window = lines[first : first + WINDOW_LINES]
            text = "\n".join(window)
            yield Hit(path, first + 1, first + len(window), len(text)), text


def _is_telling(word: str) -> bool:
    return not _STOP_WORD.fullmatch(word)


def _is_small_file(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= LARGEST_FILE_BYTES


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")
