"""The tantivy indexes. Documents arrive as terms joined by spaces, so tantivy only splits and scores them.

Files and chunks have an index each, because BM25 takes its average length over all documents of an index.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tantivy import DocAddress, Document, FieldType, Index, Occur, Query, Schema, SchemaBuilder

from vera.store.damage import engine_errors

SCORED_FIELDS = {"chunks": ("body",), "files": ("path", "text", "symbols", "types", "comments", "strings")}
LOOKUP_FIELDS = {"chunks": ("kinds",), "files": ("defines", "uses")}
# tantivy sizes its tables by the heap, so a small update takes the least that it allows.
SMALL_HEAP_BYTES, LARGE_HEAP_BYTES = 15_000_000, 96_000_000


def create_text_indexes(epoch: Path) -> None:
    for name in SCORED_FIELDS:
        (epoch / name).mkdir()
        Index(_schema(name), str(epoch / name))


class TextReader:
    """One index as it stood at one revision. Results hold only documents of that revision's files."""

    def __init__(self, folder: Path, next_id: int, dead_files: Sequence[int]) -> None:
        index = Index.open(str(folder))
        index.config_reader("manual")
        self._schema = index.schema
        self._searcher = index.searcher()
        self._next_id = next_id
        self._unwanted = [(Occur.MustNot, self._of_files(dead_files))] if dead_files else []
        self._dead: Collection[int] | None = None

    @property
    def document_count(self) -> int:
        return self._searcher.num_docs

    def document_frequency(self, field: str, term: str) -> int:
        """For weighting only: it may count documents of earlier revisions."""
        with engine_errors():
            return self._searcher.doc_freq(field, term)

    def search(
        self,
        field: str,
        weights: Mapping[str, float],
        limit: int,
        *,
        only_files: Collection[int] | None = None,
        except_files: Collection[int] = (),
        kinds: Collection[str] = (),
    ) -> dict[int, float]:
        """The BM25 scores of the best documents, by id and best first."""
        if not weights:
            return {}
        terms = [(Occur.Should, Query.boost_query(self._term(field, term), weights[term])) for term in weights]
        query = Query.boolean_query(terms)
        required = [] if only_files is None else [self._of_files(only_files)]
        if kinds:
            required.append(Query.term_set_query(self._schema, "kinds", list(kinds)))
        filters = [(Occur.Must, Query.const_score_query(each, 0.0)) for each in required]
        if except_files:
            filters.append((Occur.MustNot, self._of_files(except_files)))
        if filters:
            return self._run(Query.boolean_query([(Occur.Must, query), *filters, *self._unwanted]), limit)
        # Alone, a union of terms lets tantivy skip most documents, so the few dead ones are dropped afterwards.
        if not self._unwanted:
            return self._run(query, limit)
        dead = self._dead_ids()
        alive = [hit for hit in self._run(query, limit + len(dead)).items() if hit[0] not in dead]
        return dict(alive[:limit])

    def having(self, field: str, terms: Collection[str]) -> list[int]:
        """The ids of all documents that hold every term."""
        return self._all([self._term(field, term) for term in terms]) if terms else []

    def matching(self, field: str, pattern: str) -> list[int]:
        """The ids of all documents with a term that the regex matches whole."""
        return self._all([Query.regex_query(self._schema, field, pattern)])

    def _dead_ids(self) -> Collection[int]:
        if self._dead is None:
            self._dead = self._run(self._unwanted[0][1], self.document_count).keys()
        return self._dead

    def _all(self, queries: list[Query]) -> list[int]:
        query = Query.boolean_query([*((Occur.Must, each) for each in queries), *self._unwanted])
        return sorted(self._run(query, self.document_count))

    def _run(self, query: Query, limit: int) -> dict[int, float]:
        with engine_errors():
            hits: list[tuple[float, DocAddress]] = self._searcher.search(query, max(1, limit), count=False).hits
            ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        scored = zip(ids, hits, strict=True)
        return {int(id): score for id, (score, _) in scored if id is not None and id < self._next_id}

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, "freq")

    def _of_files(self, files: Collection[int]) -> Query:
        return Query.term_set_query(self._schema, "file", list(files))


class TextWriter:
    def __init__(self, folder: Path, next_id: int, is_large: bool) -> None:
        index = Index.open(str(folder))
        self._schema = index.schema
        self._writer = index.writer(LARGE_HEAP_BYTES if is_large else SMALL_HEAP_BYTES, 1)
        # What a killed writer added but never published.
        self._writer.delete_documents_by_query(Query.range_query(self._schema, "id", FieldType.Integer, next_id))

    def add(self, id: int, file: int, fields: Mapping[str, str]) -> None:
        self._writer.add_document(Document(id=id, file=file, **fields))

    def delete(self, files: Sequence[int]) -> None:
        if files:
            self._writer.delete_documents_by_query(Query.term_set_query(self._schema, "file", files))

    def commit(self) -> None:
        self._writer.commit()

    def close(self) -> None:
        self._writer.wait_merging_threads()


def _schema(name: str) -> Schema:
    builder = SchemaBuilder().add_integer_field("id", fast=True).add_integer_field("file", indexed=True)
    for field in SCORED_FIELDS[name]:
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    for field in LOOKUP_FIELDS[name]:
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
    return builder.build()
