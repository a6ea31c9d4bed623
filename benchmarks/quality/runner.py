"""Ask each tool each query that it has not answered yet, and store the answers."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PurePosixPath

from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.labels import Corpus, Query
from benchmarks.quality.metrics import FILES_SCORED, FUNCTIONS_SCORED, HITS_SCORED, LINES_SCORED, Hit
from benchmarks.quality.results import Results, Row
from benchmarks.quality.tools import Toolbox
from benchmarks.quality.tools.searcher import Searcher

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runner:
    checkouts: Checkouts
    toolbox: Toolbox
    results: Results

    def run(self, suite: str, corpora: Sequence[Corpus], tools: Sequence[str], redo: bool) -> None:
        """Queries that failed are asked again. With `redo`, so are all the others."""
        if suite not in ("root", "whole"):
            tools = [tool for tool in tools if tool != "grep"]  # It names files, and nobody greps for a page of text.
        answered = {
            (tool, row.query_id)
            for tool in tools
            for row in self.results.load(tool, suite).values()
            if not (redo or row.error)
        }
        for corpus in self.checkouts.in_date_order(corpora):
            for tool in tools:
                queries = [query for query in corpus.queries if (tool, query.id) not in answered]
                if queries:
                    self._record(tool, corpus, queries)

    def _record(self, tool: str, corpus: Corpus, queries: Sequence[Query]) -> None:
        started, outcome = time.monotonic(), "ok"
        for row in self._answers(tool, corpus, queries):
            self.results.append(tool, corpus.suite, row)
            outcome = row.error or outcome
        place = f"{corpus.suite} {corpus.repo}@{corpus.commit[:8]}"
        _log.info("%s %s %.1f s: %s", tool, place, time.monotonic() - started, outcome)

    def _answers(self, tool: str, corpus: Corpus, queries: Sequence[Query]) -> Iterator[Row]:
        with ExitStack() as cleanup:
            try:
                folder = self.checkouts.check_out(corpus)
                index_name = f"{corpus.suite}/{corpus.repo}"
                searcher = cleanup.enter_context(self.toolbox.open(tool, folder, index_name))
            except Exception as error:
                yield from (Row(query.id, error=repr(error)) for query in queries)
                return
            for query in queries:
                try:
                    yield _answer(searcher, corpus, query)
                except Exception as error:
                    yield Row(query.id, error=repr(error))


def _answer(searcher: Searcher, corpus: Corpus, query: Query) -> Row:
    if corpus.suite == "issues":
        return Row(
            query.id,
            hits=searcher.search_files(query.text, FILES_SCORED),
            hits_in_line_budget=searcher.search_lines(query.text, LINES_SCORED),
        )
    if corpus.suite in ("functions", "fixes"):
        return Row(query.id, searcher.search(query.text, FUNCTIONS_SCORED))
    hits = [_from_top(hit, corpus.folder) for hit in searcher.search(query.text, HITS_SCORED)]
    text = searcher.default_answer(query.text)
    return Row(query.id, hits, default_answer_characters=None if text is None else len(text))


def _from_top(hit: Hit, folder: str) -> Hit:
    return hit._replace(path=str(PurePosixPath(folder, hit.path)))
