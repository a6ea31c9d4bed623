"""`vera serve`, on a loopback port."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import anyio
import httpx2
import pytest
from harness import SHOP, VERA, Agent, Project
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from raw_client import eventually
from server.test_confinement import assert_confined, make_private
from server.test_stopping import ENDLESS

TOKEN = "not-a-real-token"


class Served:
    def __init__(self, project, process):
        self.project, self.process = project, process
        self.url = process.stderr.readline().split()[-1]
        self.port = httpx2.URL(self.url).port

    def send(self, body, method="POST", path="/mcp", **headers):
        usual = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json", "Accept": "*/*"}
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, {name: value for name, value in (usual | headers).items() if value})
        return connection

    def fetch(self, *arguments, **options):
        connection = self.send(*arguments, **options)
        response = connection.getresponse()
        try:
            return response.status, response.read().decode()
        finally:
            connection.close()

    def call(self, tool, /, **arguments):
        return json.loads(self.fetch(tool_call(tool, **arguments))[1])["result"]["content"][0]["text"]


def tool_call(tool, /, **arguments):
    params = {"name": tool, "arguments": arguments}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


@contextmanager
def serving(project, *arguments, program=VERA, token=TOKEN):
    command = [*program, "serve", "--repo", project.root, "--port", "0", *arguments]
    env = project.env | {"VERA_SERVE_TOKEN": token}
    with subprocess.Popen(command, cwd=project.root.parent, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Served(project, process)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    base = tmp_path_factory.mktemp("served")
    shop = Project(base / "shop", base / "home").add(SHOP).commit()
    mailer = Project(base / "mailer", base / "home").write("send.go", "package m\n\nfunc PurgeOutbox() {}\n")
    mailer.write("README.md", "")
    make_private(shop)
    with serving(shop, "--repo", mailer.root, "--allow-host", "code.example", "--max-calls", "2") as server:
        yield server


@pytest.mark.skipif("TEST_NODE_PACKAGES" not in os.environ, reason="needs npm: run `make test-typescript`")
def test_the_typescript_sdks_client(served):
    command = ["node", Path(__file__).with_name("typescript_client.cjs"), served.url, TOKEN]
    env = os.environ | {"NODE_PATH": os.environ["TEST_NODE_PACKAGES"]}
    seen = json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True, timeout=120).stdout)
    assert (len(seen["tools"]), seen["wrongToken"]) == (7, 401)
    assert "```mailer/send.go:" in seen["found"]["content"][0]["text"] and not seen["found"].get("isError")
    assert "does not serve deps" in seen["refused"]["content"][0]["text"] and seen["refused"]["isError"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_sdks_client_gets_fresh_answers_from_the_served_repositories(served, mode):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(served.url, http_client=http), mode=mode) as client,
    ):
        agent = Agent(client)
        assert len((await client.list_tools()).tools) == 7
        assert "search_code" in client.instructions and "dep:" not in client.instructions
        both = await agent.call("search_code", query="purge", repos=["shop", "mailer"])
        assert "```shop/src/auth/session.py:" in both and "\nmailer/send.go:" in both

        async def edit_and_ask(name):
            served.project.write(f"src/{name}.py", f"def {name}():\n    pass\n")
            assert f"def {name}()" in await agent.call("structural_search", kind="defs", query=name)

        async with anyio.create_task_group() as tasks:
            for number in range(6):
                tasks.start_soon(edit_and_ask, f"{mode}_{number}")


def test_only_the_given_repositories_are_served(served):
    assert_confined(served, served.project.root.with_name("private"), every_argument=False)
    assert "does not serve" in served.call("get_stats", repo="src")


def test_a_request_needs_the_token_and_a_known_host_and_origin(served):
    body = tool_call("explain_path", path="README.md")
    for headers, status in [
        ({}, 200),
        ({"Authorization": f"bearer {TOKEN}"}, 200),
        ({"Authorization": ""}, 401),
        ({"Authorization": f"Bearer {TOKEN}x"}, 401),
        ({"Authorization": "Bearer é"}, 401),
        ({"Authorization": f"Basic {TOKEN}"}, 401),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://localhost.elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://code.example", "Host": "code.example"}, 200),
        ({"Host": f"elsewhere.example:{served.port}"}, 421),
    ]:
        got, text = served.fetch(body, **headers)
        assert (got, "indexed" in text) == (status, status == 200), headers
    assert served.fetch(None, **{"Content-Length": str(3 << 20)})[0] == 413
    assert served.fetch("{")[0] == 400
    assert served.fetch(None, "GET", "/healthz", Authorization="", Host="probe.example") == (200, "ok\n")


def test_it_refuses_to_start_unsafely_or_on_a_port_in_use(served):
    shop = served.project
    assert "needs a token" in shop.error("serve", "--repo", ".", "--host", "0.0.0.0", env={"VERA_SERVE_TOKEN": " "})
    assert "Cannot listen" in shop.error("serve", "--repo", ".", "--port", served.port)


def test_a_disconnect_stops_a_call_a_crowd_is_turned_away_and_sigterm_lets_calls_finish(shop):
    home = Path(shop.env["HOME"])
    program = [sys.executable, "-c", f"from vera.server import gate\ngate.MAX_OPEN_REQUESTS = 2\n{ENDLESS}"]
    with serving(shop, "--allow", "folders", program=program, token="") as server, ThreadPoolExecutor() as threads:
        assert "web.py: indexed" in server.call("explain_path", path="web.py", repo=str(shop.root / "src"))
        crowd = []
        for name in ("first", "second"):
            crowd.append(server.send(tool_call("regex_search", pattern=name), Authorization=""))
            eventually((home / f"{name} started").exists)
        assert server.fetch(tool_call("get_stats"))[0] == 503
        for name, connection in zip(("first", "second"), crowd, strict=True):
            connection.close()
            eventually((home / f"{name} stopped").exists)

        last = threads.submit(server.call, "regex_search", pattern="purge")
        eventually((home / "purge started").exists)
        server.process.send_signal(signal.SIGTERM)
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(0.5)
        (home / "purge may end").touch()
        assert "Matching lines: 2." in last.result()
        assert (server.process.wait(60), server.process.stderr.read()) == (0, "")


def test_idle_connections_keep_no_call_out_and_a_late_body_gets_408(shop):
    limits = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)); from vera import cli;"
    limits += (
        "from vera.server import connections, gate; gate.REQUEST_SECONDS = connections.IDLE_SECONDS = 3; cli.main()"
    )
    with serving(shop, program=[sys.executable, "-c", limits], token="") as server, ExitStack() as stack:
        eventually(lambda: "Matching lines" in server.fetch(tool_call("regex_search", pattern="purge"))[1])
        idle = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60)) for _ in range(300)]
        idle[-1].sendall(b"POST /mcp HT")
        assert "Matching lines: 2." in server.call("regex_search", pattern="purge")
        assert server.fetch("{", **{"Content-Length": "99"})[0] == 408
        for connection in idle:
            with suppress(ConnectionResetError):
                assert connection.recv(1) == b""
        server.process.terminate()
        assert server.process.stderr.read() == ""
