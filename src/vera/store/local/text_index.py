"""The terms of one epoch, in tantivy: an index of files and one of chunks, since BM25 needs each one's mean length.

SQLite is the truth. tantivy commits before it, and drops a file only in a later commit, so it always holds all that
SQLite's revision has. A reader hides the rest: ids that SQLite has not given out yet, and files that it has deleted.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import tantivy
from tantivy import FieldType, IndexWriter, Occur, Query, Schema

from vera.store.errors import CannotWrite, IndexDamaged
from vera.store.filters import GENERATED, FileFilter
from vera.store.local.database import storage_errors
from vera.store.parsed_file import CHUNK_FIELDS, FILE_FIELDS, Document
from vera.store.protocols import Terms, idf

FIELDS_BY_FOLDER = {"files": FILE_FIELDS, "chunks": CHUNK_FIELDS}
WRITER_BYTES = 30_000_000
MAX_UNION = 300  # of term queries; past it, a term set is quicker
MAX_REMEMBERED_TERMS = 10_000
MAX_DEAD_SHARE = 0.05  # of a term's frequency, which is then not worth a count of the live documents
_ANY = "any"  # a tag of every document


def create_text_index(epoch: Path) -> None:
    for name, fields in FIELDS_BY_FOLDER.items():
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("id", indexed=True, fast=True)
        builder.add_integer_field("file", indexed=True, fast=True)
        builder.add_text_field("tags", tokenizer_name="raw", index_option="basic")
        for field in fields:
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        (epoch / name).mkdir()
        with _tantivy_errors():
            tantivy.Index(builder.build(), str(epoch / name))


class TextWriter:
    def __init__(self, epoch: Path) -> None:
        with _tantivy_errors():
            indexes = [tantivy.Index.open(str(epoch / name)) for name in FIELDS_BY_FOLDER]
            self._writers = [(index.schema, index.writer(WRITER_BYTES, 1)) for index in indexes]
            for _, writer in self._writers:
                writer.garbage_collect_files()  # a killed writer's files have names that this one will want

    def drop(self, files: Collection[int], next_id: int) -> None:
        """These files, and what a killed writer added."""
        with _tantivy_errors():
            for schema, writer in self._writers:
                writer.delete_documents_by_query(_unwanted(schema, files, next_id))

    def add(self, file: int, documents: Sequence[Document]) -> None:
        with _tantivy_errors():
            for number, (fields, tags) in enumerate(documents):
                schema, writer = self._writers[number > 0]
                values = {"id": file + number, "file": file, "tags": [_ANY, *tags], **fields}
                writer.add_document(tantivy.Document.from_dict(values, schema))

    def commit(self) -> None:
        with _tantivy_errors(), ThreadPoolExecutor() as both:  # each mostly waits for the disk
            list(both.map(IndexWriter.commit, [writer for _, writer in self._writers]))

    def close(self) -> None:
        with _tantivy_errors():
            writers, self._writers = self._writers, []
            for _, writer in writers:
                writer.wait_merging_threads()


class Commit:
    """One of the two indexes, as it was last committed."""

    def __init__(self, folder: Path) -> None:
        with _tantivy_errors():
            index = tantivy.Index.open(str(folder))
            self.schema, self.searcher = index.schema, index.searcher()


class TextReader:
    """A commit's documents, less the `deleted` files and those from `next_id` on."""

    def __init__(self, commit: Commit, deleted: Collection[int], next_id: int) -> None:
        self._schema, self._searcher = commit.schema, commit.searcher
        hidden = _unwanted(self._schema, deleted, next_id)
        with _tantivy_errors():
            self.count = self._searcher.num_docs - (hidden_count := self._count(hidden))
            self._stored = self._searcher.doc_freq("tags", _ANY)  # tantivy's statistics count deleted documents too
            self._has_generated = self._searcher.doc_freq("tags", GENERATED) > 0
        self._hiding = [(Occur.MustNot, hidden)] if hidden_count else []
        self._frequencies: dict[tuple[str, str], tuple[int, int]] = {}
        self._latest_ids: tuple[Sequence[int], Query] = (), Query.empty_query()

    def frequency(self, field: str, term: str) -> tuple[int, int]:
        """Among the live documents, and among those that tantivy stores."""
        if (known := self._frequencies.get((field, term))) is None:
            if len(self._frequencies) > MAX_REMEMBERED_TERMS:
                self._frequencies = {}
            with _tantivy_errors():
                live = stored = self._searcher.doc_freq(field, term)
                if stored and self._stored - self.count > MAX_DEAD_SHARE * stored:
                    live = self._count(self._visible([self._term(field, term)]))
            known = self._frequencies[field, term] = live, stored
        return known

    def best(self, query: Terms, limit: int, among: FileFilter) -> list[tuple[int, int, float]]:
        """Each is a file's id, a document's id and its score."""
        required = among.required_tags(of_chunks=query.field in CHUNK_FIELDS)
        filters = [Query.const_score_query(_any_of(self._schema, "tags", tags), 0) for tags in required]
        excluded = [self._term("tags", GENERATED)] if self._has_generated and not among.include_generated else []
        return self._search(self._visible([self._scoring(query), *filters], excluded), limit)

    def scores(self, query: Terms, ids: Sequence[int]) -> list[float]:
        known, chosen = self._latest_ids  # a ranking asks about the same documents many times
        if ids != known:
            self._latest_ids = ids, (chosen := Query.const_score_query(_any_of(self._schema, "id", set(ids)), 0))
        both = Query.boolean_query([(Occur.Must, chosen), (Occur.Must, self._scoring(query))])
        found = {id: score for _, id, score in self._search(both, len(ids))}
        return [found.get(id, 0.0) for id in ids]

    def ids_with(self, field: str, terms: Collection[str]) -> list[int]:
        most = min((self.frequency(field, term)[0] for term in terms), default=0)
        return [id for _, id, _ in self._search(self._visible([self._term(field, term) for term in terms]), most)]

    def _scoring(self, query: Terms) -> Query:
        if query.is_flat:
            parts = [self._best_of(query.field, group) for group in query.flat_groups()]
        else:
            parts = [self._bm25(query.field, term, weight) for term, weight in query.weights.items()]
        return Query.boolean_query([(Occur.Should, part) for part in parts if part])

    def _best_of(self, field: str, weights: Mapping[str, float]) -> Query | None:
        parts = [Query.const_score_query(self._term(field, term), weight) for term, weight in weights.items()]
        return Query.disjunction_max_query(parts)

    def _bm25(self, field: str, term: str, weight: float) -> Query | None:
        """With the IDF of the live documents in place of tantivy's."""
        live, stored = self.frequency(field, term)
        boost = weight * idf(live, self.count) / idf(stored, self._stored)
        return Query.boost_query(self._term(field, term), boost) if live else None

    def _visible(self, required: Sequence[Query], excluded: Sequence[Query] = ()) -> Query:
        clauses = [*((Occur.Must, each) for each in required), *((Occur.MustNot, each) for each in excluded)]
        return Query.boolean_query(clauses + self._hiding)

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, "freq")

    def _search(self, query: Query, limit: int) -> list[tuple[int, int, float]]:
        if not (limit := min(limit, self.count)):
            return []
        with _tantivy_errors():
            hits = self._searcher.search(query, limit, count=False).hits
            addresses = [address for _, address in hits]
            files, ids = (self._searcher.fast_field_values(field, addresses) for field in ("file", "id"))
        return [(int(file or 0), int(id or 0), score) for file, id, (score, _) in zip(files, ids, hits, strict=True)]

    def _count(self, query: Query) -> int:
        return int(self._searcher.search(query, 1).count)  # type: ignore[attr-defined]  # its stubs lack this


def _unwanted(schema: Schema, files: Collection[int], next_id: int) -> Query:
    later = Query.range_query(schema, "file", FieldType.Integer, next_id, 1 << 62, use_inverted_index=True)
    return later.or_should_match(_any_of(schema, "file", files))


def _any_of(schema: Schema, field: str, values: Collection[int | str]) -> Query:
    if len(values) > MAX_UNION:
        return Query.term_set_query(schema, field, list(values))
    return Query.boolean_query([(Occur.Should, Query.term_query(schema, field, each, "basic")) for each in values])


@contextmanager
def _tantivy_errors() -> Iterator[None]:
    """It tells the cause only in a ValueError's text, and panics on some damage, which is no `Exception`."""
    try:
        yield
    except BaseException as error:
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        if code := re.search(r"(?:os error|code:) (\d+)", str(error)):
            with storage_errors():
                raise OSError(int(code[1]), str(error)) from error
        raise (CannotWrite if re.search("writer was killed|Lockfile", str(error)) else IndexDamaged)(
            str(error)
        ) from error
