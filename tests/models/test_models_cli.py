"""Models end to end, through the real CLI and the real stdio server."""

import json
import subprocess

import pytest
from harness import VERA
from models.test_models_local import build_onnx
from services import KEY, SILENCE, Answer, StandIn, User
from tiny_model import build_tiny_model

from vera.settings import DEFAULT_MODEL

GROUPS = [["persevere", "backoff"], ["colour", "hue"]]
FILES = {
    "net.py": "def send(request):\n    return backoff(request)\n",
    "paint.py": "def paint(wall):\n    '''Paint the wall with fresh paint.'''\n    return colour(wall)\n",
    "brush.py": "def brush(size):\n    '''Kept by the wall.'''\n    return favourite(size)\n",
}


@pytest.fixture
def service():
    with StandIn(GROUPS) as stand_in:
        yield stand_in


@pytest.fixture
def user(tmp_path, service):
    return User(tmp_path, service, FILES)


def test_a_quick_command_leaves_the_download_running_and_vectors_fill_in(user, service, tmp_path):
    service.hub[DEFAULT_MODEL] = build_tiny_model(tmp_path / "tiny", GROUPS)
    service.gate.clear()
    files, [notice] = user.found("paint the wall")
    assert files[0] == "paint.py" and "still downloading" in notice
    assert user.found("persevere") == ([], [])
    service.gate.set()
    service.wait_for(lambda: any(request.path.endswith("safetensors") for request in service.requests))
    user.run("setup", "--yes")  # Waits for the download that is under way.
    assert user.found("persevere")[0][0] == "net.py"
    assert sum(request.path.endswith("safetensors") for request in service.requests) == 2  # One HEAD, one GET.


def test_a_killed_server_leaves_no_download_behind(user, service):
    service.always = SILENCE
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "search_code", "arguments": {"query": "wall"}}},
    ]
    command = [*VERA, "mcp", "--repo", user.repo]
    with subprocess.Popen(command, env=user.environ, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode())
        server.stdin.flush()
        service.wait_for(lambda: service.active == 1)
        server.kill()
    service.wait_for(lambda: service.active == 0)
    assert not list(user.settings.rglob("failed")), "it gave up by itself, instead of ending with the server"


def test_an_endpoint_embeds_each_text_once_and_its_failure_costs_no_answer(user, service):
    environ = service.environ("embedding")
    user.run("index", **environ)
    assert user.found("persevere", **environ)[0][0] == "net.py"
    paid = len(service.embedded())
    (user.repo / "net.py").write_text(FILES["net.py"].replace("backoff", "added"))
    user.run("index", VERA_INDEX_DIR=user.home / "another-index", **environ)
    [new] = service.embedded()[paid:]
    assert "added(request)" in new

    service.always = Answer({"error": KEY}, 401)
    files, notices = user.found("paint the wall", **environ)
    assert files[0] == "paint.py" and "refused the key" in notices[0]
    assert not any(KEY.encode() in path.read_bytes() for path in user.repo.parent.rglob("*") if path.is_file())


def test_rerankers_and_sub_queries_shape_the_answer(user, service):
    def found(services, *flags):
        return user.found("paint the wall", *flags, VERA_MODEL="none", **service.environ(*services))

    service.dialect = "voyage"
    assert found(["reranker"]) == (["brush.py", "paint.py"], [])
    assert service.bodies("/rerank")[0]["documents"][0].startswith("paint.py:1-3\n")
    service.script = [Answer(b"not JSON")]
    files, [notice] = found(["reranker"])
    assert files == ["paint.py", "brush.py"] and "local ranking" in notice

    files, [usage] = found(["jev"], "--max-lines", 3)
    assert files == ["brush.py"] and "1,200 in" in usage
    found(["jev"], "--max-lines", 3, "--fresh")
    assert len(service.bodies("/systemone")) == 2

    service.chat_answer = '["send a request"]'
    assert "net.py" in found(["completion"], "--deep")[0]
    assert "paint.py" in service.bodies("/chat/completions")[0]["messages"][1]["content"]


def test_onnx_searches_and_leaves_no_telemetry_behind(user, tmp_path):
    folder = build_onnx(tmp_path / "net", build_tiny_model(tmp_path / "tiny", GROUPS))
    user.run("setup", "--onnx", folder, "--index", ".", "--yes")
    assert user.found("persevere")[0][0] == "net.py"
    assert not list(user.home.iterdir())
