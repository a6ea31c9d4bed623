"""The file and command tools, as the model meets them."""

import re
from pathlib import Path

from agent.calls import edit, is_alive, read, run, system_prompt, write

from benchmarks.agent.drivers import end_host, wait_until


def test_an_edit_keeps_the_encoding_line_ends_and_mode(work):
    french = "# Le café est déjà prêt, à côté de la fenêtre où l'été s'arrête.\nx = 1\ny = 2\n"
    japanese = "# これは日本語のコメントです。設定を読み込みます。\nx = 1\ny = 2\n"
    forms = {
        "crlf.py": lambda text: text.replace("\n", "\r\n").encode(),
        "cr.py": lambda text: text.replace("\n", "\r").encode(),
        "bom.py": lambda text: text.encode("utf-8-sig"),
        "utf16.py": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-be"),
        "cp1252.py": lambda text: text.encode("cp1252"),
        "mixed.py": lambda text: b"top\n" + text.replace("\n", "\r\n").encode() + b"end",
    }
    for name, save in forms.items():
        work.write(name, save(french))
    work.write("sjis.py", japanese.encode("shift_jis"))
    (work.root / "crlf.py").chmod(0o751)
    results = work.results(
        *(call for name in forms for call in (read(name), edit(name, "x = 1\ny = 2", "x = 'é'\nz = 0\ny = 3"))),
        edit("sjis.py", "設定", "文書"),
        edit("cp1252.py", "z = 0", "z = '日'"),
        write("bom.py", french),
    )
    assert all("Le café est déjà prêt" in shown and "\r" not in shown for shown in results[0:12:2])
    assert "lacks '日'" in results[-2]
    edited = french.replace("x = 1\ny = 2", "x = 'é'\nz = 0\ny = 3")
    for name, save in forms.items():
        assert (work.root / name).read_bytes() == save(french if name == "bom.py" else edited), name
    assert (work.root / "sjis.py").read_bytes() == japanese.replace("設定", "文書").encode("shift_jis")
    assert (work.root / "crlf.py").stat().st_mode & 0o777 == 0o751


def test_an_edit_needs_one_match_in_a_file_that_has_not_changed(work, model):
    def meddle(request):
        work.write("a.txt", "one\naaa\nmine\n")
        return [edit("a.txt", "one", "1"), write("a.txt"), read("a.txt"), edit("a.txt", "one", "1")]

    work.write("a.txt", "one\naaa\n")
    first = [write("a.txt"), read("a.txt"), edit("a.txt", "aa", "b"), edit("a.txt", "two", "2")]
    outcome = work.turn(first, meddle, edit("a.txt", "1", "uno"))
    expected = ["not read it", "1: one", "more than once", "does not occur", "has changed", "has changed", "3: mine"]
    for result, words in zip(model.results(), [*expected, "Edited a.txt:1", "Edited a.txt:1"], strict=True):
        assert words in result
    assert (work.root / "a.txt").read_text() == "uno\naaa\nmine\n"

    work.write("a.txt", "uno\n")
    assert "has changed" in work.results(edit("a.txt", "uno", "1"), options=["--resume", outcome["conversation"]])[0]


def test_the_model_learns_what_its_edit_reached(work, model):
    work.commit()
    change = edit("src/auth/session.py", "def purge(self, now)", "def purge(self, now, limit)")
    assert "src/web.py" in work.results(change, ("find_references", {}))[1]
    assert "find_references without symbol" in system_prompt(model.requests[0])


def test_bad_calls_go_back_to_the_model(work):
    work.write("image.png", b"\x89PNG\0\0\0").write("long.txt", "line\n" * 20_000)
    cases = {
        "not valid JSON": ("read_file", '{"path": '),
        "not a JSON object": ("read_file", "[1]"),
        "path: Field required": ("read_file", ""),
        "start: Input should be a valid integer": read("README.md", start="top"),
        "file: Extra inputs": ("read_file", {"path": "README.md", "file": "x"}),
        "Did you mean 'read_file'?": ("read", {}),
        "Did you mean 'query'?": ("search_code", {"querry": "x"}),
        "no file nothing.py": read("nothing.py"),
        "isn't a regular file": read("src"),
        "isn't text": read("image.png"),
        "has lines 1 to 7": read("README.md", start=50),
        "cannot hold NUL": read("a\0b"),
        "Cannot write README.md/x": write("README.md/x"),
        "old: String should have at least 1": edit("README.md", "", "x"),
        "Give it as path": ("search_code", {"query": "x", "repo": "src"}),
        "Unknown agent": ("delegate", {"agent": "nobody", "task": "x"}),
    }
    *errors, long = work.results(*cases.values(), read("long.txt", start="2", end=None))
    for error, words in zip(errors, cases, strict=True):
        assert error.startswith("Error: ") and words in error
    assert re.fullmatch(r"long.txt:2-(\d+) of 20000 lines\n2: line\n.*\n\1: line\nNext: start=\d+", long, re.DOTALL)


def test_commands_are_bounded_and_lack_the_keys(work):
    allowed = '[permissions]\nallow_commands = ["*"]\n'
    work.configure(f'[limits]\noutput_chars = 2000\n{allowed}[models.other]\nmodel_id = "x"\napi_key_env = "MY_TOKEN"')
    work.env |= {"MY_TOKEN": "token-of-the-other", "COPY": f"Bearer {work.KEY}", "ANTHROPIC_API_KEY": "x", "KEPT": "1"}
    work.write("slow.sh", "sleep 60 & echo $! > pid; echo begun; wait").write("fail.sh", "cat; echo no >&2; exit 3")
    end_host(work.home)  # an earlier test's host is a fork, which shows its parent's environment
    work.starts_cold = True
    work.write("parent.sh", 'ps eww -p $(cat "$VERA_HOME"/state/*.lock)')
    env, parent, failed, long = work.results(*map(run, ["env", "sh parent.sh", "sh fail.sh", "seq 9999"]))
    assert "KEPT=1" in env and "VERA_HOME" in parent
    assert not re.search(f"{work.KEY}|token-of-the-other|ANTHROPIC", env + parent)
    assert failed == "Error: no\nExit status 3."
    assert len(long) < 2400 and long.startswith("1\n2\n") and long.endswith("9998\n9999")
    whole = Path(re.search(r"is in (.+) …", long)[1])
    assert whole.read_text().split() == [str(number) for number in range(1, 10_000)]
    assert work.results(read(whole, start=5000, end=5000), options=["--resume"])[0].endswith("5000: 5000")
    work.configure(f"[limits]\ncommand_seconds = 1\n{allowed}")
    assert work.results(run("sh slow.sh")) == ["Error: begun\nStopped at the time limit of 1 s."]
    wait_until(lambda: not is_alive(work.root / "pid"))
