"""An answer that looks whole names what it could not see, and says when time ran out."""

import os

import pytest
from files.test_secrets import MATERIAL, PEM

from vera import Vera, deadline
from vera.deadline import Deadline
from vera.files.source import MAX_DATA_BYTES, MAX_FILE_BYTES
from vera.tools.dispatch import dispatch
from vera.workspace.call import Call

SKIPPED = "Skipped files that could change this answer"
CALLER = "from lib import target\ntarget()\n"


@pytest.fixture
def lib(project):
    return project.write("lib.py", "def target():\n    pass\n\n\ndef other():\n    pass\n").commit()


def test_a_large_source_file_is_searched(lib):
    lib.write("big.py", CALLER + ("#" * 99 + "\n") * (MAX_DATA_BYTES // 100 + 1))
    assert lib.places("references", "target") == [("big.py", 1), ("big.py", 2)]


@pytest.mark.parametrize(
    ("path", "rest", "why"),
    [
        ("huge.py", "#\n" * (MAX_FILE_BYTES // 2), "too large"),
        ("nul.py", "# \0\n", "it holds NUL bytes"),
        ("keyed.py", f'KEY = """{PEM}"""\n', "it holds a key"),
        (os.fsdecode(b"caf\xe9.py"), "", "its name is not UTF-8"),
        (
            "crash.py",
            "".join(" " * depth + "if a:\n" for depth in range(520)) + " " * 520 + "'a'\n",
            "it could not be parsed",
        ),
    ],
    ids=range(5),
)
def test_a_skipped_file_is_named_where_it_holds_the_name_and_only_there(lib, path, rest, why):
    lib.write(path, CALLER + rest)
    for command in (
        ("references", "target"),
        ("structural", "defs", "lib.target"),
        ("structural", "defs", f"{path}:900"),
        ("impact", "target"),
        ("dead-code",),
    ):
        assert f".py ({why})" in lib.text(*command), command
    assert (SKIPPED in lib.text("grep", r"target\(\)$")) == (path != "crash.py")
    assert [hit["symbol_name"] for hit in lib.json("dead-code")] == ["other"]
    quiet = [
        ("references", "other"),
        ("grep", "other"),
        ("references", "target", "--path", "lib.py"),
        ("search", "target"),
    ]
    for command in (*quiet, ("grep", MATERIAL[:20].replace("+", "."))):
        assert SKIPPED not in lib.text(*command), command


def test_what_cannot_be_read_is_named_and_what_was_excluded_is_not(lib):
    for path in ("locked.py", "closed/a.py", "hidden.py", ".env"):
        lib.write(path, CALLER)
    lib.write(".veraignore", "hidden.py\n").write("logo.png", b"\0\0\0\0\1target").write("yarn.lock", "left-pad\n")
    for path in ("locked.py", "closed", "hidden.py"):
        (lib.root / path).chmod(0)
    for command in (("references", "target"), ("dead-code",), ("grep", "target")):
        first = lib.text(*command, unprivileged=True).splitlines()[0]
        assert first == f"{SKIPPED}: closed/ (unreadable), locked.py (unreadable)."
    assert "yarn.lock (a lock file)" in lib.text("grep", "left-pad")


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("package.json", '{"name": "a",\n}', "package.json is not valid JSON (Expecting property name"),
        ("web/tsconfig.json", '// Note\n{"a": [1,],\n"b"}', "delimiter: line 3"),
        ("pyproject.toml", "[project\n", "pyproject.toml is not valid TOML"),
    ],
)
async def test_an_invalid_manifest_is_named_once_with_the_cause(lib, path, text, cause):
    lib.write(path, text).write("tests/fixtures/package.json", "{").write("tsconfig.base.json", '{/* a */ "b": 1,}')
    for command in (("overview",), ("references", "target"), ("impact",)):
        answer = lib.text(*command)
        assert answer.count("not valid") == answer.count(cause) == 1
    async with lib.server() as agent:
        assert [cause in await agent.call("find_references", symbol="target") for _ in range(2)] == [True, False]


class Clock:
    """It stands still until it has been read so many times, and then jumps."""

    def __init__(self, readings, jump):
        self.readings, self.jump = readings, jump

    def monotonic(self):
        self.readings -= 1
        return 1e12 + (self.jump if self.readings < 0 else 0)


@pytest.mark.parametrize("jump", [7, 17.5], ids=["one slow file", "out of time"])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("find_references", {"symbol": "expiry_cutoff", "depth": 4}),
        ("find_references", {"symbol": "login", "callees": True}),
        ("find_references", {}),
        ("get_overview", {}),
        *(("structural_search", {"kind": kind}) for kind in ("routes", "env", "unused")),
    ],
)
def test_whenever_time_runs_out_the_answer_is_whole_or_says_that_it_is_not(
    shop, isolated, monkeypatch, tool, arguments, jump
):
    shop.write("src/client.js", "function signIn() { return fetch('/login', {method: 'POST'}) }\n").commit()
    shop.write("src/auth/session.py", (shop.root / "src/auth/session.py").read_text().replace("now - TTL", "now"))
    with Vera(shop.root) as vera:

        def ask(clock):
            monkeypatch.setattr(deadline, "time", clock)
            return dispatch(vera.workspace, tool, arguments, Call(Deadline(17)))

        whole = ask(Clock(10**9, 0)).text
        vera.workspace.close_repositories()
        ask(counting := Clock(10**9, 0))
        total, cut_short = 10**9 - counting.readings, 0
        for readings in range(1, total, -(-total // 12)):
            vera.workspace.close_repositories()
            answer = ask(Clock(readings, jump))
            is_partial = any(notice.startswith("Partial answer") for notice in answer.notices)
            assert is_partial or answer.text == whole
            if arguments.get("kind") == "unused":
                assert all(hit.symbol_name in whole for hit in answer.hits)
            assert ask(Clock(10**9, 0)).text == whole
            cut_short += is_partial
    assert cut_short or jump == 7


def test_one_file_gets_only_its_share_of_a_call(monkeypatch):
    monkeypatch.setattr(deadline, "time", clock := Clock(10**9, 7))
    call = Deadline(17)

    def endless():
        yield "first"
        clock.readings = 0
        call.check()

    assert (call.gather(endless(), "page.html"), call.gather(["more"], "page.html")) == (["first"], [])
    assert (call.gather(["all"], "app.py"), call.slow_files, call.ran_out) == (["all"], ["page.html"], False)


def test_a_saved_web_page_costs_no_caller(shop):
    script = "".join(f"function f{n}(url){{return f{n + 1}(url+'/login')}};" for n in range(400))
    shop.write("tests/data/page.html", "<p>\n" * 500 + f"<script>{script}f0('/login')</script>\n")
    shop.write("src/client.js", "function signIn() { return fetch('/login', {method: 'POST'}) }\n")
    answer = shop.text("references", "login", "--depth", 2)
    assert "signIn src/client.js:1" in answer and "Partial" not in answer
