"""What OpenSearch itself searches: which files may hold a text, and which of many repositories a call is about."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from vera.store.catalog.connection import Connection, Json
from vera.store.catalog.manifest import Manifest, named

# OpenSearch takes 1,024 terms in a query. Leaving some out only lets more files through.
MAX_TRIGRAMS = 800
MAX_LITERAL_CHARS = 24
MAX_TERMS = 100
HITS_PER_REQUEST = 10_000
VOTING_FILES = 40
NAME_BOOST = 0.7
OTHER_THAN_SOURCE = 0.75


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


def ids_of_files(connection: Connection, manifest: Manifest, filters: list[Json]) -> Iterator[int]:
    """Deleted files may be among them."""
    query = {"bool": {"filter": [{"terms": {"segment": manifest.segments}}, *filters]}}
    body = {"query": query, "sort": ["id"], "size": HITS_PER_REQUEST, "stored_fields": "_none_", "search_after": [0]}
    while True:
        hits = connection.search("files", body, manifest.key)["hits"]["hits"]
        yield from (hit["sort"][0] for hit in hits)
        if len(hits) < HITS_PER_REQUEST:
            return
        body["search_after"] = hits[-1]["sort"]


def repositories_with(connection: Connection, pattern: str, filters: list[Json], limit: int) -> list[str]:
    """Those with the most files that pass."""
    body = {
        "query": {"bool": {"filter": [named(pattern), *filters]}},
        "aggs": {"repositories": {"terms": {"field": "repository", "size": limit}}},
        "size": 0,
    }
    return [each["key"] for each in connection.search("files", body)["aggregations"]["repositories"]["buckets"]]


def likeliest_repositories(
    connection: Connection, pattern: str, terms: Sequence[str], languages: Sequence[str], limit: int
) -> list[str]:
    """The best files by BM25 vote for their repositories, each by its rank."""
    text = " ".join(list(dict.fromkeys(terms))[:MAX_TERMS])
    matches = [{"match": {"terms": text}}, {"match": {"name_terms": {"query": text, "boost": NAME_BOOST}}}]
    filters = [named(pattern), *([{"terms": {"language": languages}}] if languages else [])]
    matching = {"bool": {"filter": filters, "should": matches, "minimum_should_match": 1}}
    query = {
        "boosting": {
            "positive": matching,
            "negative": {"term": {"is_source": False}},
            "negative_boost": OTHER_THAN_SOURCE,
        }
    }
    body = {"query": query, "size": VOTING_FILES, "stored_fields": "_none_", "docvalue_fields": ["repository"]}
    votes: dict[str, float] = defaultdict(float)
    for rank, hit in enumerate(connection.search("files", body | {"track_total_hits": False})["hits"]["hits"], 1):
        votes[hit["fields"]["repository"][0]] += 1 / rank
    return sorted(votes, key=votes.__getitem__, reverse=True)[:limit]
