"""The quality benchmark's arithmetic and bookkeeping, against values worked out on paper."""

import json

import pytest

from benchmarks.quality import metrics
from benchmarks.quality.clones import Clones, git
from benchmarks.quality.labels import Corpus, Label, Query, load_suite
from benchmarks.quality.metrics import Hit
from benchmarks.quality.report import render_report
from benchmarks.quality.results import Results, Row
from benchmarks.quality.scores import Scoreboard


def hits(*paths):
    return [Hit(path, 1, 10, 399) for path in paths]


@pytest.mark.parametrize(
    ("ranking", "expected"),
    [
        ("ab", 1.0),
        ("ba", 0.85972),  # (1 + 2 / log2 3) / (2 + 1 / log2 3)
        ("xa", 0.47962),  # (2 / log2 3) / 2.63093
        ("aab", 0.95023),  # (2 + 1 / 2) / 2.63093: the second a earns nothing
        ("xxxxxxxxxa", 0.21974),  # (2 / log2 11) / 2.63093
        ("xxxxxxxxxxa", 0.0),
        ("", 0.0),
    ],
)
def test_ndcg(ranking, expected):
    assert metrics.ndcg(hits(*ranking), [Label("b", 1), Label("a", 2)]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("start", "end", "expected"), [(1, 19, 0), (1, 20, 1), (30, 40, 1), (31, 40, 0), (1, 99, 1)])
def test_a_label_with_lines_needs_an_overlap(start, end, expected):
    assert metrics.ndcg([Hit("a", start, end)], [Label("a", 2, ((20, 30),))]) == expected


def test_accuracy_counts_distinct_files_and_ignores_lines():
    labels = [Label("a", ranges=((90, 90),)), Label("e")]
    assert metrics.first_file_is_relevant(hits(*"ax"), labels)
    assert not metrics.first_file_is_relevant(hits(*"xa"), labels)
    assert not metrics.first_file_is_relevant([], labels)
    assert metrics.all_files_found(hits(*"aabbccdde"), labels)
    assert not metrics.all_files_found(hits(*"abcdxe"), labels)


@pytest.mark.parametrize(("changed_line", "expected"), [(100, False), (101, True), (120, True), (121, False)])
def test_the_line_budget_cuts_the_last_hit(changed_line, expected):
    ranking = [Hit("x", 1, 480), Hit("a", 101, 200), Hit("a", 1, 100)]
    assert metrics.line_found(ranking, [Label("a", ranges=((changed_line, changed_line),))]) is expected


@pytest.mark.parametrize(("ranking", "tokens"), [("ax", 100), ("xxax", 300), ("x" * 12, 1000)])
def test_tokens_read_until_the_first_relevant_hit(ranking, tokens):
    assert metrics.tokens_until_relevant(hits(*ranking), [Label("a")]) == tokens


def test_bootstrap_interval_of_a_fair_coin():
    # 0.5 ± 1.96 * 0.5 / sqrt(100)
    assert metrics.bootstrap_interval([0, 1] * 50) == pytest.approx((0.402, 0.598), abs=0.011)


def test_both_shapes_of_line_labels_are_read(tmp_path):
    files = {
        "repos": {"name": "r", "github": "o/r", "commit": "c", "language": "go", "root": "src"},
        "questions": {"repo": "r", "kind": "symbol", "query": "q", "relevant": [{"path": "a", "lines": [3, 4]}]},
        "issues": {
            "id": "i",
            "github": "o/r",
            "commit": "d",
            "query": "q",
            "relevant": [{"path": "a", "lines": [[3, 4]]}],
        },
    }
    for name, row in files.items():
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(row))
    for suite, folder in [("root", "src"), ("whole", ""), ("issues", "")]:
        [corpus] = load_suite(tmp_path, suite, Clones([], tmp_path))
        assert (corpus.repo, corpus.folder, corpus.queries[0].labels) == ("r", folder, (Label("a", 1, ((3, 4),)),))


def test_rows_survive_an_interrupted_write(tmp_path):
    results = Results(tmp_path)
    results.append("vera", "root", Row("one", error="failed"))
    with (tmp_path / "vera.root.jsonl").open("a") as file:
        file.write('\n{"query_id": "two", "hi')
    results.append("vera", "root", Row("one", hits("a")))
    assert results.load("vera", "root") == {"one": Row("one", hits("a"))}


def test_a_failure_scores_nothing_and_a_partial_run_has_no_score(tmp_path):
    queries = tuple(Query(name, "symbol", name, (Label("a"),)) for name in ("one", "two"))
    suites = {"root": [Corpus("root", "r", "o/r", "c", "", "go", queries)]}
    results = Results(tmp_path)
    for tool in ("vera", "semble-keywords", "bm25"):
        results.append(tool, "root", Row("one", hits("a")))
    results.append("vera", "root", Row("two", hits("a")))
    results.append("semble-keywords", "root", Row("two", error="failed"))

    report = render_report(Scoreboard.load(suites, results, ["vera", "semble-keywords", "bm25", "grep"]))

    assert "| Questions, source folder, nDCG@10 | 2 | 1.000 | 0.500 | – | +0.500 [+0.000, +1.000] |" in report
    assert "| root | 2 | 2, 0 failed | 2, 1 failed | 1, 0 failed |" in report


@pytest.mark.parametrize(
    ("answer", "lines", "counts"),
    [
        ((10, 30), (26, 40), True),
        ((10, 30), (27, 40), False),
        ((10, 12), (1, 100), True),
        ((10, 12), (1, 101), False),
        ((10, 89), (1, 160), True),
        ((10, 30), (11, 12), True),
    ],
)
def test_a_hit_shows_a_function_if_it_shares_five_lines_and_is_not_too_long(answer, lines, counts):
    assert metrics.shows_function(Hit("a", *lines), [Label("a", 1, (answer,))]) is counts


def test_a_fix_is_asked_at_its_parent_and_labelled_by_its_source_lines(project, tmp_path, monkeypatch):
    monkeypatch.setattr("benchmarks.quality.labels.OWN_LABELS", tmp_path)
    project.write("app.py", "".join(f"line{n} = 1\n" for n in range(1, 9))).write(
        "tests/test_app.py", "a = 1\n"
    ).commit()
    parent = git("-C", project.root, "rev-parse", "HEAD").strip()
    text = (project.root / "app.py").read_text().replace("line2 = 1\nline3 = 1", "x = 1")
    project.write("app.py", text.replace("line7", "y = 1\nline7")).write("tests/test_app.py", "a = 2\n").commit()
    (tmp_path / "commits.jsonl").write_text(json.dumps({"kind": "fix", "github": "o/project", "commit": "HEAD"}))
    [corpus] = load_suite(tmp_path, "fixes", Clones([tmp_path], tmp_path))
    assert (corpus.commit, corpus.queries[0].labels) == (parent, (Label("app.py", 1, ((2, 3), (6, 6))),))
