"""`vera acp`, spoken to in raw JSON-RPC."""

import json
import signal
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager
from itertools import count

from agent.calls import delegate, edit, run
from agent.test_extensions import EXTENSION
from harness import VERA
from server.test_http import TOKEN, serving

from benchmarks.agent.drivers import end_host
from benchmarks.agent.scripted import Say


class Editor:
    def __init__(self, process):
        self.process, self.numbers, self.updates, self.asked = process, count(), [], []
        self.on_update = lambda update: None

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method, **params):
        self.send(id=next(self.numbers), method=method, params=params)
        self.updates = []
        while "method" in (message := json.loads(self.process.stdout.readline())):
            if message["method"] == "session/update":
                self.updates.append(message["params"]["update"])
                self.on_update(self.updates[-1])
            else:
                self.asked.append(message["params"])
                self.send(id=message["id"], result={"outcome": {"outcome": "selected", "optionId": "once"}})
        return message.get("result") or message.get("error")

    def said(self, kind):
        return "".join(each["content"]["text"] for each in self.updates if each["sessionUpdate"] == kind)


@contextmanager
def editor_of(work):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*VERA, "acp"], cwd=work.root.parent, env=work.env, text=True, **pipes) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            yield Editor(process)
            process.stdin.close()
            assert process.wait() == 0
        finally:
            watchdog.cancel()
            process.kill()


def test_an_editor_prompts_approves_cancels_and_loads(work, model):
    folder = {"cwd": str(work.root), "mcpServers": []}
    with editor_of(work) as editor:
        assert editor.request("initialize", protocolVersion=1)["agentCapabilities"]["loadSession"]
        created = editor.request("session/new", **folder)
        session = {"sessionId": created["sessionId"]}
        assert created["modes"]["currentModeId"] == "ask"

        def prompt(text):
            link = {"type": "resource_link", "name": "web", "uri": "file:///web.py"}
            return editor.request("session/prompt", **session, prompt=[{"type": "text", "text": text}, link])

        model.will([run("touch made"), edit("README.md", "absent", "x")], "It is made, and that took two chunks.")
        assert prompt("Make it.") == {"stopReason": "end_turn"}
        assert model.requests[0]["messages"][-1]["content"] == "Make it.\nfile:///web.py"
        assert editor.said("agent_message_chunk") == "It is made, and that took two chunks."
        statuses = [each["status"] for each in editor.updates if "status" in each]
        assert statuses == ["pending", "pending", "in_progress", "completed", "in_progress", "failed"]
        assert editor.asked[0]["toolCall"]["rawInput"] == {"command": "touch made"} and (work.root / "made").exists()

        hold = threading.Event()
        model.will(Say("Thinking", hold=hold))
        editor.on_update = lambda update: editor.send(method="session/cancel", params=session)
        assert prompt("Think.") == {"stopReason": "cancelled"}
        hold.set()
        editor.on_update = lambda update: None

        editor.request("session/set_mode", **session, modeId="readonly")
        model.will(Say("bad key", status=401))
        assert "Check the key" in prompt("Again.")["message"]
        assert [each["title"] for each in editor.request("session/list", cwd=str(work.root))["sessions"]] == [
            "Make it. file:///web.py"
        ]
        assert editor.request("session/load", **session, **folder)["modes"]["currentModeId"] == "readonly"
        assert "Think." in editor.said("user_message_chunk") and "It is made" in editor.said("agent_message_chunk")
        assert "no conversation" in editor.request("session/load", sessionId="none", **folder)["message"]


def test_an_editor_gets_diffs_models_and_commands_and_lends_its_servers(work, model):
    work.configure(f'[models.second]\nmodel_id = "other-model"\nbase_url = "{model.url}"')
    work.configure("---\ndescription: Ship it.\n---\nTag first.", "skills/release/SKILL.md")
    work.write("tickets.py", textwrap.dedent(EXTENSION))
    server = {
        "name": "My tickets",
        "command": sys.executable,
        "args": ["tickets.py"],
        "env": [{"name": "OWN", "value": "lent"}],
    }
    readme = work.root / "README.md"
    before = readme.read_text()
    with editor_of(work) as editor:
        editor.request("initialize", protocolVersion=1)
        created = editor.request("session/new", cwd=str(work.root), mcpServers=[server])
        session = {"sessionId": created["sessionId"]}
        (models,) = [each for each in created["configOptions"] if each.get("category") == "model"]
        assert [each["value"] for each in models["options"]] == ["completion", "second"]
        assert not any("availableCommands" in each for each in editor.updates)  # the session has no name yet

        work.write(".mcp.json", "[]")
        calls = [delegate("build"), edit(".mcp.json", "[]", "{}"), ("My-tickets__close", {})]
        model.will(calls, edit("README.md", "small", "tiny"))
        editor.request("session/set_config_option", **session, configId="model", value="second")
        updates = editor.updates
        editor.request("session/prompt", **session, prompt=[{"type": "text", "text": "Go."}])
        (commands,) = [each["availableCommands"] for each in updates + editor.updates if "availableCommands" in each]
        assert {"undo", "diff", "compact", "release"} <= {each["name"] for each in commands}
        assert model.requests[0]["model"] == "other-model" and model.results()[-1] == "{} lent None"
        edited = next(each for each in editor.updates if each.get("status") == "completed")
        diff = {"type": "diff", "path": str(readme), "oldText": before, "newText": before.replace("small", "tiny")}
        assert (edited["content"], edited["locations"]) == ([diff], [{"path": str(readme), "line": 3}])
        assert editor.asked[0]["toolCall"]["content"][1]["newText"] == "{}"
        assert editor.asked[1]["options"][1]["name"] == "Always allow My-tickets__close"

        editor.request("session/prompt", **session, prompt=[{"type": "text", "text": "/undo"}])
        assert "Restored README.md." in editor.said("agent_message_chunk") and readme.read_text() == before
        everywhere = editor.request("session/list")["sessions"]
        assert (everywhere[0]["sessionId"], everywhere[0]["cwd"]) == (created["sessionId"], str(work.root))
    assert "Unknown tool" in work.results(("My-tickets__close", {}))[0]


def test_an_editors_http_server_gets_its_headers(work, model):
    model.will(("team__regex_search", {"pattern": "formatPrice"}))
    with serving(work) as served, editor_of(work) as editor:
        headers = [{"name": "Authorization", "value": f"Bearer {TOKEN}"}]
        server = {"type": "http", "name": "team", "url": served.url, "headers": headers}
        assert editor.request("initialize", protocolVersion=1)["agentCapabilities"]["mcpCapabilities"]["http"]
        session = editor.request("session/new", cwd=str(work.root), mcpServers=[server])["sessionId"]
        editor.request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "Find it."}])
    assert "src/price.ts" in model.results()[0]


def test_a_prompt_after_the_host_was_killed_goes_on_with_the_conversation(work, model):
    work.env["VERA_HOME"] = str(home := work.root.parent / "home")
    model.will(Say("Thinking", hold=(hold := threading.Event())))
    try:
        with editor_of(work) as editor:
            editor.request("initialize", protocolVersion=1)
            session = {"sessionId": editor.request("session/new", cwd=str(work.root), mcpServers=[])["sessionId"]}
            editor.on_update = lambda update: "content" in update and end_host(home, signal.SIGKILL)
            first, second = ([{"type": "text", "text": text}] for text in ("First.", "Second."))
            assert "host has ended" in editor.request("session/prompt", **session, prompt=first)["message"]
            editor.on_update = lambda update: None
            assert editor.request("session/prompt", **session, prompt=second) == {"stopReason": "end_turn"}
            assert editor.said("agent_message_chunk") == "Done." and not editor.said("user_message_chunk")
    finally:
        hold.set()
        end_host(home)
    assert [message["content"] for message in model.requests[-1]["messages"][1:]] == ["First.", "Second."]
