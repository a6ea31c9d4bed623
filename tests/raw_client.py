"""The stdio server behind a client written by hand."""

import json
import subprocess
import time
from contextlib import contextmanager

import pytest
from harness import VERA


class RawClient:
    """JSON-RPC by hand, for what the SDK's client would never do."""

    def __init__(self, process, roots):
        self.process, self.roots, self.calls, self.notifications = process, roots, 0, []
        capabilities = {"roots": {}} if roots is not None else {}
        client = {"name": "test", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities=capabilities, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        self.calls += 1
        self.send(id=self.calls, method=method, params=params)
        for message in map(json.loads, self.process.stdout):
            if message.get("method") == "roots/list" and self.roots:
                self.send(id=message["id"], result={"roots": [{"uri": uri} for uri in self.roots]})
            elif "method" in message:
                self.notifications.append(message)
            elif message["id"] == self.calls:
                return message["result"]
        return pytest.fail("The server ended.")

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments, _meta={"progressToken": 1})
        return result["content"][0]["text"]


@contextmanager
def raw_server(project, *arguments, program=VERA, cwd=None, roots=None, env=None):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    command = [*program, "mcp", *map(str, arguments)]
    with subprocess.Popen(command, cwd=cwd or project.root, env=project.env | (env or {}), **pipes) as process:
        try:
            yield RawClient(process, roots)
        finally:
            process.kill()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
