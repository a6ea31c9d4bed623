"""What a store offers: an `Engine` that scores, a `Snapshot` to read one repository, and a `Writer`."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar, TypeVarTuple

from vera.records import FileEntry, Names, Outline, Site
from vera.store.fact_cache import FactCache
from vera.store.filters import FileFilter
from vera.store.parsed_file import ParsedFile

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")
Keys = TypeVarTuple("Keys")


class Terms(NamedTuple):
    """Scores the files or the chunks, whichever have the field, by BM25 with each term's part times its weight."""

    field: str
    weights: Mapping[str, float]
    is_flat: bool = False  # a term earns just its weight, however rare it is and however often it stands
    stand_ins: Mapping[str, Mapping[str, float]] = {}  # if flat: the terms that earn a part of a missing one's weight

    def flat_groups(self) -> list[dict[str, float]]:
        """Of each group, a document earns the weight of the best term that it holds."""
        return [
            {other: weight * part for other, part in self.stand_ins.get(term, {}).items()} | {term: weight}
            for term, weight in self.weights.items()
        ]


class Near(NamedTuple):
    """Scores chunks by cosine, and those that lack this model's vector as NaN."""

    model_key: str
    vector: "NDArray[np.float32]"
    is_exhaustive: bool = False  # else a large index may miss some of the nearest


class Scored(NamedTuple):
    root: Path
    file: FileEntry
    chunk: int = 0  # an index into the outline's chunks; 0 where whole files were scored
    score: float = 0.0


class Engine(Protocol):
    """Searches the snapshots that have it as their `engine`, all at once. What they lack never matches or counts."""

    def count(self, field: str) -> int:
        """Of the files, or of the chunks."""

    def frequencies(self, field: str, terms: Sequence[str]) -> list[int]:
        """About how many documents hold each term; 0 only if none does."""

    def best(self, query: Terms | Near, limit: int, among: Mapping[Path, FileFilter]) -> list[Scored]:
        """Those above zero, in no order. `among` is by root, and a repository that it lacks is left out."""

    def scores(self, query: Terms | Near, places: Sequence[tuple[FileEntry, int]]) -> list[float]:
        """Of these chunks. Where whole files are scored, each chunk has its file's."""

    def files_with(self, field: str, terms: Collection[str]) -> list[Scored]:
        """Those that hold every term, by path."""

    def expect(self, files: Sequence[FileEntry], *, texts: bool) -> None:
        """Their outlines, or their texts and names, will be asked for. One request then serves for all."""


def idf(frequency: int, count: int) -> float:
    """BM25's weight for a term that `frequency` of `count` documents hold."""
    return math.log(1 + (max(count - frequency, 0) + 0.5) / (frequency + 0.5))


class Snapshot(Protocol):
    """One repository's index at one revision. Lists of files are sorted by path."""

    root: Path
    file_count: int

    @property
    def facts(self) -> FactCache: ...

    @property
    def engine(self) -> Engine: ...

    @property
    def generated_count(self) -> int: ...

    def files(self) -> Sequence[FileEntry]: ...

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

    def project_names(self) -> Collection[str]:
        """See `manifests/project.py`."""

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
