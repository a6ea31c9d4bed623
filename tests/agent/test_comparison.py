"""The harness that compares Vera's tools with grep and read, on a model whose behaviour is known."""

from agent.calls import read, run, tool_names

from benchmarks.agent import compare
from benchmarks.agent.bench import Bench
from benchmarks.agent.scripted import Say
from benchmarks.quality.labels import Label, Query


def test_both_arms_are_scored_on_the_same_questions(work, model):
    path = "src/auth/session.py"
    search, grep = ("search_code", {"query": "expired sessions"}), run("grep -rn expired src")
    model.will(
        *(search, f"{path}:20-23", [grep, read(path)], read(path), f"{path}:21"),
        *(search, f"{path}:23", [grep] * 3, f"{path}:1-900 src/web.py:21 {path}:12 {path}:21"),
        *("Not asked of grep.", Say("no credit", status=402)),
    )
    questions = [(work.root, Query(name, "plain", name, (Label(path, 1, ((20, 23),)),))) for name in "abc"]
    lines = list(compare.run(Bench(work.home, work.root, work.env), questions, steps=5, log=None))
    assert "a request failed: 1" in lines[0] and "over 2 questions" in lines[1]
    assert "| Right citation | 1.00 (1.00 to 1.00) | 0.50 (0.00 to 1.00) | 0.50 (0.00 to 1.00) |" in lines
    assert "| Tool calls | 1.00 (1.00 to 1.00) | 3.00 (3.00 to 3.00) | -2.00 (-2.00 to -2.00) |" in lines
    tokens = sum(model.requests[number]["tokens"] for number in (0, 1, 5, 6)) / 2
    assert lines[-2].startswith(f"| Prompt tokens | {tokens:,.0f} (")
    assert tool_names(model.requests[2]) == ["read_file", "run_command"] and f"{path}:21:" in model.results(3)[0]
