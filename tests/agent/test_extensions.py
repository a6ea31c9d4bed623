"""MCP servers as the agent's tools."""

import sys
import textwrap

from agent.calls import tool_names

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
