"""What each kind of query and each argument does to the ranking, in a project with tests, docs and messages."""

import shlex
from pathlib import Path

import pytest
from harness import Project

FIXTURE = Path(__file__).parents[1] / "fixtures" / "ranking"
TRACE = """Crash when the server sends a date
It fails every time.
Traceback (most recent call last):
  File "/home/ada/app/main.py", line 3, in <module>
  File "/usr/lib/python3/site-packages/courier/client.py", line 28, in exchange
  File "/usr/lib/python3/site-packages/courier/headers.py", line 6, in parse_header_line
ValueError: too many values to unpack (expected 2)
"""


@pytest.fixture(scope="module")
def courier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking")
    return Project(folder / "courier", folder / "home").add((FIXTURE / "project.txt").read_text())


def places(hits):
    return [f"{hit['file_path']}:{hit['line_start']}-{hit['line_end']} {hit['symbol_name'] or '-'}" for hit in hits]


FIRST_HITS = {
    "retrypolicy": "courier/retry.py RetryPolicy",
    "UploadQueue.send": "web/queue.ts send",
    "make_policy": "tests/test_retry.py make_policy",
    "'how is a request retried with backoff'": "courier/retry.py RetryPolicy",
    "'authentication of requests'": "courier/auth.py sign_request",
    "'web socket masking'": "courier/websocket.py mask_payload",
    "'tests for the retry backoff'": "tests/test_retry.py test_backoff_grows_with_each_retry",
    "'docs about retries'": "docs/retries.md Retries",
    "'example of a retry policy'": "examples/retry_download.py client",
    "'which linter runs in CI'": ".github/workflows/ci.yml jobs",
    "'where the readme is rendered'": "web/page.ts renderReadme",
    "'decode jump instructions'": "proxy/filter.go decodeJump",
    "'gave up waiting for the server'": "courier/client.py send",
    "'I am told that my attachment weighs more than the plan permits'": "web/page.ts checkFile",
    "'Your mailbox has no room left'": "courier/quota.py reserve",
    "'drop expired entries' --intent 'fix the cookie jar'": "courier/cookies.py drop_stale",
    "'drop expired entries' --intent 'fix the response cache'": "courier/cache.py evict_expired",
    "--like courier/cache.py:14": "courier/cookies.py drop_stale",
}


@pytest.mark.parametrize("command", FIRST_HITS)
def test_the_first_hit(courier, command):
    (hit,) = courier.json("search", "-n", "1", *shlex.split(command))
    assert f"{hit['file_path']} {hit['symbol_name']}" == FIRST_HITS[command]


def test_deep_adds_what_the_top_hits_call(courier):
    hits = courier.json("search", "gave up waiting for the server", "--deep", "--explain")
    assert "exchange" in [hit["symbol_name"] for hit in hits if "called_by_top_hit" in hit["signals"]]


@pytest.mark.parametrize("trace", [TRACE, TRACE.replace("/", "\\").replace("\n", "\r\n")], ids=["posix", "windows"])
def test_a_stack_trace_leads_to_the_functions_in_it(courier, trace):
    hits = courier.json("search", trace, "-n", "2")
    assert {hit["symbol_name"] for hit in hits} == {"parse_header_line", "exchange"}


def test_explain_shows_shares_that_add_up_to_the_score(courier):
    for hit in courier.json("search", "parse and format a header line", "--explain"):
        assert sum(hit["signals"].values()) == pytest.approx(hit["score"], abs=0.02)


def test_a_second_region_of_a_file_comes_back_when_it_answers_too(courier):
    hits = courier.json("search", "parse and format a header line", "-n", "3")
    assert {"parse_header_line", "format_header_line"} <= {hit["symbol_name"] for hit in hits}


def test_symbol_type_reaches_the_methods_of_a_short_class(courier):
    hits = courier.json("search", "sleep before an attempt", "--type", "method")
    assert "courier/retry.py:15-16 wait" in places(hits)
    assert {hit["symbol_type"] for hit in hits} == {"method"}


def test_compact_gives_signatures(courier):
    hit = courier.json("search", "sign_request", "--compact")[0]
    assert (hit["line_start"], hit["content"]) == (7, "def sign_request(request):")


@pytest.mark.parametrize(("budget", "least"), [(1, 1), (30, 26)])
def test_max_lines_fills_its_budget_and_no_more(courier, budget, least):
    hits = courier.json("search", "retry a failed request", "--max-lines", budget)
    assert least <= sum(hit["line_end"] - hit["line_start"] + 1 for hit in hits) <= budget
    assert hits[0]["file_path"] == "courier/retry.py"


def test_two_unrelated_queries_are_both_represented(courier):
    hits = courier.json("search", "retry a failed request", "mask payload", "-n", "2")
    assert [hit["file_path"] for hit in hits] == ["courier/retry.py", "courier/websocket.py"]


def test_hits_never_overlap_and_hold_the_files_own_text(courier):
    taken = set()
    for hit in courier.json("search", "client request", "Client", "send", "--deep", "-n", "100"):
        lines = {(hit["file_path"], line) for line in range(hit["line_start"], hit["line_end"] + 1)}
        assert not lines & taken
        taken |= lines
        text = (courier.root / hit["file_path"]).read_text().split("\n")
        assert hit["content"] == "\n".join(text[hit["line_start"] - 1 : hit["line_end"]])
    assert len(taken) > 50


@pytest.mark.parametrize(
    ("place", "message"),
    [("courier/cache.py", "a path and a line"), ("../x.py:1", "not an indexed file"), ("README.md:99", "no line 99")],
)
def test_like_explains_a_bad_place(courier, place, message):
    assert message in courier.error("search", "--like", place)


def test_a_question_about_a_config_file_finds_it(project):
    project.write("app.yaml", "database:\n  pool_size: 5\n").write("db.py", "def connect(pool_size):\n    pass\n")
    assert project.json("search", "pool size in the config file")[0]["file_path"] == "app.yaml"
    assert project.json("search", "pool size")[0]["file_path"] == "db.py"
