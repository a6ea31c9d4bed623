"""Several repositories as one collection, with one measure of how rare a term is.

A file gets a key when the call first meets it, and its chunks have the keys that follow.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

from vera.records import FileEntry, Outline
from vera.store.protocols import Scores, TextIndex, idf
from vera.store.view import View
from vera.terms import name_keys, terms

_STRIDE = 1 << 21
_CHUNK_FIELDS = ("body",)


class Corpus:
    """Made for one call. With `kinds`, only chunks that hold a symbol of one of those kinds match."""

    def __init__(self, views: Sequence[View], kinds: Collection[str] = ()) -> None:
        self.views = views
        self.kinds = kinds
        self.file_count = sum(view.snapshot.file_count for view in views)
        self._texts = [(view.snapshot.file_text, view.snapshot.chunk_text) for view in views]
        self._keys: dict[tuple[int, str], int] = {}
        self._files: dict[int, tuple[int, FileEntry]] = {}
        self._sources: dict[int, bytes] = {}
        self._scores: dict[object, Scores] = {}

    def key(self, number: int, file: FileEntry) -> int:
        """Of a file in the view with that number."""
        key = self._keys.setdefault((number, file.path), (len(self._keys) + 1) * _STRIDE)
        self._files[key] = number, file
        return key

    def number(self, key: int) -> int:
        return self._files[key][0]

    def view(self, key: int) -> View:
        return self.views[self._files[key][0]]

    def file(self, key: int) -> FileEntry:
        return self._files[key][1]

    def outline(self, key: int) -> Outline:
        return self.view(key).snapshot.outline(self.file(key))

    def source(self, key: int) -> bytes:
        if key not in self._sources:
            self._sources[key] = self.view(key).snapshot.text(self.file(key))
        return self._sources[key]

    def imported_words(self, key: int) -> set[str]:
        return self.view(key).snapshot.imported_words(self.file(key))

    def file_key(self, key: int) -> int:
        """Of the file that a chunk belongs to."""
        return key - key % _STRIDE

    def place(self, key: int) -> tuple[str, int, int]:
        """What breaks a tie: the path, the repository and the place in the file."""
        number, file = self._files[self.file_key(key)]
        return file.path, number, key % _STRIDE

    def frequency(self, field: str, term: str) -> int:
        return sum(text.frequency(field, term) for text in self._text_indexes(field))

    def rarity(self, term: str, field: str = "text") -> float:
        return idf(self.frequency(field, term), self.file_count)

    def best(self, field: str, weights: Mapping[str, float], limit: int) -> dict[int, float]:
        """The best documents' BM25 scores, best first."""
        scores = {
            self.key(number, file) + chunk + (field in _CHUNK_FIELDS): score
            for number, view in enumerate(self.views)
            for file, chunk, score in self._search(number, field, weights).best(limit, view.filter, self.kinds)
        }
        return {key: scores[key] for key in sorted(scores, key=scores.__getitem__, reverse=True)[:limit]}

    def within(self, field: str, weights: Mapping[str, float], files: Collection[int]) -> dict[int, float]:
        """The BM25 scores of these files, or of their chunks."""
        scores: dict[int, float] = {}
        is_chunks = field in _CHUNK_FIELDS
        for number, view in enumerate(self.views):
            keys = [key for key in files if self.number(key) == number]
            entries, found = [self.file(key) for key in keys], self._search(number, field, weights)
            if is_chunks and self.kinds:
                among = view.filter._replace(paths=frozenset(file.path for file in entries))
                for file, chunk, score in found.best(_STRIDE, among, self.kinds):
                    scores[self.key(number, file) + 1 + chunk] = score
            else:
                for key, listed in zip(keys, found.of(entries), strict=True):
                    scores |= {each: score for each, score in enumerate(listed, key + is_chunks) if score}
        return scores

    def definers(self, name: str) -> list[int]:
        """The files that define a name, in any letter case."""
        return self._having("defines", name_keys(name.encode(errors="replace")))

    def files_named(self, stem: str) -> Iterable[int]:
        """The files whose path holds every word of a name."""
        return self._having("path", terms(stem))

    def _having(self, field: str, wanted: Collection[str]) -> list[int]:
        return [
            self.key(number, file)
            for number, view in enumerate(self.views)
            for file in view.snapshot.files_with(field, wanted)
            if view.admits(file)
        ]

    def _search(self, number: int, field: str, weights: Mapping[str, float]) -> Scores:
        """With the IDF of all repositories in place of its own."""
        if (key := (number, field, *weights.items())) not in self._scores:
            texts = self._text_indexes(field)
            text, total = texts[number], sum(each.count for each in texts)
            if len(texts) > 1:
                weights = {
                    term: weight
                    * idf(self.frequency(field, term), total)
                    / idf(text.frequency(field, term), text.count)
                    for term, weight in weights.items()
                }
            self._scores[key] = text.search(field, weights)
        return self._scores[key]

    def _text_indexes(self, field: str) -> list[TextIndex]:
        return [texts[field in _CHUNK_FIELDS] for texts in self._texts]
