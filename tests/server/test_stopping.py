"""Work ends when nobody waits for it, and the server ends with its client."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import VERA
from raw_client import eventually, raw_server

# A regex search that does not end until it is told to, and leaves marks of its start and its end.
ENDLESS = """
import time
from pathlib import Path
from vera import cli, deadline
from vera.grep import lines
real_grep = lines.grep
def grep(views, arguments, matcher, token):
    mark = lambda event: Path.home() / f"{arguments.pattern} {event}"
    mark("started").touch()
    if arguments.pattern == "slow":
        token.shorten(-deadline.GRACE_SECONDS)
    try:
        while not mark("may end").exists():
            token.check()
            time.sleep(0.01)
    except deadline.Stopped:
        if token.is_cancelled:
            mark("stopped").touch()
        raise
    return real_grep(views, arguments, matcher, token)
lines.grep = grep
cli.main()
"""
BROKEN = """
from mcp.server.lowlevel import Server
from vera import cli
async def run(*_):
    raise RuntimeError("out of order")
Server.run = run
cli.main()
"""


def test_a_cancelled_call_stops_and_a_timed_out_one_says_where_it_was(shop):
    home = Path(shop.env["HOME"])
    with raw_server(shop, program=[sys.executable, "-c", ENDLESS]) as client:
        client.send(id="x", method="tools/call", params={"name": "regex_search", "arguments": {"pattern": "x"}})
        eventually((home / "x started").exists)
        client.send(method="notifications/cancelled", params={"requestId": "x"})
        eventually((home / "x stopped").exists)
        expected = "Time ran out and the search was stopped. Narrow the call, as with path."
        assert client.call("regex_search", pattern="slow") == expected


def test_the_server_exits_when_stdin_closes(project):
    done = subprocess.run([*VERA, "mcp"], cwd=project.root, env=project.env, input=b"", capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, b"")


def test_a_failure_of_the_server_is_logged_and_is_its_exit_status(project):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", BROKEN, "mcp"], cwd=project.root, env=project.env, **pipes) as server:
        assert (server.wait(60), server.stdout.read()) == (1, b"")
        assert b"RuntimeError: out of order" in server.stderr.read()


@pytest.mark.skipif(os.name != "posix", reason="only there does an orphan get a new parent")
def test_the_server_ends_with_a_killed_client_whose_pipe_stays_open(project):
    client = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    with raw_server(project, program=[*client, *VERA]) as session:
        session.process.kill()
        assert session.process.stdout.read() == ""


def test_the_log_tells_where_the_time_went_and_stays_off_the_wire(shop, capfd):
    key = {"VERA_COMPLETION_API_KEY": "not-a-real-key"}
    with raw_server(shop, "--debug", env=key) as client:
        assert "purge" in client.call("search_code", query="purge")
    logged = capfd.readouterr().err
    assert "search_code: refresh " in logged and " ms, search " in logged and "not-a-real-key" not in logged
    assert "get_stats: refresh " in shop.run("stats", env={"VERA_LOG": "debug"}).stderr
    assert shop.run("stats").stderr == ""
