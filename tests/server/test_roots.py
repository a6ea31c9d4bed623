"""Which repository a call without `repo` means, and which folders are none."""

import json
import subprocess

import mcp_types as types
import pytest
from harness import VERA, Project
from raw_client import eventually, raw_server

from vera.system import platforms
from vera.workspace.roots import local_paths


@pytest.fixture
def other(tmp_path):
    return Project(tmp_path / "my project", tmp_path / "home").write("other.py", "")


def test_roots_are_read_leniently_or_give_way_to_the_working_folder(shop, other):
    remote = other.root.as_uri().replace("file://", "vscode-remote://ssh-remote%2Bbox")
    with raw_server(shop, "--repo", "${workspaceFolder}", cwd=shop.root / "src", roots=["unset"]) as client:
        for root, expected in [
            (str(other.root), "other.py"),
            ("${workspaceFolder}", "README.md"),
            (other.root.as_uri(), "other.py"),
            ("file:///no/such/folder", "README.md"),
            (remote, "other.py"),
        ]:
            client.roots = [root]
            client.send(method="notifications/roots/list_changed")
            assert client.call("explain_path", path=expected).startswith(f"{expected}: indexed"), root
        client.roots = [f"{remote}-elsewhere"]
        client.send(method="notifications/roots/list_changed")
        assert "is not on this machine. Pass repo" in client.call("search_code", query="purge")
        assert "other.py: indexed" in client.call("explain_path", path="other.py", repo=str(other.root))
        assert "README.md: indexed" in client.call("explain_path", path="README.md", repo="..")


def test_a_late_reply_counts_and_a_lost_request_is_repeated(shop, other):
    with raw_server(shop, roots=[]) as client:
        assert client.call("explain_path", path="README.md").startswith("README.md: indexed")
        (unanswered,) = client.notifications
        client.send(id=unanswered["id"], result={"roots": [{"uri": other.root.as_uri()}]})
        assert client.call("explain_path", path="other.py").startswith("other.py: indexed")

        client.send(method="notifications/roots/list_changed")
        assert client.call("explain_path", path="other.py").startswith("other.py: missing")
        client.roots = [other.root.as_uri()]
        eventually(lambda: client.call("explain_path", path="other.py").startswith("other.py: indexed"))


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_sdks_roots_name_the_repository(shop, tmp_path, mode):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=shop.root.as_uri())])

    async with shop.server(cwd=tmp_path / "home", list_roots_callback=roots, mode=mode) as agent:
        assert "src/web.py: indexed" in await agent.call("explain_path", path="src/web.py")


def test_each_stateless_call_brings_its_own_roots(shop, other):
    def explain(path, roots=None, capabilities={"roots": {}}):  # noqa: B006
        meta = {"protocolVersion": "2026-07-28", "clientCapabilities": capabilities}
        params = {"name": "explain_path", "arguments": {"path": path}}
        params["_meta"] = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
        if roots:
            params["inputResponses"] = {"roots": {"roots": [{"uri": roots}]}}
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}), file=server.stdin)
        return server.stdout.readline()

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*VERA, "mcp"], cwd=shop.env["HOME"], env=shop.env, **pipes) as server:
        assert "roots/list" in explain("other.py")
        assert "other.py: indexed" in explain("other.py", other.root.as_uri())
        assert "README.md: indexed" in explain("README.md", shop.root.as_uri())
        assert "README.md: indexed" in explain("README.md", str(shop.root))
        assert "README.md: indexed" in explain("README.md", f"vscode-remote://wsl+debian{shop.root}")
        assert "Pass repo" in explain("README.md", capabilities={})


def test_folders_that_are_no_projects_are_never_indexed(shop, tmp_path):
    shop.git("clone", "-q", "--bare", ".", tmp_path / "shop.git")
    shop.git("worktree", "add", "-q", ".git/kept/here")
    shop.text("index")
    with raw_server(shop, cwd=shop.env["HOME"]) as client:
        assert "is the home folder, not a project. Pass repo" in client.call("search_code", query="purge")
        assert "top of the file system" in client.call("get_stats", repo="/")
        for folder in (".git", ".git/hooks", "../shop.git", "../shop.git/refs", ".vera", ".vera/v1"):
            assert "own files, not a project" in client.call("get_stats", repo=str(shop.root / folder)), folder
        for folder in ("", ".git/kept/here"):
            assert "md: indexed" in client.call("explain_path", path="README.md", repo=str(shop.root / folder))
    with raw_server(shop, cwd="/", env={"CLAUDE_PROJECT_DIR": str(shop.root)}) as client:
        assert "md: indexed" in client.call("explain_path", path="README.md")


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/my%20app", "c:/my app"),
        ("file://localhost/C:/app", "C:/app"),
        ("file://server/share/app", "//server/share/app"),
        ("C:\\app", "C:\\app"),
    ],
)
def test_a_root_on_windows_is_a_drive_or_a_share(monkeypatch, uri, path):
    monkeypatch.setattr(platforms, "SYSTEM", "win32")
    assert path in local_paths(uri)
