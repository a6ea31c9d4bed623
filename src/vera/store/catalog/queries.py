"""Vera's queries and filters in OpenSearch's language, and which of many repositories a call is about."""

from collections.abc import Collection, Sequence
from heapq import nlargest

from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.manifest import named
from vera.store.filters import GENERATED, FileFilter
from vera.store.parsed_file import CHUNK_FIELDS
from vera.store.protocols import Terms

# OpenSearch takes 1,024 clauses in a query, and 65,536 values in a clause. Fewer trigrams only let more files through.
MAX_TRIGRAMS = 800
MAX_TERMS = 400
MAX_VALUES = 60_000
MAX_LITERAL_CHARS = 24
BM25_SCALE = 2.2  # Lucene leaves out the factor k1 + 1


def index_of(field: str) -> str:
    return "chunks" if field in CHUNK_FIELDS else "sources"


def has_term(field: str, term: str, boost: float = 1) -> Json:
    return {"term": {f"terms.{field}": {"value": term, "boost": boost}}}


def scoring(query: Terms) -> Json:
    field, weights = query.field, query.weights
    if not query.is_flat:
        heaviest = nlargest(MAX_TERMS, weights, weights.__getitem__)
        return either([has_term(field, term, BM25_SCALE * weights[term]) for term in heaviest])
    groups = (
        [{"constant_score": {"filter": has_term(field, term), "boost": weight}} for term, weight in group.items()]
        for group in query.flat_groups()
    )
    return either([{"dis_max": {"queries": group[-MAX_TERMS // len(weights) :]}} for group in groups])


def either(clauses: Sequence[Json]) -> Json:
    return {"bool": {"should": clauses}} if clauses else {"match_none": {}}


def any_of(field: str, values: Collection[int] | Collection[str]) -> Json:
    listed = sorted(values)
    return either([{"terms": {field: listed[at : at + MAX_VALUES]}} for at in range(0, len(listed), MAX_VALUES)])


def admitting(among: FileFilter, *, of_chunks: bool) -> list[Json]:
    required = [any_of("tags", tags) for tags in among.required_tags(of_chunks=of_chunks)]
    return required if among.include_generated else [*required, {"bool": {"must_not": {"term": {"tags": GENERATED}}}}]


def holding(field: str, clauses: Sequence[Collection[bytes]]) -> list[Json]:
    """Filters that pass at least the files with a literal of every clause."""
    filters, budget = [], MAX_TRIGRAMS
    for clause in clauses:
        # A literal may start or end within a character.
        parts = (max(each.decode(errors="replace").split("\ufffd"), key=len) for each in clause)
        literals = sorted({part[:MAX_LITERAL_CHARS] for part in parts})
        if literals and min(map(len, literals)) >= 3 and (budget := budget - sum(map(len, literals))) >= 0:
            matches = [{"match": {field: {"query": literal, "operator": "and"}}} for literal in literals]
            filters.append({"bool": {"should": matches}})
    return filters


def repositories_with(connection: Connection, pattern: str, query: Json, limit: int) -> list[str]:
    """Those whose best file matches best, and then those with the most files that match."""
    best = {"best": {"max": {"script": "_score"}}}
    chosen = {"field": "repository", "size": limit, "order": [{"best": "desc"}, {"_count": "desc"}]}
    body = {
        "query": {"bool": {"filter": named(pattern), "must": query}},
        "aggs": {"repositories": {"terms": chosen, "aggs": best}},
        "size": 0,
    }
    return [each["key"] for each in connection.search("sources", body)["aggregations"]["repositories"]["buckets"]]
