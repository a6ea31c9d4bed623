"""Several repositories as one collection, with one measure of how rare a term is.

A key is a file's or a chunk's id, plus a multiple of `_STRIDE` for its repository.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence

from vera.records import FileEntry, Outline
from vera.store.recent import idf
from vera.store.text import TextReader
from vera.store.view import View
from vera.terms import name_keys, terms

_STRIDE = 1 << 40
_CHUNK_FIELDS = ("body",)
MAX_TIED = 20_000
MAX_REMEMBERED_TERMS = 30_000


class Corpus:
    """Made for one call. With `kinds`, only chunks that hold a symbol of one of those kinds match."""

    def __init__(self, views: Sequence[View], kinds: Collection[str] = ()) -> None:
        self.views = views
        self.kinds = kinds
        self.bases = [number * _STRIDE for number in range(len(views))]
        self.file_count = sum(len(view.snapshot.file_ids) for view in views)
        self._frequencies: dict[tuple[str, str], int] = {}
        if len(views) == 1:
            self._frequencies = views[0].snapshot.derived("frequencies", dict)
            if len(self._frequencies) > MAX_REMEMBERED_TERMS:
                self._frequencies.clear()
        self._sources: dict[int, bytes] = {}

    def view(self, key: int) -> View:
        return self.views[key // _STRIDE]

    def file(self, key: int) -> FileEntry:
        return self.views[key // _STRIDE].snapshot.file(key % _STRIDE)

    def outline(self, key: int) -> Outline:
        return self.view(key).snapshot.outline(self.file(key))

    def source(self, key: int) -> bytes:
        if key not in self._sources:
            self._sources[key] = self.view(key).snapshot.source(self.file(key))
        return self._sources[key]

    def imported_words(self, key: int) -> set[str]:
        return self.view(key).snapshot.imported_words(self.file(key))

    def file_key(self, key: int) -> int:
        """Of the file that a chunk belongs to; 0 if it is gone or filtered out."""
        number, id = divmod(key, _STRIDE)
        view = self.views[number]
        file = view.snapshot.file_of(id)
        return key - id + file.id if file and file.id in view.ids else 0

    def place(self, key: int) -> tuple[str, int, int]:
        """What breaks a tie: the path, the repository and the place in the file."""
        owner = self.file_key(key)
        return self.file(owner).path, key // _STRIDE, key - owner

    def frequency(self, field: str, term: str) -> int:
        known = self._frequencies.get((field, term))
        if known is None:
            known = sum(_reader(view, field).document_frequency(field, term) for view in self.views)
            self._frequencies[field, term] = known
        return known

    def rarity(self, term: str, field: str = "text") -> float:
        return idf(self.frequency(field, term), self.file_count)

    def best(self, field: str, weights: Mapping[str, float], limit: int) -> dict[int, float]:
        """The best documents' BM25 scores, best first."""
        scores: dict[int, float] = {}
        for base, view in zip(self.bases, self.views, strict=True):
            scores |= {base + id: score for id, score in self._best_in(view, field, weights, limit).items()}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        if len(ranked) > limit:
            cut = scores[ranked[limit - 1]]
            above = [key for key in ranked[:limit] if scores[key] > cut]
            tied = sorted((key for key in ranked[len(above) :] if scores[key] == cut), key=self.place)
            ranked = [*above, *tied][:limit]
        return {key: scores[key] for key in ranked}

    def within(self, field: str, weights: Mapping[str, float], files: Collection[int]) -> dict[int, float]:
        """The BM25 scores of these files, or of their chunks."""
        scores: dict[int, float] = {}
        is_chunks = field in _CHUNK_FIELDS
        for base, view in zip(self.bases, self.views, strict=True):
            if ids := [key - base for key in files if base <= key < base + _STRIDE]:
                count = sum(view.snapshot.file(id).chunk_count for id in ids) if is_chunks else len(ids)
                found = _reader(view, field).search(
                    field,
                    self._shared(view, field, weights),
                    count,
                    only_files=ids,
                    kinds=self.kinds if is_chunks else (),
                )
                scores |= {base + id: score for id, score in found.items()} if base else found
        return scores

    def definers(self, name: str) -> list[int]:
        """The files that define a name, in any letter case."""
        keys = name_keys(name.encode(errors="replace"))
        return [
            base + id
            for base, view in zip(self.bases, self.views, strict=True)
            for id in view.snapshot.file_text.having("defines", keys)
            if id in view.ids
        ]

    def files_named(self, stem: str) -> Iterable[int]:
        """The files whose path holds every word of a name."""
        wanted = terms(stem)
        for base, view in zip(self.bases, self.views, strict=True):
            yield from (base + id for id in view.snapshot.file_text.having("path", wanted) if id in view.ids)

    def _best_in(self, view: View, field: str, weights: Mapping[str, float], limit: int) -> dict[int, float]:
        """At least `limit` documents, and all that tie with the last of those, so that no tie is broken by id."""
        reader, weights = _reader(view, field), self._shared(view, field, weights)
        kinds = self.kinds if field in _CHUNK_FIELDS else ()
        # tantivy skips most documents only when there is no filter, so a light filter is tried afterwards first.
        is_light = len(view.hidden) * 8 < len(view.ids)
        count = limit + limit // 4
        while True:
            found = reader.search(field, weights, count, kinds=kinds, **({} if is_light else view.text_filter()))
            kept = found
            if is_light and view.hidden:
                files = view.snapshot.file_ids
                kept = {id: score for id, score in found.items() if files[bisect_right(files, id) - 1] in view.ids}
            scores = list(kept.values())
            if len(found) < count or count > MAX_TIED or (len(kept) > limit and scores[-1] < scores[limit - 1]):
                return kept
            is_light, count = is_light and len(kept) > limit, count * 4

    def _shared(self, view: View, field: str, weights: Mapping[str, float]) -> Mapping[str, float]:
        """Weights that replace one repository's IDF with that of all."""
        if len(self.views) == 1:
            return weights
        reader = _reader(view, field)
        total = sum(_reader(each, field).document_count for each in self.views)
        return {
            term: weight
            * idf(self.frequency(field, term), total)
            / idf(reader.document_frequency(field, term), reader.document_count)
            for term, weight in weights.items()
        }


def _reader(view: View, field: str) -> TextReader:
    return view.snapshot.chunk_text if field in _CHUNK_FIELDS else view.snapshot.file_text
