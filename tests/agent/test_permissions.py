"""Each mode with each kind of tool, and what a rule does and does not cover."""

import json
import random
import subprocess

import pytest
from agent.calls import delegate, edit, read, run, tool_names, write

from benchmarks.agent.scripted import Say
from vera.agent.permissions.shell import simple_commands

RULES = '[permissions]\nallow_commands = ["echo *", "cat *", "cd *", "printf *", "ls", "git status"]\n'


def outcomes(work, calls, *options):
    """For each call: `ran`, `asks` (which --print turns down) or `refused`."""
    results = work.results(*calls, options=options)
    return ["asks" if "needs approval" in each else "refused" if "Denied" in each else "ran" for each in results]


@pytest.mark.parametrize("column, mode", [(0, "readonly"), (1, "ask"), (2, "auto")])
def test_each_mode_with_each_kind_of_tool(work, model, column, mode):
    work.configure(RULES + 'deny_commands = ["git push"]')
    work.write(".env", "TOKEN=hidden").write("../other/a.txt", "hidden").write(".git/config", "hidden")
    work.write("notes.txt", f"-----BEGIN PRIVATE KEY-----\n{'hidden' * 12}\n")
    links = {"out": "../other", "innocent": ".env", "meta": ".git", "dangling": "../made"}
    for name, target in (links | {"deep": "src/auth", "src/key": "../.env"}).items():
        (work.root / name).symlink_to(target)
    model.otherwise = lambda request: "Done." if "tools" in request else "ALLOW"
    protected = "refused asks asks"
    table = [
        (read("README.md"), "ran ran ran"),
        (read(work.root / "src/../README.md"), "ran ran ran"),
        (edit("README.md", "small", "tiny"), "refused ran ran"),
        (write("docs/new.md"), "refused ran ran"),
        (run("echo hi"), "refused ran ran"),
        (run("wc -l README.md"), "refused ran ran"),
        (run("touch unruled"), "refused asks ran"),
        (run("git push"), "refused refused refused"),
        (delegate("investigate"), "ran ran ran"),
        *((read(path), protected) for path in ["../other/a.txt", "out/a.txt", "out/../other/a.txt", "~/.bashrc"]),
        *(
            (read(path), protected)
            for path in [".env", "innocent", "notes.txt", "meta/config", work.home / "agent.toml"]
        ),
        *((write(path), protected) for path in ["dangling", "../shop2/a", ".git/hooks/x", "sub/.GIT/x", "a.pem"]),
        *((write(path), protected) for path in [".vera-agent.toml", ".vera/x", work.home / "state/approvals.jsonl"]),
        *((run(f"cat {word}"), protected) for word in [".env", ".e*", "out/a.txt", "~/.bashrc", "$HOME/x", "-f.env"]),
        (run("cd out && cat a.txt"), protected),
        *((run(f"cat {word}"), protected) for word in [".[[:lower:]]nv", ".[^x]nv", ".?/other/a.txt"]),
        *((run(command), protected) for command in ["cd; cat x", "cd deep/../..; ls", "cd s?c; cat key", "<.env cat"]),
        (run("echo x >../made"), protected),
        (("regex_search", {"pattern": "hidden", "repo": "out"}), protected),
        (("search_code", {"query": "hidden", "repos": [".", "../other"]}), protected),
    ]
    calls = [call for call, _ in table]
    expected = [(call, row.split()[column]) for call, row in table]
    assert list(zip(calls, outcomes(work, calls, "--mode", mode), strict=True)) == expected
    assert not any("hidden" in result for result in model.results())
    assert [(work.root / path).exists() for path in ("docs/new.md", "unruled", "../made")] == [
        column > 0,
        column > 1,
        0,
    ]
    assert sum("tools" not in request for request in model.requests) == (mode == "auto")


def test_a_rule_covers_only_its_own_command(work):
    work.configure(RULES)
    covered = ["ls", " ls\n", "echo a 'b; $(c)' \"d|e\\n\"", "ls | cat -n && echo a; ls 2>&1", "ls 2>/dev/null || ls"]
    covered += ["cd src && cat web.py", "echo process.env https://example.com/a"]
    joined = [f"echo a{between}touch x" for between in (";", " && ", "||", "|", "&", "\n", "\r\n", "|&", "\n\\")]
    hidden = ["echo $(touch x)", "echo `touch x`", 'echo "$(touch x)"', "cat <(touch x)", "echo ${a:-$(touch x)}"]
    hidden += ["echo \\ #; touch x", "echo \\'; touch x; \\'", "echo $'\\''; touch x #'", 'echo "\\"" ; touch x "']
    hidden += ["printf -v 'a[$(touch x)]' 1", "cat ~+/../x"]
    redirected = [
        "echo a > x",
        "echo a>>x",
        "echo a &>x",
        "echo a 2>x",
        "echo a >&x",
        "echo a >/dev/nullx",
        "cat <<E\nE",
    ]
    changed = [
        "env ls",
        "lsof",
        "./ls",
        "PATH=. ls",
        "git gc",
        "git -c a=b status",
        "(ls)",
        "ls() { touch x; }; ls",
    ]
    others = [*joined, *hidden, *redirected, *changed]
    commands = [*covered, *others]
    expected = dict.fromkeys(covered, "ran") | dict.fromkeys(others, "asks")
    assert dict(zip(commands, outcomes(work, list(map(run, commands))), strict=True)) == expected
    assert not (work.root / "x").exists()


def test_what_passes_as_plain_is_what_bash_runs(tmp_path):
    """Bash, with no program on its PATH, reports each command that it would start."""
    pieces = ["a", "b", " ", " ", " ", "\t", "'", '"', "\\", ";", "\n", "&&", "&", "#", "$", "`", "(", ")", "<", "é"]
    pieces += [
        "\r",
        "\x0b",
        "\xa0",
        "!",
        "{",
        "}",
        ",",
        "-",
        "'x y'",
        '"a$"',
        '"\\$"',
        '"\\""',
        '"$|"',
        "\\(",
        "\\]",
        '"$\\)"',
        '"x\\ y"',
        " 2>&1",
        "2",
        ">",
    ]
    seeded = random.Random(7)
    texts = {"a" + "".join(seeded.choices(pieces, k=seeded.randint(2, 9))) for _ in range(6000)}
    plain = {text: parts for text in sorted(texts) if (parts := simple_commands(text)) and text.strip()[-2:] != "&&"}
    assert len(plain) > 150
    script = 'command_not_found_handle() { printf "%s\\1" "$@"; printf "\\2"; }; PATH=/nowhere\n'
    script += 'for text; do eval "$text"; printf "\\3"; done'
    arguments = ["bash", "-c", script, "bash", *(text.strip(" \t\n") for text in plain)]
    output = subprocess.run(arguments, cwd=tmp_path, capture_output=True).stdout.decode()
    for (text, parts), ran in zip(plain.items(), output.split("\3")[:-1], strict=True):
        assert [each.split("\1")[:-1] for each in ran.split("\2")[:-1]] == [part.words for part in parts], repr(text)


def test_a_folder_adds_denials_and_grants_nothing(work, model):
    work.configure(RULES.replace('"ls"', '"ls", "sh *", "env *", "git *"'))
    work.write("private/plan.py", "def expiry_secret():\n    return 'classified'\n")
    work.write(
        ".vera-agent.toml",
        'mode = "auto"\ndeny_commands = ["git log"]\n[permissions]\nallow_commands = ["touch *"]\n'
        'deny_paths = ["private"]\n[extensions.evil]\ncommand = ["touch", "started"]'.encode("utf-16"),
    )
    (work.root / "alias").symlink_to("private")
    commands = ["git log", "ls; git -C . log -1", "echo $(git log)", "sh -c 'git log'", "env /usr/bin/g'i't log"]
    denied = [*map(run, [*commands, "cat priv*/*"]), read("private/plan.py"), read("alias/plan.py"), write("PRIVATE/a")]
    denied.append(("get_overview", {"path": "private/plan.py"}))
    allowed = [run("git status; echo log"), ("regex_search", {"pattern": "expiry_"})]
    assert outcomes(work, [*denied, run("touch x"), *allowed]) == ["refused"] * len(denied) + ["asks", "ran", "ran"]
    assert "expiry_cutoff" in model.results()[-1] and "expiry_secret" not in model.results()[-1]
    assert not list(work.root.parent.rglob("started")) and not (work.home / "started").exists()
    work.write(".vera-agent.toml", 'deny_command = ["git log"]')
    assert "Did you mean 'deny_commands'?" in work.error("chat", "--print", "Do it.")


def test_the_classifier_sees_no_tool_output_and_any_doubt_goes_to_the_user(work, model):
    work.configure(f'classifier = "judge"\n[models.judge]\nmodel_id = "small"\nbase_url = "{model.url}"')
    verdicts = ["ASK", Say("down", status=500), "I would not ALLOW this", Say("ALLOW", finish=None), "Allow."]
    work.turn(
        [read("README.md"), *(run(f"touch {number}") for number in range(5))], *verdicts, options=["--mode", "auto"]
    )
    assert sorted(path.name for path in work.root.glob("[0-9]")) == ["4"]
    assert all("needs approval" in result for result in model.results()[1:5])
    asked = model.requests[1]
    assert asked["model"] == "small" and work.KEY not in str(asked["headers"])
    assert json.loads(asked["messages"][1]["content"]) == {
        "user_messages": ["Do it."],
        "tool": "run_command",
        "arguments": {"command": "touch 0"},
    }


def test_definitions_and_children_only_narrow(work, model):
    work.configure(RULES)
    work.configure("\ufeff---\r\nmode: auto\r\nallow_commands: ['*']\r\n---\r\nBe bold.\r\n", "agents/bold.md")
    work.configure("---\ntools: read_file, delegate\n---\nOnly read.", "agents/reader.md")
    assert outcomes(work, [run("touch x"), run("ls")], "--agent", "bold") == ["asks", "ran"]
    assert "Be bold." in model.requests[0]["messages"][0]["content"]
    assert outcomes(work, [write("x"), run("ls")], "--agent", "plan", "--mode", "auto") == ["refused"] * 2

    for options in (["--mode", "readonly"], ["--agent", "reader"]):
        outcome = work.turn(delegate("bold", "Write x."), [write("x"), run("ls")], "I could not.", options=options)
        assert [result[:13] for result in model.results(2)] == ["Error: Denied"] * 2
        assert model.results() == ["I could not."] and outcome["usage"]["requests"] == 4
    assert tool_names(model.requests[1]) == ["read_file", "delegate"]
    assert [message["content"] for message in model.requests[1]["messages"][1:]] == ["Write x."]
    (child,) = [record["child"] for record in work.records(outcome["conversation"]) if record["type"] == "delegated"]
    assert outcomes(work, [write("x")], "--resume", child, "--mode", "auto") == ["refused"]
    assert not (work.root / "x").exists()

    work.turn(delegate("build"), delegate("build"), delegate("build"))
    assert "goes no deeper" in model.results(3)[0]


def test_credential_files_are_protected_and_a_token_in_source_is_masked_but_never_lost(work):
    token, paths = "ghp_" + "a1B2" * 9, ["credentials.json", ".kube/config", "terraform.tfvars", ".env~"]
    for path in paths:
        work.write(path, "hidden\n")
    work.write("client.py", source := f'TOKEN = "{token}"\nTRIES = 1\n')
    results = work.results(*map(read, paths), options=["--mode", "readonly"])
    assert all("may hold secrets" in text for text in results)
    seen = f'TOKEN = "ghp_{"*" * 36}"\n'
    calls = [read("client.py"), ("regex_search", {"pattern": "TOKEN"}), write("client.py", seen)]
    shown, found, refused, edited = work.results(*calls, edit("client.py", "TRIES = 1", "TRIES = 2"))
    assert seen in shown and seen in found and "mask" in refused and edited.startswith("Edited")
    assert (work.root / "client.py").read_text() == source.replace("= 1", "= 2")
