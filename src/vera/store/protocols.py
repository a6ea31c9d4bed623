"""What a store offers. Scores, counts and orders depend only on the files it holds, never on how it came by them."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar, TypeVarTuple

from vera.records import FileEntry, Names, Outline, Site
from vera.store.parsed_file import ParsedFile

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")
Keys = TypeVarTuple("Keys")


class FileFilter(NamedTuple):
    include_generated: bool = True
    paths: frozenset[str] | None = None  # None admits any path

    def admits(self, file: FileEntry) -> bool:
        return (self.include_generated or not file.generated) and (self.paths is None or file.path in self.paths)


class Scored(NamedTuple):
    file: FileEntry
    chunk: int  # an index into the outline's chunks; 0 where whole files were scored
    score: float


class Scores(Protocol):
    """One query's scores, of whole files or of chunks. Keep it to ask again: the scoring is done once."""

    def best(self, limit: int, among: FileFilter, kinds: Collection[str] = ()) -> list[Scored]:
        """Those above zero, best first, then by path and line. With `kinds`, only chunks that have one of them."""

    def of(self, files: Sequence[FileEntry]) -> list[list[float]]:
        """For each file, its one score or its chunks' scores."""

    def at(self, places: Sequence[tuple[FileEntry, int]]) -> list[float]:
        """The scores of these chunks. Where whole files were scored, each chunk has its file's."""


class TextIndex(Protocol):
    """The terms of all files, or of all chunks. The fields are those of `indexing/documents.py`."""

    @property
    def count(self) -> int: ...

    def frequency(self, field: str, term: str) -> int:
        """How many documents hold the term."""

    def search(self, field: str, weights: Mapping[str, float], k1: float = 1.2, b: float = 0.75) -> Scores:
        """BM25, with each term's part multiplied by its weight."""


def idf(frequency: int, count: int) -> float:
    """BM25's weight for a term that `frequency` of `count` documents hold."""
    return math.log(1 + (max(count - frequency, 0) + 0.5) / (frequency + 0.5))


class Cosines(NamedTuple):
    """Of one query vector. A file that still lacks vectors scores NaN."""

    files: Scores
    chunks: Scores
    sample: "NDArray[np.float32]"  # of files and chunks alike, sorted, for the mean and the spread


class Snapshot(Protocol):
    """One repository's index at one revision. Lists of files are sorted by path."""

    root: Path
    file_count: int

    @property
    def file_text(self) -> TextIndex: ...

    @property
    def chunk_text(self) -> TextIndex: ...

    def files(self) -> Sequence[FileEntry]: ...

    def generated_files(self) -> Sequence[FileEntry]: ...

    def fallback_files(self) -> Sequence[FileEntry]:
        """Those that their grammar could not parse, so that only their words are known."""

    def skipped(self) -> Mapping[str, str]:
        """The paths that the writer was given without contents, each with its reason."""

    def file_at(self, path: str) -> FileEntry | None: ...

    def exists(self, path: str) -> bool:
        """Whether the repository has such a file, be it indexed or not."""

    def files_with(self, field: str, terms: Collection[str]) -> list[FileEntry]:
        """Those that hold every term."""

    def files_that_may_hold(self, clauses: Sequence[Collection[bytes]]) -> Sequence[FileEntry]:
        """At least those whose text holds a literal of every clause, in any ASCII letter case."""

    def files_that_may_define(self, fragment: bytes) -> list[FileEntry]:
        """At least those that define a name with the fragment in it, in any ASCII letter case."""

    def text(self, file: FileEntry) -> bytes:
        """The text that was indexed. Raises `FileChanged` if that is no longer to be had."""

    def outline(self, file: FileEntry) -> Outline: ...

    def names(self, file: FileEntry) -> Names: ...

    def imported_words(self, file: FileEntry) -> set[str]:
        """The words of its imports, in lower case."""

    def sites(self, kind: str) -> list[tuple[FileEntry, Site]]: ...

    def cosines(self, model_key: str, vector: "NDArray[np.float32]", *, exhaustive: bool = False) -> Cosines:
        """Unless `exhaustive`, a large index may look for the nearest chunks only in the nearest files."""

    def cached(self, compute: "Callable[[Snapshot, *Keys], T]", *keys: *Keys) -> T:
        """`compute(self, *keys)`, computed once for a revision. The value must not keep the snapshot."""


class Writer(Protocol):
    """Readers see all the changes of a commit, or none."""

    def put(self, file: ParsedFile) -> None:
        """Add a file, or replace the one at its path."""

    def remove(self, path: str) -> None: ...

    def restamp(self, path: str, stamp: int) -> None:
        """Note that a file was touched without changing."""

    def commit(self, *, is_last: bool) -> None:
        """Work that only makes searches faster can wait for the last commit of an update."""

    def close(self) -> None:
        """Drop what was not committed."""
