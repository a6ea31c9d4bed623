"""The command line: filters, output, paging, errors and the indexing commands."""

import json
import os
import pty
import re
import signal
import subprocess

import pytest
from harness import VERA, Project

SESSION, WEB, TEST = "src/auth/session.py", "src/web.py", "tests/test_session.py"


def files(project, *arguments, **options):
    return sorted({hit["file_path"] for hit in project.json("grep", *arguments, "-n", 99, **options)})


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--path", "./src/"], [SESSION, WEB]),
        (["--path", "src\\auth", "--path", "*.md"], ["README.md", SESSION]),
        (["--path", "{src,tests}/*.py"], [WEB]),
        (["--path", "ROOT/src/web.py"], [WEB]),
        (["--lang", "MD"], ["README.md"]),
        (["--scope", "docs"], ["README.md"]),
        (["--type", "method"], [SESSION]),
    ],
)
def test_filters(indexed_shop, flags, expected):
    flags = [flag.replace("ROOT", str(indexed_shop.root)) for flag in flags]
    assert files(indexed_shop, "-i", "session", *flags) == expected


def test_a_path_is_read_from_the_working_folder(indexed_shop):
    assert files(indexed_shop, "import", "--path", ".", cwd="src/auth") == [SESSION]


def test_git_scopes(shop):
    shop.git("switch", "-qc", "feature")
    shop.write("committed.py", "marker = 1\n").commit()
    shop.git("switch", "-q", "main")
    shop.write("src/web.py", "marker = 2\n").commit()
    shop.git("switch", "-q", "feature")
    shop.write("untracked.py", "marker = 3\n")
    assert files(shop, ".", "--changed") == ["untracked.py"]
    assert files(shop, ".", "--base", "main") == ["committed.py", "untracked.py"]
    assert files(shop, ".", "--since", "main") == ["committed.py", WEB, "untracked.py"]


def test_generated_files_are_left_out_with_a_count(project):
    project.write("a.js", "checkout()\n").write("app.min.js", "x=1;" * 5000 + "checkout()" + "y=2;" * 5000)
    assert project.text("grep", "checkout").startswith("Generated files left out: 1")
    assert project.text("references", "checkout").startswith("Generated files left out: 1")
    assert project.text("grep", "refund").startswith("Found no")
    text = project.text("grep", "checkout", "--include-generated")
    assert text.index("a.js") < text.index("app.min.js")
    assert text.count("checkout()") == 2 and len(text) < 500


def test_many_matches_fit_the_budget_and_page_without_gaps(project):
    project.write("many.txt", "".join(f"needle number {n} in a long row of hay\n" for n in range(1, 5001)))
    first = project.text("grep", "needle", "-n", 1000)
    shown = int(re.search(r"Matching lines: 5,000\. Showing 1-(\d+)\. Next: offset=\1\n$", first)[1])
    assert 100 < shown < 1000 and len(first) <= 8001
    assert project.places("grep", "needle", "--offset", shown, "-n", 1) == [("many.txt", shown + 1)]
    assert len(project.json("grep", "needle", "-n", 9999)) == 5000


def test_long_bodies_are_shortened_before_a_hit_is_dropped(project):
    body = "".join(f"    total = total + weight_of_item_number_{n}\n" for n in range(400))
    for name in "abcde":
        project.write(f"{name}.py", f"def weigh(total):\n{body}")
    text = project.text("structural", "defs", "weigh")
    assert len(text) <= 8001
    assert text.count("function:weigh\ndef weigh(total):") == len(re.findall(r"… lines \d+-401 omitted …", text)) == 5


def test_backticks_newlines_and_escapes_stay_inside_their_block(project):
    project.write("a`b\nc.py", 'def odd():\n    """\n````\n\x1b[2J"""\n')
    assert project.text("structural", "defs", "odd").splitlines()[:6] == [
        "`````a\\x60b\\nc.py:1-4 function:odd",
        "def odd():",
        '    """',
        "````",
        '\\x1b[2J"""',
        "`````",
    ]


def test_also_adds_a_repository(indexed_shop, tmp_path):
    Project(tmp_path / "library", tmp_path / "home").write("lib.py", "def purge(): pass\n")
    hits = indexed_shop.json("structural", "defs", "purge", "--also", tmp_path / "library")
    assert [(hit["repo"], hit["file_path"]) for hit in hits] == [("library", "lib.py"), ("shop", SESSION)]


def test_an_empty_result_says_what_was_searched(indexed_shop):
    text = indexed_shop.text("grep", "purge", "--scope", "docs")
    assert text.startswith(f"Found no matching line in 1 file of {indexed_shop.root}. Loosen scope.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "x", "--repo", "missing"], "There is no folder 'missing'. Give"),
        (["search", "x", "--lang", "rustt"], "Did you mean 'rust'?"),
        (["search", ""], "The query is empty. Give"),
        (["grep", "a(b"], "Invalid regex: missing ) at position 3."),
        (["grep", "x", "--since", "nope"], "Unknown git revision 'nope'. Name"),
        (["grep", "x", "--changed", "--base", "main"], "exclude each other"),
        (["structural", "defs"], "needs a query"),
    ],
)
def test_bad_input_gets_one_line_with_a_remedy(indexed_shop, arguments, message):
    assert message in indexed_shop.error(*arguments)


def test_usage_errors_exit_with_2(project):
    assert "Did you mean 'search'?" in project.error("serch", "x", status=2)
    assert "--limit" in project.error("search", "x", "--limt", "3", status=2)


def test_the_index_remembers_its_options_and_reads_only_what_changed(shop):
    assert shop.json("index", "--exclude", "tests/", "--full-text-only")["file_count"] == 5
    shop.write(WEB, "changed = True\n").write("tests/test_more.py", "x = 1\n")
    os.utime(shop.root / SESSION)
    summary = shop.json("update")
    assert (summary["file_count"], summary["files_read"]) == (5, 1)
    assert shop.json("explain-path", TEST)["pattern"] == "tests/"
    assert shop.json("index", "--reset-options")["file_count"] == 7


def test_watch_follows_edits_and_stops_cleanly_on_ctrl_c(shop):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"
    with subprocess.Popen([*VERA, "watch", "--json"], cwd=shop.root, env=shop.env, **pipes) as watch:
        try:
            assert "Watching" in watch.stderr.readline()
            watch.stdout.readline()
            shop.write("src/new.py", "x = 1\n")
            assert json.loads(watch.stdout.readline()) == {"files_read": 1, "files_removed": 0}
        finally:
            watch.send_signal(signal.SIGINT)
        try:
            assert (watch.wait(30), watch.stderr.read().strip()) == (130, "")
        finally:
            watch.kill()


def test_a_closed_pipe_is_quiet(indexed_shop):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [*VERA, "grep", "."]
    done = subprocess.run(
        command, cwd=indexed_shop.root, env=indexed_shop.env, stdout=write_end, stderr=subprocess.PIPE
    )
    os.close(write_end)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_is_turned_off(indexed_shop, no_color, is_coloured):
    screen, terminal = pty.openpty()
    env = indexed_shop.env | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run([*VERA, "structural", "defs", "expiry_cutoff"], cwd=indexed_shop.root, env=env, stdout=terminal)
    shown = os.read(screen, 9999)
    os.close(screen)
    os.close(terminal)
    assert b"now - TTL" in re.sub(rb"\x1b\[[\d;]*m", b"", shown)
    assert (b"\x1b[" in shown) == is_coloured


def test_version_timing_and_completion(indexed_shop):
    assert re.fullmatch(r"vera \d+\.\d+\.\d+\n", indexed_shop.text("--version"))
    assert re.match(r"Timing: refresh [\d.]+ ms, search ", indexed_shop.run("--timing", "grep", "x").stderr)
    assert "_VERA_COMPLETE" in indexed_shop.text("completion", "zsh")
    asking = {"_VERA_COMPLETE": "bash_complete", "COMP_WORDS": "vera grep --scope t", "COMP_CWORD": "3"}
    assert indexed_shop.text(env=asking) == "plain,tests\n"


def test_a_closed_stdin_is_an_empty_one(project):
    done = project.run("config", "set", "model", preexec_fn=lambda: os.close(0))
    assert done.returncode != 0 and "Traceback" not in done.stderr
