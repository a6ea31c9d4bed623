"""The texts to embed of the files that were just indexed, kept so that they need not be read again on one core."""

from vera.records import FileEntry
from vera.store.database import Reading

MAX_TEXTS = 300_000


class RecentTexts:
    """One thread may keep texts while another takes them."""

    def __init__(self) -> None:
        self._by_file: dict[tuple[str, int, int], list[str]] = {}
        self._kept = self._taken = 0

    def keep(self, reading: Reading) -> None:
        if (contents := reading.contents) and self._kept - self._taken < MAX_TEXTS:
            self._by_file[reading.path, reading.digest, contents.entry.chunk_count] = contents.embedding_texts
            self._kept += len(contents.embedding_texts)

    def take(self, file: FileEntry, digest: int) -> list[str]:
        texts = self._by_file.pop((file.path, digest, file.chunk_count), [])
        self._taken += len(texts)
        return texts

    def clear(self) -> None:
        self._by_file.clear()
