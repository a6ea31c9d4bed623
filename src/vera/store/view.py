"""One repository as one query sees it: a snapshot, and the files that pass the query's filters."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from typing import Any

from vera.files.source import split_lines
from vera.records import FileEntry
from vera.store.snapshot import Snapshot


@dataclass(frozen=True)
class View:
    name: str | None  # the repository's, when several are searched
    snapshot: Snapshot
    ids: Set[int]  # of the files that pass the filters
    hidden: Collection[int] = ()  # the ids of the others
    generated: Collection[int] = ()  # those of them that only their being generated keeps out
    unindexed: Sequence[FileEntry] = ()  # files that pass the filters and still wait for the index; id 0, no encoding

    def files(self) -> list[FileEntry]:
        return [file for file in self.snapshot.files.values() if file.id in self.ids]

    def text_filter(self) -> dict[str, Any]:
        """The filters as arguments for `TextReader.search`, by the shorter list."""
        return {"only_files": self.ids} if len(self.ids) < len(self.hidden) else {"except_files": self.hidden}

    def shown_path(self, file: FileEntry) -> str:
        return f"{self.name}/{file.path}" if self.name else file.path

    def lines(self, file: FileEntry) -> list[bytes]:
        return split_lines(self.snapshot.source(file))
