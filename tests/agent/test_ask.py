"""`vera ask`, and the commands' first words to a user who has set nothing up."""

import subprocess
import sys

from agent.calls import read, run, tool_names, write

from vera.agent.citations import find_places
from vera.tools.operations import TOOLS


def test_each_citation_is_checked_against_the_files_and_what_was_shown(work, model):
    def answer(request):
        work.write("src/price.ts", "// moved\n" * 3)
        return (
            "See src/auth/session.py:20-23, `session.py:21`, src/auth/session.py:12 and src/auth/session.py:20-900. "
            "Also src/web.py:1-2, src/web.py:2-9, src/price.ts:1, README.md:1, src/gone.py:3, ../x.py:1, at 12:30."
        )

    searches = [("structural_search", {"kind": "definitions", "query": "SessionStore.purge"})]
    model.will([*searches, read("src/web.py", end=3), read("src/price.ts"), write("new.txt"), run("ls")], answer)
    outcome = work.json("ask", "how do sessions expire?")
    assert [tuple(each.values()) for each in outcome["citations"]] == [
        ("src/auth/session.py", 20, 23, True, ""),
        ("src/auth/session.py", 21, 21, True, ""),
        ("src/auth/session.py", 12, 12, False, "the model was not shown these lines"),
        ("src/auth/session.py", 20, 900, False, "the model was not shown these lines"),
        ("src/web.py", 1, 2, True, ""),
        ("src/web.py", 2, 9, False, "the model was not shown these lines"),
        ("src/price.ts", 1, 1, False, "the file has changed since"),
        ("README.md", 1, 1, False, "the model was not shown this file"),
        ("src/gone.py", 3, 3, False, "no such file in the repository"),
        ("../x.py", 1, 1, False, "no such file in the repository"),
    ]
    assert list(outcome["citations"][0])[:4] == ["file_path", "line_start", "line_end", "verified"]
    sent = sum(request["tokens"] for request in model.requests)
    assert outcome["usage"] == {"input_tokens": sent, "output_tokens": 20, "requests": 2, "tool_calls": 5}
    assert tool_names(model.requests[0]) == [*TOOLS, "read_file"]
    assert model.requests[0]["headers"]["authorization"] == f"Bearer {work.KEY}"
    assert [result[:13] for result in model.results()[-2:]] == ["Error: Denied"] * 2
    assert not (work.root / "new.txt").exists()

    work.commit()
    calls = [("get_overview", {"path": "src/auth/session.py"}), ("find_references", {"symbol": "create_session"})]
    model.will(calls, "\x1b]0;title\x07src/auth/session.py:25-28, src/web.py:11 and src/web.py:3")
    assert work.text("ask", "-", input="who counts?", cwd="src").splitlines() == [
        "\\x1b]0;title\\x07src/auth/session.py:25-28, src/web.py:11 and src/web.py:3",
        "",
        "Citations:",
        "  src/auth/session.py:25-28  verified",
        "  src/web.py:11  verified",
        "  src/web.py:3  NOT VERIFIED: the model was not shown these lines",
    ]
    assert model.requests[0]["messages"][-1]["content"] == "who counts?"


def test_the_ways_of_writing_a_citation(project):
    project.write("app/[id]/my page.tsx", "x\n").write("Makefile", "x\n")
    text = (
        f"(app/[id]/my page.tsx:1) **Makefile:2** [a](a/b.py#L3-L4) `c.py`:5–6 {project.root}/d.py:7,9-10 ./e.py:1:30 "
        "http://example.com:8080/x localhost:3000 127.0.0.1:80 ratio 3:1 x[1:2]"
    )
    assert find_places(text, project.root) == [
        ("app/[id]/my page.tsx", 1, 1),
        ("Makefile", 2, 2),
        ("a/b.py", 3, 4),
        ("c.py", 5, 6),
        ("d.py", 7, 7),
        ("d.py", 9, 10),
        ("e.py", 1, 1),
    ]


def test_bad_input_is_refused_with_a_remedy(work, model):
    assert "Set VERA_COMPLETION_BASE_URL, VERA_COMPLETION_MODEL_ID" in work.error(
        "ask", "why", env={"VERA_COMPLETION_BASE_URL": "", "VERA_COMPLETION_MODEL_ID": ""}
    )
    assert "Did you mean 'plan'?" in work.error("chat", "--agent", "pan", "--print", "x")
    assert "no conversation '../x'" in work.error("chat", "--resume", "../x", "--print", "x")
    assert "Put it in a file" in work.error("ask", "-", input="word " * 100_000)
    assert "--print" in work.error("chat")
    work.configure('[limits]\nstep = 3\n[models.a]\nmodel_id = "x"\napi_key = "sk-misplaced"')
    error = work.error("ask", "why")
    assert "agent.toml" in error and "limits.step" in error and "sk-misplaced" not in error
    assert not model.requests


def test_search_imports_none_of_it_and_the_commands_name_the_missing_extra(work):
    program = (
        "import sys; from vera import cli; import vera.cli.mcp, vera.cli.queries;"
        "[cli.group.get_command(None, name) for name in ('ask', 'chat', 'acp')];"
        "print([name for name in sys.modules if name.startswith(('vera.agent', 'pydantic_ai', 'prompt_toolkit'))]);"
        "sys.modules['pydantic_ai'] = None; cli.main()"
    )
    done = subprocess.run([sys.executable, "-c", program, "ask", "why"], env=work.env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "[]\n")
    assert "pip install '.[agent]'" in done.stderr


def test_a_trace_proves_its_lines_and_shows_none_of_a_denied_file(work, model):
    work.write("private/plan.py", "from web import login\ndef enter():\n    return login('classified')\n")
    work.write(".vera-agent.toml", '[permissions]\ndeny_paths = ["private"]\n')
    model.will([("search_code", {"queries": ["enter", "expiry_cutoff"], "trace": True})], "src/web.py:10, src/web.py:1")
    citations = work.json("ask", "how does a login purge sessions?")["citations"]
    assert [each["verified"] for each in citations] == [True, False]
    assert "with trace" in model.requests[0]["messages"][0]["content"]
    assert "store.purge(0)" in model.results()[-1] and "classified" not in model.results()[-1]
