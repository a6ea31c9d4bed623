"""Render a scoreboard as Markdown tables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean, median

from benchmarks.quality import scores
from benchmarks.quality.metrics import CHARACTERS_PER_TOKEN, FUNCTIONS_SCORED, HITS_SCORED, bootstrap_interval
from benchmarks.quality.scores import HEADLINES, Measure, Scoreboard
from benchmarks.quality.tools import TITLES

_DIFFERENCES = {
    ("vera", "semble-keywords"): "Vera − Semble, keywords",
    ("vera-model", "semble"): "Vera − Semble, model",
}
_QUESTION_SUITES = {"root": "source folder", "whole": "whole repository"}
_NOT_MEASURED = "–"
_METHOD = (
    "Scores are means over queries, and a failed query scores 0. Brackets hold the 95% interval of a paired bootstrap "
    f"over queries. A token is {CHARACTERS_PER_TOKEN} characters. A query with no relevant hit among the first "
    f"{HITS_SCORED} pays for reading them all. A cell shows {_NOT_MEASURED} unless all its queries were asked."
)


def render_report(board: Scoreboard) -> str:
    sections = {"Summary": _score_table(board, HEADLINES)}
    sections["Among the first 20"] = _score_table(board, scores.function_measures(FUNCTIONS_SCORED))
    for suite, title in _QUESTION_SUITES.items():
        corpora = board.suites.get(suite, [])
        kinds = sorted({query.kind for corpus in corpora for query in corpus.queries})
        languages = sorted({corpus.language for corpus in corpora})
        by_kind = [Measure(kind, suite, scores.ndcg, kind=kind) for kind in kinds]
        by_language = [Measure(language, suite, scores.ndcg, language=language) for language in languages]
        sections[f"nDCG@10 by kind, {title}"] = _score_table(board, by_kind)
        sections[f"nDCG@10 by language, {title}"] = _score_table(board, by_language)
        sections[f"Cost of an answer, {title}"] = _cost_table(board, suite) if corpora else ""
    by_repo = [
        replace(measure, title=f"{repo}: {measure.title}", repo=repo)
        for repo in sorted({corpus.repo for corpus in board.suites.get("issues", [])})
        for measure in HEADLINES
        if measure.suite == "issues"
    ]
    sections["Issues by repository"] = _score_table(board, by_repo)
    sections["Queries asked"] = _coverage_table(board)
    parts = [f"## {title}\n\n{table}" for title, table in sections.items() if table]
    return "\n\n".join(["# Search quality", _METHOD, *parts]) + "\n"


def _score_table(board: Scoreboard, measures: Iterable[Measure]) -> str:
    pairs = [pair for pair in _DIFFERENCES if set(pair) <= set(board.tools)]
    rows = []
    for measure in measures:
        if not (queries := board.queries(measure)):
            continue
        by_tool = {tool: board.scores(tool, measure) for tool in board.tools}
        means = [f"{fmean(values):.3f}" if values else _NOT_MEASURED for values in by_tool.values()]
        differences = [_difference(by_tool[ours], by_tool[theirs]) for ours, theirs in pairs]
        rows.append([measure.title, str(len(queries)), *means, *differences])
    return _table(["", "Queries", *_titles(board), *(_DIFFERENCES[pair] for pair in pairs)], rows)


def _difference(ours: Sequence[float], theirs: Sequence[float]) -> str:
    if not ours or not theirs:
        return _NOT_MEASURED
    differences = [one - other for one, other in zip(ours, theirs, strict=True)]
    low, high = bootstrap_interval(differences)
    return f"{fmean(differences):+.3f} [{low:+.3f}, {high:+.3f}]"


def _cost_table(board: Scoreboard, suite: str) -> str:
    def row(title: str, score: scores.Score, average: Callable[[list[float]], float], style: str) -> list[str]:
        by_tool = [board.scores(tool, Measure(title, suite, score)) for tool in board.tools]
        return [title, *(format(average(values), style) if values else _NOT_MEASURED for values in by_tool)]

    rows = [
        row("Tokens read until the first relevant hit, mean", scores.tokens_until_relevant, fmean, ",.0f"),
        row("The same, median", scores.tokens_until_relevant, median, ",.0f"),
        row(f"A relevant hit among the first {HITS_SCORED}", scores.any_relevant_hit, fmean, ".1%"),
        row("Tokens of a default search, mean", scores.default_answer_tokens, fmean, ",.0f"),
    ]
    return _table(["", *_titles(board)], rows)


def _coverage_table(board: Scoreboard) -> str:
    rows = []
    for suite, corpora in board.suites.items():
        wanted = [query.id for corpus in corpora for query in corpus.queries]
        cells = []
        for tool in board.tools:
            asked = [row for query_id in wanted if (row := board.rows[tool, suite].get(query_id))]
            cells.append(f"{len(asked)}, {sum(row.error is not None for row in asked)} failed")
        rows.append([suite, str(len(wanted)), *cells])
    return _table(["Suite", "Queries", *_titles(board)], rows)


def _titles(board: Scoreboard) -> list[str]:
    return [TITLES[tool] for tool in board.tools]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    alignment = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, alignment, *rows])
