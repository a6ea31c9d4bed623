"""The measures that are reported, and each tool's score on them for every query."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.quality import metrics
from benchmarks.quality.labels import Corpus, Query
from benchmarks.quality.results import Results, Row

Score = Callable[[Row, Query], float | None]


@dataclass(frozen=True)
class Measure:
    """A score over a suite's queries, or over those of one kind, language or repository."""

    title: str
    suite: str
    score: Score
    kind: str | None = None
    language: str | None = None
    repo: str | None = None


@dataclass(frozen=True)
class Scoreboard:
    suites: Mapping[str, Sequence[Corpus]]
    rows: Mapping[tuple[str, str], Mapping[str, Row]]
    tools: Sequence[str]

    @classmethod
    def load(cls, suites: Mapping[str, Sequence[Corpus]], results: Results, tools: Sequence[str]) -> "Scoreboard":
        """Keep the tools that have rows."""
        rows = {(tool, suite): results.load(tool, suite) for tool in tools for suite in suites}
        return cls(suites, rows, [tool for tool in tools if any(rows[tool, suite] for suite in suites)])

    def queries(self, measure: Measure) -> list[Query]:
        return [
            query
            for corpus in self.suites.get(measure.suite, [])
            if measure.language in (None, corpus.language) and measure.repo in (None, corpus.repo)
            for query in corpus.queries
            if measure.kind in (None, query.kind)
        ]

    def scores(self, tool: str, measure: Measure) -> list[float]:
        """A score for every query, or none at all: the mean of a part would pass for that of the whole."""
        scores = []
        for query in self.queries(measure):
            row = self.rows.get((tool, measure.suite), {}).get(query.id)
            if row is None:
                return []
            scores.append(measure.score(row, query))
        return [float(score) for score in scores if score is not None]


def ndcg(row: Row, query: Query) -> float:
    return metrics.ndcg(row.hits, query.labels)


def hit_at(depth: int) -> Score:
    def score(row: Row, query: Query) -> float:
        counts = metrics.shows_change if query.kind == "fix" else metrics.shows_function
        return any(counts(hit, query.labels) for hit in row.hits[:depth])

    return score


def accuracy_at_1(row: Row, query: Query) -> float:
    return metrics.first_file_is_relevant(row.hits, query.labels)


def accuracy_at_5(row: Row, query: Query) -> float:
    return metrics.all_files_found(row.hits, query.labels)


def line_at_500(row: Row, query: Query) -> float:
    return metrics.line_found(row.hits_in_line_budget, query.labels)


def any_relevant_hit(row: Row, query: Query) -> float:
    return any(metrics.is_relevant(hit, query.labels) for hit in row.hits[: metrics.HITS_SCORED])


def tokens_until_relevant(row: Row, query: Query) -> float | None:
    # A failure reads nothing, which must not count as cheap.
    return None if row.error else metrics.tokens_until_relevant(row.hits, query.labels)


def default_answer_tokens(row: Row, query: Query) -> float | None:
    characters = row.default_answer_characters
    return None if characters is None else characters / metrics.CHARACTERS_PER_TOKEN


def function_measures(*depths: int) -> list[Measure]:
    groups = {
        "plain": ("Plain questions", "functions"),
        "symptom": ("Symptoms", "functions"),
        "fix": ("Fix commits", "fixes"),
    }
    return [
        Measure(f"{title}, Hit@{depth}", suite, hit_at(depth), kind=kind)
        for kind, (title, suite) in groups.items()
        for depth in depths
    ]


HEADLINES = (
    *function_measures(1, 5),
    Measure("Questions, source folder, nDCG@10", "root", ndcg),
    Measure("Questions, whole repository, nDCG@10", "whole", ndcg),
    Measure("Symbol queries, source folder, nDCG@10", "root", ndcg, kind="symbol"),
    Measure("Issues, Acc@1", "issues", accuracy_at_1),
    Measure("Issues, Acc@5", "issues", accuracy_at_5),
    Measure("Issues, Line@500", "issues", line_at_500),
)
