"""Limits, failures, providers, compaction and what the model is told."""

import sys
import textwrap

from agent.calls import read, system_prompt, tool_names

from benchmarks.agent.scripted import Say


def test_limits_end_a_turn_cleanly(work, model):
    model.otherwise = read("README.md")
    work.configure("[limits]\nsteps = 3")
    outcome = work.turn()
    assert (outcome["stop_reason"], len(model.requests)) == ("steps", 3) and "limit of 3 steps" in outcome["answer"]
    work.configure(f"[limits]\nturn_tokens = {model.requests[-1]['tokens'] * 3 // 2}")
    assert (work.turn(options=["--resume"])["stop_reason"], len(model.requests)) == ("tokens", 2)
    outcome = work.turn(Say("Half", [("write_file", '{"path": "x", "content": "')], "length"), options=["--resume"])
    assert (outcome["stop_reason"], outcome["answer"], len(model.results())) == ("tokens", "Half", 5)


def test_failures_are_retried_and_leave_the_conversation_resumable(work, model):
    cut = Say("Lost words", [("write_file", {"path": "x", "content": ""})], finish=None)
    outcome = work.turn(Say("slow down", status=429), Say("busy", status=503), cut, "Whole.")
    assert (outcome["answer"], len(model.requests)) == ("Whole.", 4) and not (work.root / "x").exists()

    model.will(read("README.md"), Say(f"bad key {work.KEY}", status=401))
    error = work.error("chat", "--print", "First.")
    assert "HTTP 401: bad key [key]. Check the key." in error and len(model.requests) == 2
    conversation = error.split("--resume ")[1].split("`")[0]
    work.configure("[limits]\nretries = 0")
    model.will(cut)
    assert "broke off" in work.error("chat", "--print", "Second.", "--resume", conversation)
    work.turn(message="Third.", options=["--resume", conversation])
    roles = [message["role"] for message in model.requests[0]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "user", "user"]


def test_a_conversation_moves_between_providers(work, model):
    work.configure(
        f'[models.claude]\nprovider = "anthropic"\nmodel_id = "scripted-2"\nbase_url = "{model.url}"\n'
        'api_key_env = "CLAUDE_KEY"\n[limits]\nretries = 1'
    )
    work.env["CLAUDE_KEY"] = "key-for-claude"
    repeated = Say("\ud83d", [read("README.md"), ("read_file", "{")], reasoning="Let me look.", call_id="same")
    work.turn(repeated)
    assert model.requests[1]["messages"][2]["reasoning_content"] == "Let me look."

    steps = [Say("Lost", finish=None), Say("Reading.", [read("src/price.ts")]), "It formats."]
    assert work.turn(*steps, options=["--resume", "--model", "claude"])["answer"] == "It formats."
    request = model.requests[-1]
    assert request["path"].startswith("/v1/messages") and "key-for-claude" in str(request["headers"])
    blocks = [block for message in request["messages"] for block in message["content"]]
    calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
    assert len(set(calls)) == 3 and calls == [
        block["tool_use_id"] for block in blocks if block["type"] == "tool_result"
    ]
    assert "formatPrice" in str(blocks[-1]) and "Let me look" not in str(request)
    assert work.KEY not in str(request)


def test_compaction_keeps_requests_in_the_window_and_the_saved_conversation_whole(work, model):
    def long_task(request):
        if "tools" not in request:
            summaries.append(request)
            return f"Summary {len(summaries)}." if len(summaries) != 2 else Say("down", status=500)
        return next(steps, "Finished.")

    work.write("long.txt", "a line of some length, to fill the window\n" * 60)
    work.configure("[limits]\ncontext_tokens = 12000")
    model.otherwise, model.window = long_task, 12_000
    summaries, steps = [], iter([read("long.txt")] * 30)
    outcome = work.turn(message="Never touch the lockfile.")
    assert outcome["answer"] == "Finished." and len(summaries) >= 3
    assert "Summary 1." in summaries[1]["messages"][1]["content"]
    opening = model.requests[-1]["messages"][1]["content"]
    assert f"Summary {len(summaries)}." in opening and "Never touch the lockfile." in opening
    results = [record["text"] for record in work.records(outcome["conversation"]) if record["type"] == "result"]
    assert len(results) == 30 and all("60: a line" in text for text in results)

    work.configure("")  # The window is now far smaller than the settings say.
    steps = iter([read("long.txt")] * 14)
    assert work.json("chat", "--resume", "--print", "More.")["answer"] == "Finished."
    assert len(model.refused) == 1

    # A message that can never fit fails its turn, and no later one.
    assert "Set context_tokens" in work.error("chat", "--print", "word " * 20_000)
    assert work.json("chat", "--resume", "--print", "Sorry.")["answer"] == "Finished."


def test_instructions_and_skills_load_without_a_prompt(work, model):
    work.configure("Answer in Dutch.", "AGENTS.md")
    work.configure("---\ndescription: Ship it.\n---\nTag first.", "skills/release/SKILL.md")
    work.write("AGENTS.md", "Use tabs.\r\n".encode("utf-16")).write("CLAUDE.md", "Use tabs.\n")
    work.write("src/CLAUDE.md", "No globals.").write("../private.txt", "private words").commit()
    work.write(
        ".claude/skills/migrate/SKILL.md", "---\nname: migrate\ndescription: >\n  Change the\n  schema.\n---\nSteps"
    )
    work.write(".agents/skills/broken/SKILL.md", "---\n: [\n---\n")
    (work.root / "src/AGENTS.md").symlink_to("../../private.txt")
    model.will(read(work.home / "skills/release/SKILL.md"))
    work.text("ask", "how?", cwd="src")
    prompt = system_prompt(model.requests[0])
    assert prompt.index("Answer in Dutch.") < prompt.index("Use tabs.") < prompt.index("No globals.")
    assert prompt.count("Use tabs.") == 1 and "private words" not in prompt
    assert "migrate (.claude/skills/migrate/SKILL.md): Change the schema." in prompt and "Ship it." in prompt
    assert "Tag first." not in prompt and "Tag first." in model.results()[0]


EXTENSION = """
    import json, os, sys

    for line in sys.stdin:
        request = json.loads(line)
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("look.up", "close", "crash")]
        reply = {"error": {"code": -32601, "message": "unknown"}}
        if request["method"] == "initialize":
            about = {"serverInfo": {"name": "t", "version": "1"}, "capabilities": {"tools": {}}}
            reply = {"result": about | {"protocolVersion": request["params"]["protocolVersion"]}}
        elif request["method"] == "tools/list":
            reply = {"result": {"tools": tools}}
        elif request["method"] == "tools/call":
            assert request["params"]["name"] != "crash"
            text = f"{request['params']['arguments']} {os.environ['OWN']} {os.environ.get('VERA_COMPLETION_API_KEY')}"
            reply = {"result": {"content": [{"type": "text", "text": text}]}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
"""


def test_extensions_come_from_the_home_and_need_permission(work, model):
    work.configure(textwrap.dedent(EXTENSION), "tickets.py")
    work.configure(
        f'[extensions.tickets]\ncommand = ["{sys.executable}", "tickets.py"]\nenv = {{OWN = "mine"}}\n'
        'allow = ["look_*", "crash"]\n[extensions.missing]\ncommand = ["no-such-program"]'
    )
    look_up = ("tickets__look_up", {"id": 7})
    found, closed, crashed = work.results(look_up, ("tickets__close", {}), ("tickets__crash", {}))
    assert found == "{'id': 7} mine None" and "needs approval" in closed and "extension tickets failed" in crashed
    model.will(look_up)
    done = work.run("chat", "--print", "Again.")
    assert "The extension missing failed" in done.stderr and model.results() == [found]
    assert "readonly" in work.results(look_up, options=["--mode", "readonly"])[0]
    assert "tickets__look_up" not in tool_names(model.requests[0])
