"""`vera chat`, through a pseudo-terminal. Each assertion is on the screen that a terminal makes of its output."""

import re
import signal
import threading

import pytest
from agent.calls import delegate, edit, is_alive, last_said, read, run, system_prompt, tool_names, write

from benchmarks.agent.drivers import (
    CTRL_C,
    CTRL_D,
    CTRL_E,
    CTRL_O,
    CTRL_U,
    ENTER,
    ESC,
    SHIFT_TAB,
    TAB,
    UP,
    end_host,
    wait_until,
)
from benchmarks.agent.scripted import Say

WAITS = "echo begun; echo $$ > pid; until [ -e go ]; do sleep 0.05; done; echo second line; exit 3"
IDLE = "· /help\n>"


def test_a_turn_shows_its_calls_notes_and_edits(work, model):
    def plan(request):
        scratch = re.search(r"task list in (.+)/tasks\.md", system_prompt(request))[1]
        tasks = write(f"{scratch}/tasks.md", "- [x] Look\n- [ ] Change\n- [ ] Test\n")
        return [write(f"{scratch}/found.md"), tasks, read("src/web.py"), run("sh waits.sh")]

    work.configure('[permissions]\nallow_commands = ["sh *"]')
    work.write("waits.sh", WAITS).write("codes.sh", r"printf '\033]52;c;eA==\007\033[31mred\033[0m\n'").commit()
    hold = threading.Event()
    edits = [edit("README.md", "small", "\x1b[2Jtiny"), write("new.txt", "brand new\n"), run("sh codes.sh")]
    model.will(Say("One moment\x1b]0;owned\x07\x9b &#27;]", [read("README.md")], hold=hold), plan, edits, "All done.")
    with work.terminal("Shrink", "the shop.", columns=300) as terminal:
        terminal.expect(
            "> Shrink the shop.", r"One moment\\x1b\]0;owned", r"mode ask · build · completion · .* s · Esc"
        )
        hold.set()
        scratch = re.escape(str(work.home)) + r"/state/conversations/[\w-]+/scratch"
        terminal.expect(
            rf"\nUpdated notes {scratch}/found.md\n\n● Running 2 calls",
            r"✓ 4 read_file src/web.py\n +src/web.py:1-11 of 11 lines \(\+11 lines\)\n"
            r" +· 5 run_command sh waits.sh · running",
            rf"Tasks: 1/3 done\n +{scratch}/tasks.md\n +\[x\] Look\n +\[ \] Change",
        )
        work.write("go", "")
        terminal.expect(
            r"✗ 5 run_command sh waits.sh · exit 3.*\n +begun \(\+2 lines\)", "Edited README.md:3", "All done."
        )
        terminal.expect("sh codes.sh · exit 0", r"context [█░]{8} [1-9]% " + IDLE)
        assert [terminal.style_of(text).fg for text in ("-A small", "+brand new")] == ["red", "green"]
        assert "second line" not in terminal.text
        terminal.press(CTRL_O)
        terminal.expect("Expand a call", "5  run_command sh waits.sh +exit 3")
        terminal.press("5")
        terminal.expect("begun\nsecond line\nExit status 3.")
        terminal.enter("/diff")
        terminal.expect("-A small web shop", r"\+A \\x1b\[2Jtiny web shop", r"\+brand new")
        terminal.enter("/undo")
        terminal.expect("Restored README.md.\nDeleted new.txt.")
        terminal.enter("/context")
        terminal.expect("of 128,000 tokens", r"Definition build +\d+", r"Tools +[\d,]+", r"Tool results +\d+")
        terminal.enter("/compact")
        terminal.expect("Earlier context was summarized", IDLE)
        terminal.press(CTRL_D)
        assert terminal.exit_status() == 0
    assert not re.search(b"\x1b]|\x07|\x1b\\[2J|\xc2\x9b", terminal.raw)


@pytest.mark.parametrize("columns", [80, 200])
def test_nothing_is_cut_off_at_the_edge(work, model, columns):
    words, path = [f"word{number}" for number in range(70)], "/".join(["folder"] * 40)
    text = "# Title\n\n**Bold** List<String> in __init__.py 2*3*4 \\.\n\n"
    text += f"| A | B |\n|---|---|\n| {path} | `x|y` |\n\n{' '.join(words)}"
    model.will(Say(text, [run(f"touch {' '.join(words)}")], hold=(hold := threading.Event())))
    with work.terminal("Go.", columns=columns) as terminal:
        terminal.expect("word69")
        assert (
            re.findall(r"word\d+", terminal.text) == words
            and "Bold List<String> in __init__.py 2*3*4 \\." in terminal.text
        )
        assert "x|y" in terminal.text
        assert terminal.style_of("Bold").bold and not re.search(r"\*\*|# Title|…", terminal.text)
        hold.set()
        terminal.expect(r"\?\n  1  Allow once\n  2  Always allow touch \*\n  3  Deny\n  4  Deny, and say why\n")
        assert "".join(words) in re.sub(r"\s", "", terminal.text.partition("command:")[2])
        terminal.press("3")
        terminal.expect("· denied", IDLE)


def test_approvals(work, model):
    work.write(".env", "TOKEN=1")
    commands = ["touch a", "touch b", "touch c", "touch d", "touch e", "touch f", "touch g; mkdir h"]
    model.will([*map(run, commands), read(".env")], "Finished.")
    with work.terminal("Touch things.") as terminal:
        for command, keys in [("a", "1"), ("b", "n, use pytest\r"), ("c", "y\r")]:
            terminal.expect(f"Allow run_command touch {command}")
            terminal.press(keys)
        terminal.expect("Allow run_command touch d")
        terminal.press("1. Add 2")
        terminal.expect("The keys answer once the prompt is empty", "> 1. Add 2")
        terminal.press(CTRL_U + "4")
        terminal.expect("Why not")
        terminal.enter("1 is enough")
        terminal.expect("Allow run_command touch e")
        terminal.press("2")
        terminal.expect("no rule allows `mkdir h`", r"Always allow mkdir \*")
        terminal.press("3")
        terminal.expect(".env may hold secrets", "Allow once\n  3  Deny")
        terminal.press("1")
        terminal.expect("Finished.")
    assert sorted(path.name for path in work.root.glob("?")) == ["a", "c", "e", "f"]
    results = model.results()
    assert (
        results[1].endswith("says: use pytest")
        and results[3].endswith("says: 1 is enough")
        and "TOKEN=1" in results[-1]
    )
    assert work.results(run("touch later")) == ["No output."]  # "always" outlasts the conversation


def test_choices_and_overrides(work, model):
    work.configure(f'[models.second]\nmodel_id = "other-model"\nbase_url = "{model.url}"')
    work.write("AGENTS.md", "Use tabs.").write("long.txt", "line\n" * 1000)
    with work.terminal("Hello.") as terminal:
        terminal.expect("Done.", IDLE)
        terminal.press(SHIFT_TAB)
        terminal.expect("> 2  ask")
        terminal.press(SHIFT_TAB + SHIFT_TAB + ENTER)
        terminal.expect("mode readonly")
        (saved,) = re.findall(r"Conversation (\S+)", terminal.text)
        assert [each["mode"] for each in work.records(saved) if "mode" in each] == ["ask", "readonly"]
        steps = {
            "/mode auto": "mode auto",
            "/agent plan": r"mode readonly \(narrowed from auto\) · plan",
            "/model": "2  second +other-model",
            "sec": "plan · second",
            "/customize": r"Instructions +AGENTS.md +9 characters",
            "agents.md": "Instructions: AGENTS.md\nUse tabs.(?s:.*)Esc cancels",
            "/settings": r"command_seconds +120(?s:.*)Overrides\n",
            "output": "The new value of output_chars",
            "600": "output_chars is 600",
            "/settings context_tokens 20,000": r"context_tokens is 20,000(?s:.*)█",
            "/settings context_tokens 5": "from 2000 up",
            "/setings": "Did you mean '/settings'",
            "/model third": "Unknown model 'third'",
        }
        for line, shown in steps.items():
            terminal.enter(line)
            terminal.expect(shown)
        model.will(read("long.txt"))
        terminal.enter("/etc/hosts is no command")
        terminal.expect("Done.")
    assert model.requests[-1]["model"] == "other-model" and "run_command" not in tool_names(model.requests[-1])
    assert len(model.results()[0]) < 700 and "of 20,000 tokens" in work.text("chat", "--resume", "--print", "/context")


def test_a_queued_message_joins_or_is_withdrawn_edited_or_sent_now(work, model):
    work.configure('[permissions]\nallow_commands = ["sh *"]')
    work.write("waits.sh", WAITS)
    model.will(run("sh waits.sh"), Say("Half a thought", hold=(hold := threading.Event())))
    with work.terminal("Wait.") as terminal:
        terminal.expect("· running")
        for text, key, shown in [("Never mind.", "3", r"running\n\nmode"), ("And hurry", "2", "> And hurry")]:
            terminal.enter(text)
            terminal.expect(f"Queued: {text}")
            terminal.press(UP)
            terminal.expect("1  Send now")
            terminal.press(key)
            wait_until(lambda shown=shown: terminal.press("") or re.search(shown, terminal.text))
        terminal.enter(", please.")
        terminal.expect("Queued: And hurry, please.")
        work.write("go", "")
        terminal.expect("Half a thought")
        terminal.enter("Stop that.")
        terminal.expect("Queued: Stop that.")
        terminal.press(UP)
        terminal.expect("1  Send now")
        terminal.press("1")
        terminal.expect("Done.")
    hold.set()
    assert [message["content"] for message in model.requests[-1]["messages"][4:]] == [
        "And hurry, please.",
        "Half a thought",
        "[The user interrupted that reply.]",
        "Stop that.",
    ]


def test_files_commands_skills_and_history_at_the_prompt(work, model):
    work.configure("---\ndescription: Ship it.\n---\nTag first.", "skills/release/SKILL.md")
    with work.terminal() as terminal:
        terminal.expect(IDLE)
        terminal.enter("!echo mine > made; cat made; exit 4")
        terminal.expect("mine\nExit status 4.", IDLE)
        assert not model.requests
        terminal.press("Explain @pric")
        terminal.expect("src/price.ts")
        terminal.press(TAB + ENTER + "briefly" + ENTER)
        terminal.expect("> Explain @src/price.ts briefly", "Attached src/price.ts:1-3", "Done.", IDLE)
        assert "mine\nExit status 4." in model.requests[0]["messages"][1]["content"]
        terminal.press("/rel")
        terminal.expect("/release +Ship it.")
        terminal.enter("ease now")
        terminal.expect("Loaded the skill release", "Done.")
        assert "Tag first." in last_said(model.requests[-1])
    with work.terminal() as terminal:
        terminal.expect(IDLE)
        terminal.press(UP)
        terminal.expect("> /release now")


def test_the_draft_outlives_the_host_and_a_call_that_waited_is_known_not_to_have_run(work, model):
    work.env["VERA_HOME"] = str(home := work.root.parent / "home")
    model.will(run("touch made"))
    try:
        with work.terminal("Make it.") as terminal:
            terminal.expect("Allow once")
            terminal.press("my draft")
            terminal.expect("> my draft")
            end_host(home, signal.SIGKILL)
            terminal.expect("The last turn was interrupted.", IDLE + " my draft")
            terminal.press(ENTER)
            terminal.expect("Done.")
            assert terminal.text.count("> Make it.") == 1
    finally:
        end_host(home)
    assert "did nothing" in model.results()[0] and last_said(model.requests[-1]) == "my draft"


@pytest.mark.parametrize("key", [ESC, CTRL_C])
def test_an_interruption_stops_the_turn_and_its_commands(work, model, key):
    work.configure('[permissions]\nallow_commands = ["sh *"]')
    work.write("waits.sh", WAITS)
    model.will(delegate("build"), [run("sh waits.sh; sh waits.sh"), write("never")])
    with work.terminal() as terminal:
        terminal.expect("mode ask")
        terminal.enter("Wait.")
        wait_until(lambda: (work.root / "pid").exists() and (work.root / "pid").read_text())
        terminal.enter("Keep this.")
        terminal.expect("Queued: Keep this.")
        terminal.press(key)
        terminal.expect("Stopped.")
        wait_until(lambda: not is_alive(work.root / "pid"))
        terminal.enter("Go on.")
        terminal.expect("Done.")
    assert not model.refused and not (work.root / "never").exists()
    assert [message["content"][:15] for message in model.requests[-1]["messages"][-3:]] == [
        "Error: The call",
        "Keep this.",
        "Go on.",
    ]
    (child,) = [
        each["child"] for each in work.records(re.search(r"Conversation (\S+)", terminal.text)[1]) if "child" in each
    ]
    begun, waiting = (str(each["message"]) for each in work.records(child) if each["type"] == "result")
    assert re.search("may have run in part.*begun", begun) and "did nothing" in waiting


def test_work_outlives_its_client_and_the_next_one_answers_its_approval(work, model):
    model.will(delegate("build", "Make the file."), run("touch made"), "The child made it.", "It is made.")
    with work.terminal() as terminal:
        terminal.expect("mode ask")
        terminal.enter("First job.")
        terminal.expect("Allow run_command touch made")
        terminal.press(CTRL_D)
        terminal.expect("2  Go on without me")
        terminal.enter("g")
        assert terminal.exit_status() == 0 and "The work goes on" in terminal.text
    assert "A turn is running" in work.error("chat", "--resume", "--print", "Hello?")

    with work.terminal() as terminal:
        terminal.expect("mode ask")
        terminal.press(CTRL_E)
        terminal.expect("needs approval  First job.")
        terminal.press("1")
        terminal.expect("> First job.", "Allow run_command touch made")
        terminal.enter("/subagents")
        terminal.expect("build: Make the file.")
        terminal.press("1")
        terminal.expect("> Make the file.", "child: /parent goes back")
        terminal.enter("y")
        terminal.expect("The child made it.")
        terminal.enter("/parent")
        terminal.expect("It is made.")
        assert (work.root / "made").exists()

        model.will(run("touch unwanted"))
        terminal.enter("Second job.")
        terminal.expect("Allow run_command touch unwanted")
        terminal.enter("/new")
        terminal.expect("1  Stop it")
        terminal.enter("s")
        terminal.expect("Stopped.", "Conversation ")
    assert not (work.root / "unwanted").exists()
