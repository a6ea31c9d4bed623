"""The labelled questions, asked of `catalog:*` with no word of which repository they are about."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean, median, quantiles
from typing import NamedTuple

from benchmarks.catalog.cluster import Catalog, measured
from benchmarks.quality.labels import Corpus, Query
from vera import Vera
from vera.store.catalog import cache

TOP = 5


class Asked(NamedTuple):
    kind: str
    seconds: float
    has_file: bool
    has_repository: bool


def search_all(catalog: Catalog, corpora: Sequence[Corpus], every: int, nowhere: Path) -> Iterator[str]:
    """First as a new process finds the catalog, then as a server that has run for a while does."""
    catalog.use()
    questions = _questions(corpora, every)
    with Vera(nowhere) as vera:
        _ask(vera, *questions[0])  # loads the models
        for title, is_cold in (("nothing cached in Vera", True), ("cache kept", False)):
            with measured() as cost:
                rows = [_ask(vera, *each, is_cold=is_cold) for each in questions]
            cpu = f"{cost.vera_cpu / len(rows):.3f} s in Vera and {cost.opensearch_cpu / len(rows):.3f} s in OpenSearch"
            yield f"{len(rows)} questions, {title}: {_times(rows)}; mean CPU {cpu}"
        for kind in ("", *sorted({row.kind for row in rows})):
            yield f"{kind or 'all'}: {_found([row for row in rows if kind in ('', row.kind)])}"
        named = [_ask(vera, repo, query, pattern=repo) for repo, query in questions]
        yield f"with the repository named: {_found(named)}; {_times(named)}"


def search_few_and_all(few: Catalog, whole: Catalog, corpora: Sequence[Corpus], nowhere: Path) -> Iterator[str]:
    """The two catalogs take turns at each question, so a change in the machine's load falls on both."""
    few.use()
    with Vera(nowhere) as small:
        whole.use()
        with Vera(nowhere) as large:
            questions = _questions(corpora, 1)
            for vera in (small, large):
                _ask(vera, *questions[0])
            for title, is_cold in (("nothing cached in Vera", True), ("cache kept", False)):
                pairs = [[_ask(vera, *each, is_cold=is_cold) for vera in (small, large)] for each in questions]
                in_few, in_all = (median(row.seconds for row in rows) for rows in zip(*pairs, strict=True))
                times = f"median {in_few * 1000:.0f} ms against {in_all * 1000:.0f} ms, {in_all / in_few:.2f} times"
                yield f"{len(pairs)} questions, {title}: {times}"


def _questions(corpora: Sequence[Corpus], every: int) -> list[tuple[str, Query]]:
    """Shuffled, so that one question does not warm the cache for the next."""
    questions = [(corpus.repo, query) for corpus in corpora for query in corpus.queries][::every]
    Random(0).shuffle(questions)
    return questions


def _ask(vera: Vera, repo: str, query: Query, *, is_cold: bool = False, pattern: str = "*") -> Asked:
    if is_cold:
        cache.clear()
    started = time.perf_counter()
    hits = vera.search_code(query.text, repo=f"catalog:{pattern}", limit=TOP).hits
    seconds = time.perf_counter() - started
    paths = {hit.file_path for hit in hits if (hit.repo or pattern) == repo}
    return Asked(query.kind, seconds, any(label.path in paths for label in query.labels), bool(paths))


def _times(rows: Sequence[Asked]) -> str:
    times = [row.seconds * 1000 for row in rows]
    return f"median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms"


def _found(rows: Sequence[Asked]) -> str:
    file, repository = mean(row.has_file for row in rows), mean(row.has_repository for row in rows)
    return f"of {len(rows)}, the top {TOP} hold a labelled file in {file:.1%} and its repository in {repository:.1%}"
