"""The local `Engine`: tantivy scores terms, and a scan of the vector file finds the nearest chunks."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vera.records import FileEntry
from vera.store.filters import FileFilter
from vera.store.local.file_table import FileTable
from vera.store.local.revision import Revision
from vera.store.local.text_index import TextReader
from vera.store.parsed_file import CHUNK_FIELDS
from vera.store.protocols import Near, Scored, Terms

if TYPE_CHECKING:
    from vera.store.local.vectors import Vectors


class LocalEngine:
    def __init__(self, root: Path, revision: Revision, table: FileTable) -> None:
        self._root, self._revision, self._table = root, revision, table

    def count(self, field: str) -> int:
        return self._text(field).count

    def frequencies(self, field: str, terms: Sequence[str]) -> list[int]:
        frequency = self._text(field).frequency
        return [frequency(field, term)[0] for term in terms]

    def best(self, query: Terms | Near, limit: int, among: Mapping[Path, FileFilter]) -> list[Scored]:
        if (own := among.get(self._root)) is None:
            return []
        if isinstance(query, Terms):
            found = self._text(query.field).best(query, limit, own)
        else:
            found = self._vectors(query).nearest(query, limit, self._refused(own))
        files = self._table.entries({file for file, _, _ in found})
        return [Scored(self._root, files[file], max(0, id - file - 1), score) for file, id, score in found]

    def scores(self, query: Terms | Near, places: Sequence[tuple[FileEntry, int]]) -> list[float]:
        if isinstance(query, Near):
            return self._vectors(query).cosines(query, places)
        of_chunks = query.field in CHUNK_FIELDS
        return self._text(query.field).scores(query, [file.id + (1 + chunk) * of_chunks for file, chunk in places])

    def files_with(self, field: str, terms: Collection[str]) -> list[Scored]:
        return [Scored(self._root, file) for file in self._table.by_path(self._text(field).ids_with(field, terms))]

    def expect(self, files: Sequence[FileEntry], *, texts: bool) -> None:
        """SQLite reads them as quickly one by one."""

    def _text(self, field: str) -> TextReader:
        return self._revision.texts[field in CHUNK_FIELDS]

    def _vectors(self, query: Near) -> "Vectors":
        from vera.store.local.vectors import open_vectors  # numpy, which a look-up by name does without

        return open_vectors(self._revision, query.model_key)

    def _refused(self, among: FileFilter) -> list[int]:
        if among.is_narrowed:
            return [
                id for id, file in self._table.entries(self._revision.chunk_counts).items() if not among.admits(file)
            ]
        return [] if among.include_generated else [file.id for file in self._table.generated()]
