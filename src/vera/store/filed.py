"""The tantivy indexes. Documents arrive as terms joined by spaces, so tantivy only splits and scores them.

Files and chunks have an index each, because BM25 takes its average length over all documents of an index.
"""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tantivy import DocAddress, Document, FieldType, Index, Occur, Query, Schema, SchemaBuilder, Searcher

from vera.store.damage import engine_errors
from vera.store.recent import Statistics

SCORED_FIELDS = {"chunks": ("body",), "files": ("path", "text", "symbols", "types", "comments", "strings")}
LOOKUP_FIELDS = {"chunks": ("kinds",), "files": ("defines", "uses")}
# tantivy sizes its tables by the heap, so a small update takes the least that it allows.
SMALL_HEAP_BYTES, LARGE_HEAP_BYTES = 15_000_000, 96_000_000
TYPICAL_LENGTH = 100  # in terms; stands in for a mean that tantivy cannot be asked for


def create_text_indexes(epoch: Path) -> None:
    for name in SCORED_FIELDS:
        (epoch / name).mkdir()
        Index(_schema(name), str(epoch / name))


class _Opened(NamedTuple):
    manifest: bytes  # tantivy's list of segments, from just before they were opened
    schema: Schema
    searcher: Searcher
    statistics: dict[str, Statistics]


class FiledDocuments:
    """One index as it stood at one revision. Results hold only ids below `end_id`, and none of a dead file."""

    def __init__(self, folder: Path, end_id: int, dead_files: Sequence[int], earlier: "FiledDocuments | None") -> None:
        manifest = (folder / "meta.json").read_bytes()
        if earlier and earlier._opened.manifest == manifest:
            self._opened: _Opened = earlier._opened
        else:
            index = Index.open(str(folder))
            index.config_reader("manual")
            self._opened = _Opened(manifest, index.schema, index.searcher(), {})
        _, self._schema, self._searcher, self._statistics = self._opened
        self._end_id, self._dead_files = end_id, dead_files
        self.count = self._searcher.num_docs

    def frequency(self, field: str, term: str) -> int:
        with engine_errors():
            return self._searcher.doc_freq(field, term)

    def statistics(self, field: str, terms: Iterable[str]) -> Statistics:
        """tantivy tells them only in explaining a hit. If the terms have none, no score has to agree with its."""
        if field in self._statistics:
            return self._statistics[field]
        for term in terms:
            query = self._term(field, term)
            with engine_errors():
                for _, address in self._searcher.search(query, 1, count=False).hits:
                    named = _named_values(json.loads(query.explain(self._searcher, address).to_json()))
                    return self._statistics.setdefault(field, Statistics(int(named["N"]), named["avgdl"]))
        return Statistics(self.count, TYPICAL_LENGTH)

    def search(
        self,
        field: str,
        weights: Mapping[str, float],
        limit: int,
        only_files: Collection[int] | None,
        except_files: Collection[int],
        kinds: Collection[str],
    ) -> dict[int, float]:
        terms = [(Occur.Should, Query.boost_query(self._term(field, term), weights[term])) for term in weights]
        query = Query.boolean_query(terms)
        required = [] if only_files is None else [_of_files(self._schema, only_files)]
        if kinds:
            required.append(Query.term_set_query(self._schema, "kinds", list(kinds)))
        filters = [(Occur.Must, Query.const_score_query(each, 0.0)) for each in required]
        if except_files:
            filters.append((Occur.MustNot, _of_files(self._schema, except_files)))
        # Alone, a union of terms lets tantivy skip most documents.
        return self._alive(Query.boolean_query([(Occur.Must, query), *filters]) if filters else query, limit)

    def having(self, field: str, terms: Collection[str]) -> list[int]:
        query = Query.boolean_query([(Occur.Must, self._term(field, term)) for term in terms])
        return sorted(self._alive(query, self.count))

    def matching(self, field: str, pattern: str) -> list[int]:
        return sorted(self._alive(Query.regex_query(self._schema, field, pattern), self.count))

    @cached_property
    def _unwanted(self) -> Collection[int]:
        """The documents of dead files, and those that a writer has not published, or never will."""
        queries = [_from_id(self._schema, self._end_id), _of_files(self._schema, self._dead_files)]
        return self._run(Query.boolean_query([(Occur.Should, each) for each in queries]), self.count).keys()

    def _alive(self, query: Query, limit: int) -> dict[int, float]:
        found = self._run(query, limit + len(unwanted := self._unwanted))
        return dict([hit for hit in found.items() if hit[0] not in unwanted][:limit]) if unwanted else found

    def _run(self, query: Query, limit: int) -> dict[int, float]:
        with engine_errors():
            hits: list[tuple[float, DocAddress]] = self._searcher.search(query, max(1, limit), count=False).hits
            ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        return {int(id): score for id, (score, _) in zip(ids, hits, strict=True) if id is not None}

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, "freq")


class TextWriter:
    def __init__(self, folder: Path, end_id: int, is_large: bool) -> None:
        index = Index.open(str(folder))
        self._schema = index.schema
        self._writer = index.writer(LARGE_HEAP_BYTES if is_large else SMALL_HEAP_BYTES, 1)
        # What a killed writer added but never published.
        self._writer.delete_documents_by_query(_from_id(self._schema, end_id))

    def add(self, id: int, file: int, fields: Mapping[str, str]) -> None:
        self._writer.add_document(Document(id=id, file=file, **fields))

    def delete(self, files: Sequence[int]) -> None:
        if files:
            self._writer.delete_documents_by_query(_of_files(self._schema, files))

    def commit(self) -> None:
        self._writer.commit()

    def close(self) -> None:
        self._writer.wait_merging_threads()


def _from_id(schema: Schema, first: int) -> Query:
    return Query.range_query(schema, "id", FieldType.Integer, first)


def _of_files(schema: Schema, files: Collection[int]) -> Query:
    return Query.term_set_query(schema, "file", list(files))


def _named_values(explanation: dict[str, Any]) -> dict[str, float]:
    named = {explanation["description"].partition(",")[0]: explanation["value"]}
    for detail in explanation.get("details", ()):
        named |= _named_values(detail)
    return named


def _schema(name: str) -> Schema:
    builder = SchemaBuilder().add_integer_field("id", fast=True).add_integer_field("file", indexed=True)
    for field in SCORED_FIELDS[name]:
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    for field in LOOKUP_FIELDS[name]:
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
    return builder.build()
