"""One repository as one query sees it: a snapshot, and the files that pass the query's filters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from vera.files.source import split_lines
from vera.records import FileEntry
from vera.store.filters import FileFilter
from vera.store.protocols import Snapshot


class Skipped(NamedTuple):
    """A file that nobody chose to leave out, and that the index lacks or has only the words of."""

    file: FileEntry
    reason: str
    is_admitted: bool  # by the query's filters


@dataclass(frozen=True)
class View:
    name: str | None  # the repository's, when several are searched
    snapshot: Snapshot
    filter: FileFilter
    unindexed: Sequence[FileEntry] = ()  # files that pass the filters and still wait for the index; no encoding yet
    skipped: Sequence[Skipped] = ()  # only for an answer that presents itself as whole

    def admits(self, file: FileEntry) -> bool:
        return self.filter.admits(file)

    def hides_as_generated(self, file: FileEntry) -> bool:
        """Whether only its being generated keeps it out."""
        return bool(file.generated) and not self.admits(file) and self.with_generated.admits(file)

    @cached_property
    def with_generated(self) -> FileFilter:
        return self.filter._replace(include_generated=True)

    def files(self) -> list[FileEntry]:
        return list(filter(self.filter.admits, self.snapshot.files()))

    def file_count(self) -> int:
        if self.filter.is_narrowed:
            return len(self.files())
        return self.snapshot.file_count - (0 if self.filter.include_generated else self.snapshot.generated_count)

    def shown_path(self, file: FileEntry) -> str:
        return f"{self.name}/{file.path}" if self.name else file.path

    def lines(self, file: FileEntry) -> list[bytes]:
        return split_lines(self.snapshot.text(file))
