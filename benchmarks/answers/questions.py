"""The labelled questions in both wordings. Other repositories' questions stand in for those without an answer."""

import random
from dataclasses import replace

from benchmarks.quality.labels import OWN_LABELS, Corpus, asked_both_ways, rows_of

FOREIGN_QUESTIONS = 24  # asked of each repository


def with_foreign_questions(suite: str) -> list[Corpus]:
    own = asked_both_ways(rows_of(OWN_LABELS / f"{suite}.jsonl"), suite)
    worded = [[replace(query, kind=query.kind.partition(",")[0]) for query in corpus.queries] for corpus in own]
    corpora = []
    for corpus, queries in zip(own, worded, strict=True):
        others = [query for other in worded if other is not queries for query in other]
        drawn = random.Random(corpus.repo).sample(others, FOREIGN_QUESTIONS)
        foreign = [replace(query, kind=f"foreign, {query.kind}", labels=()) for query in drawn]
        corpora.append(replace(corpus, queries=(*queries, *foreign)))
    return corpora
