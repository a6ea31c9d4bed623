"""`vera chat`, through a pseudo-terminal."""

import re
import threading

from agent.calls import delegate, edit, is_alive, read, run, system_prompt, tool_names, write

from benchmarks.agent.drivers import CTRL_C, CTRL_D, CTRL_E, SHIFT_TAB, wait_until
from benchmarks.agent.scripted import Say

WAITS = "echo $$ > pid; until [ -e go ]; do sleep 0.05; done; echo first line; echo second line"


def test_a_turn_streams_shows_its_tools_and_takes_a_queued_message(work, model):
    def plan(request):
        tasks = re.search(r"task list in (.+tasks\.md)", system_prompt(request))[1]
        return [write(tasks, "- [x] Look\n- [ ] Change\n- [ ] Test\n"), run("sh waits.sh")]

    work.configure('[permissions]\nallow_commands = ["sh *"]')
    work.write("waits.sh", WAITS).write("codes.sh", r"printf '\033]52;c;eA==\007\033[31mred\033[0m\n'").commit()
    hold = threading.Event()
    edits = [edit("README.md", "small", "\x1b[2Jtiny"), write("new.txt", "brand new\n"), run("sh codes.sh")]
    model.will(Say("One moment\x1b]0;owned\x07\x9b", [read("README.md")], hold=hold), plan, edits, "All done.")
    with work.terminal() as terminal:
        terminal.expect("mode ask · build · completion")
        terminal.enter("Shrink the shop.")
        terminal.expect(r"One moment\\x1b\]0;owned")
        hold.set()
        terminal.expect("run_command sh waits.sh +Running", "Tasks: 1/3 done", r"\[ \] Change")
        terminal.enter("And hurry.")
        terminal.expect("Queued: And hurry.")
        work.write("go", "")
        terminal.expect(r"run_command sh waits.sh\s+first line", "Edited README.md:3", "All done.", "· /help")
        assert [message["role"] for message in model.requests[2]["messages"][-3:]] == ["tool", "tool", "user"]
        assert model.requests[2]["messages"][-1]["content"] == "And hurry."
        terminal.enter("/diff")
        terminal.expect("-A small web shop", r"\+A \\x1b\[2Jtiny web shop", r"\+brand new")
        terminal.enter("/context")
        terminal.expect("of 128,000 tokens", r"Definition build +\d+", r"Tools +[\d,]+", r"Tool results +\d+")
        terminal.enter("/compact")
        terminal.expect("Earlier context was summarized", "· /help")
        terminal.press(CTRL_D)
        assert terminal.exit_status() == 0
    assert "second line" not in terminal.text
    assert not re.search(b"\x1b]|\x07|\x1b\\[2J|\xc2\x9b", terminal.raw)


def test_approvals_modes_and_choices(work, model):
    work.configure(f'[models.second]\nmodel_id = "other-model"\nbase_url = "{model.url}"')
    work.write("AGENTS.md", "Use tabs.").write(".env", "TOKEN=1")
    commands = ["touch a", "touch a", "touch b", "touch b", "touch b; touch c"]
    model.will([*map(run, commands), read(".env")], "Finished.")
    with work.terminal() as terminal:
        terminal.expect("mode ask")
        terminal.enter("Touch things.")
        for command, key in [("touch a", "y"), ("touch a", "n"), ("touch b", "a"), ("touch c", "n")]:
            terminal.expect(f"no rule allows `{command}`", "y = once, a = always, n = deny")
            terminal.enter(key)
        terminal.expect(".env may hold secrets", "y = once, n = deny")
        terminal.enter("y")
        terminal.expect("Finished.")
        assert ["Denied by the user" in result for result in model.results()] == [0, 1, 0, 0, 1, 0]
        assert not (work.root / "c").exists() and "TOKEN=1" in model.results()[-1]

        terminal.press(SHIFT_TAB)
        terminal.expect("mode auto")
        terminal.enter("/agent plan")
        terminal.expect(r"mode readonly \(narrowed from auto\) · plan")
        terminal.press(SHIFT_TAB)
        terminal.expect("mode readonly · plan")
        terminal.enter("/model")
        terminal.expect("2  second  other-model", "Type a number")
        terminal.enter("2")
        terminal.expect("plan · second")
        for line, shown in {
            "/customize": r"AGENTS.md +9 characters",
            "/settings": r"command_seconds +120",
            "/setings": "Did you mean '/settings'",
            "/model third": "Unknown model 'third'",
            "/etc/hosts is no command": "Done.",
        }.items():
            terminal.enter(line)
            terminal.expect(shown)
        assert model.requests[-1]["model"] == "other-model" and "run_command" not in tool_names(model.requests[-1])
    assert work.results(run("touch b")) == ["No output."]  # "always" outlasts the conversation


def test_ctrl_c_stops_the_turn_and_its_commands(work, model):
    work.configure('[permissions]\nallow_commands = ["sh *"]')
    work.write("waits.sh", WAITS)
    model.will(delegate("build"), [run("sh waits.sh; sh waits.sh"), write("never")])
    with work.terminal() as terminal:
        terminal.expect("mode ask")
        terminal.enter("Wait.")
        wait_until(lambda: (work.root / "pid").exists() and (work.root / "pid").read_text())
        terminal.enter("Keep this.")
        terminal.expect("Queued: Keep this.")
        terminal.press(CTRL_C)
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


def test_work_outlives_its_client_and_the_next_one_answers_its_approval(work, model):
    model.will(delegate("build", "Make the file."), run("touch made"), "The child made it.", "It is made.")
    with work.terminal() as terminal:
        terminal.expect("mode ask")
        terminal.enter("First job.")
        terminal.expect("Allow run_command touch made")
        terminal.press(CTRL_D)
        terminal.expect("s = stop it, g = let it go on")
        terminal.enter("g")
        assert terminal.exit_status() == 0 and "The work goes on" in terminal.text
    assert "A turn is running" in work.error("chat", "--resume", "--print", "Hello?")

    with work.terminal() as terminal:
        terminal.expect("mode ask")
        terminal.press(CTRL_E)
        terminal.expect("needs approval  First job.", "Type a number")
        terminal.enter("1")
        terminal.expect("> First job.", "Allow run_command touch made")
        terminal.enter("/subagents")
        terminal.expect("build: Make the file.", "Type a number")
        terminal.enter("1")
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
        terminal.expect("s = stop it")
        terminal.enter("s")
        terminal.expect("Stopped.", "Conversation ")
    assert not (work.root / "unwanted").exists()
