"""Git URLs as `repo`, over file, over https from a loopback server, and over a stand-in for ssh."""

import base64
import errno
import os
import shutil
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import Project
from raw_client import eventually, raw_server

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.settings import load_settings
from vera.system import process
from vera.workspace import clones
from vera.workspace.clones.clone import Clone
from vera.workspace.clones.fetch import Fetch
from vera.workspace.clones.url import parse_url

SECRET = "s3cr3t-t0ken"


@pytest.fixture
def origin(tmp_path):
    return Project(tmp_path / "origin", tmp_path / "home").write("lib.py", "def first(): pass\n").commit()


@pytest.fixture
def locate(origin, monkeypatch):
    monkeypatch.setenv("HOME", origin.env["HOME"])

    def run(url, **environ):
        return clones.locate(url, None, load_settings(origin.env | environ), Deadline())

    return run


def text_at(location):
    return (location.root / "lib.py").read_text()


@contextmanager
def https_server(origin):
    """Git's own HTTP back end, behind TLS and a password."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode():
                return self.reply(b"401 No", b"WWW-Authenticate: Basic", b"")
            path, _, query = self.path.partition("?")
            request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
            request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "GIT_HTTP_EXPORT_ALL": "1"}
            request |= {"GIT_PROJECT_ROOT": str(origin.root.parent), "GIT_PROTOCOL": "version=2"}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = subprocess.run(["git", "http-backend"], input=body, env=origin.env | request, capture_output=True)
            return self.reply(b"200 OK", *reply.stdout.split(b"\r\n\r\n", 1))

        def reply(self, status, headers, body):
            self.wfile.write(b"HTTP/1.0 %b\r\nContent-Length: %d\r\n%b\r\n\r\n%b" % (status, len(body), headers, body))

        do_POST = do_GET

    pem = origin.root.parent / "server.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", pem, "-out", pem]
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *key, *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    origin.env["GIT_SSL_CAINFO"] = str(pem)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("given", "label", "name"),
    [
        (f"https://me:{SECRET}@Host.example:8443/o/app.git/#v1.0", "https://host.example:8443/o/app.git#v1.0", "app"),
        (f"HTTPS://{SECRET}@a@host/o/app#@scope/pkg@1", "https://host/o/app#@scope/pkg@1", "app"),
        (f"ssh://git:{SECRET}@[::1]:22/o/app", "ssh://git@[::1]:22/o/app", "app"),
        ("git@host:app.git#feature/é", "git@host:app.git#feature/é", "app"),
        ("file:///a%20b/c%20d/.git", "file:///a%20b/c%20d/.git", "c d"),
    ],
)
def test_a_url_is_shown_without_its_credentials(given, label, name):
    url = parse_url(given)
    assert (url.label, url.name) == (label, name) and SECRET not in repr(url) + url.key


def test_other_protocols_and_malformed_urls_are_refused_unquoted():
    for start in ("http://", "git://", "git+ssh://", "https://me:a/", "https://me:a#", "https://a/", "ssh://-o"):
        with pytest.raises(VeraError) as refusal:
            parse_url(f"{start}{SECRET}@host/app")
        assert SECRET not in str(refusal.value)
    for given in ("https://host/app?token=1", "git@host:-x", "file://a", "file:///a\nb", "https://host"):
        with pytest.raises(VeraError, match="not a git URL"):
            parse_url(given)
    for revision in ("--upload-pack=x", "a:b", "a..b", "a*", "HEAD~1", "+a"):
        with pytest.raises(VeraError, match="not a revision"):
            parse_url(f"file:///a#{revision}")


def test_every_tool_answers_from_a_clone_and_the_cache_can_be_pruned_under_a_server(origin, shop):
    url = origin.root.as_uri()
    with raw_server(shop, env={"VERA_CLONE_REFRESH_SECONDS": "0"}) as client:
        for tool, arguments, expected in [
            ("search_code", {"query": "first"}, "def first"),
            ("find_references", {"symbol": "first"}, "lib.py"),
            ("get_overview", {"path": "lib.py"}, "first"),
            ("explain_path", {"path": "lib.py"}, "indexed"),
            ("get_stats", {}, "clones"),
        ]:
            assert expected in client.call(tool, repo=f"{url}#{origin.git('rev-parse', 'HEAD').strip()}", **arguments)
        assert "origin/lib.py" in client.call("structural_search", kind="definitions", query="first", repos=[".", url])
        origin.write("lib.py", "def second(): pass\n").commit()
        assert "def second" in client.call("regex_search", pattern="def", repo=url)

        assert [(row["kind"], row["name"][: len(url)]) for row in shop.json("cache")] == [("clone", url)] * 2
        assert "0 entries" in shop.text("cache", "prune")
        assert len(shop.json("cache", "prune", "ORIGIN#")) == 1
        assert "1 entry" in shop.text("cache", "prune", "--all")
        assert "def second" in client.call("regex_search", pattern="def", repo=url)
    assert not (origin.root / ".vera").exists()


def test_revisions_ages_and_a_host_that_is_gone(origin, locate):
    url, first = origin.root.as_uri(), origin.git("rev-parse", "HEAD").strip()
    origin.git("tag", "-am", "One", "v1")
    origin.write("lib.py", "second\n").commit().write("old.py", "").commit()
    assert ["first" in text_at(locate(f"{url}#{each}")) for each in ("v1", first[:8], "main")] == [True, True, False]
    with pytest.raises(VeraError, match="no branch, tag or commit 'nope'"):
        locate(f"{url}#nope")
    assert len(list(Path(origin.env["VERA_HOME"], "cache/clones").iterdir())) == 3

    (origin.root / "old.py").unlink()
    origin.write("lib.py", "third\n").commit()
    location = locate(f"{url}#main")
    assert text_at(location) == "second\n" and (location.root / ".git/shallow").exists()
    (location.root / ".git/shallow.lock").touch()  # as a killed git leaves it
    assert text_at(locate(f"{url}#main", VERA_CLONE_REFRESH_SECONDS="0")) == "third\n"
    assert not (location.root / "old.py").exists()

    origin.root.rename(origin.root.with_name("gone"))
    assert "cached copy" not in locate(f"{url}#{first[:8]}", VERA_CLONE_REFRESH_SECONDS="0").notice
    offline = locate(f"{url}#main", VERA_CLONE_REFRESH_SECONDS="0")
    assert text_at(offline) == "third\n" and "cached copy" in offline.notice and "does not appear" in offline.notice


def test_no_hook_filter_or_submodule_runs(origin, locate, tmp_path):
    home, ran = Path(origin.env["HOME"]), tmp_path / "ran"
    origin.git("submodule", "add", Project(tmp_path / "inner", home).write("a.py", "").commit().root, "inner")
    origin.write(".gitattributes", "* filter=mine\n").commit()
    hook = script(home / "template/hooks/post-checkout", f"touch {ran}")
    for name, value in {
        "core.hooksPath": hook.parent,
        "init.templateDir": hook.parents[1],
        "filter.mine.smudge": hook,
        "submodule.recurse": "true",
    }.items():
        origin.git("config", "--global", name, value)
    location = locate(origin.root.as_uri())
    assert "first" in text_at(location) and not ran.exists() and not os.listdir(location.root / "inner")


def test_credentials_are_used_and_reach_no_output_or_file(origin, tmp_path):
    origin.env["GIT_ASKPASS"] = origin.env["SSH_ASKPASS"] = str(script(tmp_path / "ask", f"touch {tmp_path}/asked"))
    with https_server(origin) as host:
        refused = origin.run("--debug", "grep", "first", "--repo", f"https://{SECRET}@{host}/origin")
        done = origin.run("--debug", "grep", "first", "--repo", f"https://me:{SECRET}@{host}/origin")
        origin.git("config", "--global", "credential.helper", "!echo username=me; echo password=$MINE; :")
        origin.text("grep", "first", "--repo", f"https://{host}/origin#main", env={"MINE": SECRET})
        origin.text("grep", "first", "--repo", f"https://me@{host}/origin#HEAD", env={"MINE": SECRET})
        origin.git("config", "--global", "credential.helper", "store")
        origin.text("grep", "first", "--repo", f"https://me:{SECRET}@{host}/origin#refs/heads/main")
    assert refused.returncode == 1 and "could not read Password" in refused.stderr and not (tmp_path / "asked").exists()
    assert f"https://{host}/origin at " in done.stdout and "def first" in done.stdout
    assert SECRET not in refused.stderr + done.stdout + done.stderr
    for path in Path(origin.env["HOME"]).rglob("*"):
        assert SECRET not in str(path) and (path.is_dir() or SECRET.encode() not in path.read_bytes())


def test_a_clone_over_a_limit_is_stopped(origin, locate, tmp_path, monkeypatch):
    origin.write("zeros.txt", "0" * (2 << 20)).commit()
    with pytest.raises(VeraError, match=r"larger than 1 MB\. Raise clones\.max_megabytes"):
        locate(origin.root.as_uri(), VERA_CLONE_MAX_MEGABYTES="1")
    monkeypatch.setenv("GIT_SSH", str(script(tmp_path / "ssh", "exec sleep 600")))
    with pytest.raises(VeraError, match=r"longer than 1 s\. Raise clones\.max_seconds"):
        locate("git@localhost:app", VERA_CLONE_MAX_SECONDS="1")


def test_a_slow_clone_outlasts_its_call_but_not_its_server(origin, shop, tmp_path, monkeypatch):
    gate, beat = tmp_path / "gate", tmp_path / "beat"
    waiting = f"until [ -e {gate} ]; do touch {beat}; sleep 0.05; done; exec git upload-pack {origin.root}"
    shop.env["GIT_SSH"] = str(script(tmp_path / "ssh", waiting))  # it stands in for ssh, and connects to nothing
    with raw_server(shop) as client:
        client.send(id=99, method="tools/call", params={"name": "get_stats", "arguments": {"repo": "git@localhost:a"}})
        eventually(beat.exists)
        assert "being fetched" in shop.run("cache", "prune", "--all").stderr
    eventually(lambda: beat.unlink(missing_ok=True) or time.sleep(0.5) or not beat.exists())

    monkeypatch.setenv("GIT_SSH", shop.env["GIT_SSH"])
    with pytest.raises(VeraError, match="still being cloned"):
        clones.locate("git@localhost:a", None, load_settings(shop.env), Deadline(0.2))
    gate.touch()
    assert "first" in text_at(clones.locate("git@localhost:a", None, load_settings(shop.env), Deadline()))


def test_only_its_owner_can_read_a_clone_and_a_damaged_one_is_fetched_again(origin, locate):
    root = locate(origin.root.as_uri()).root
    assert not any(path.stat().st_mode & 0o077 for path in (*root.parents[:3], root, *root.rglob("*")))
    for damage in ((root / "lib.py").unlink, lambda: shutil.rmtree(root / ".git/objects")):
        damage()
        location = locate(origin.root.as_uri(), VERA_CLONE_REFRESH_SECONDS="0")
        assert "first" in text_at(location) and "out of date" not in location.notice


def test_a_full_disk_is_reported_with_the_folder(origin, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    clone = Clone(parse_url(origin.root.as_uri()), load_settings(origin.env))
    monkeypatch.setattr(process, "listen_to_parent", lambda on_end: SimpleNamespace(get=lambda: clone))
    monkeypatch.setattr(Clone, "save", full)
    assert Fetch().run().startswith(f"No space left on device: {clone.folder}.")
