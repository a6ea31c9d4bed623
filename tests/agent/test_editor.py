"""`vera acp`, spoken to in raw JSON-RPC."""

import json
import subprocess
import threading
from contextlib import contextmanager
from itertools import count

from agent.calls import edit, run
from harness import VERA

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
