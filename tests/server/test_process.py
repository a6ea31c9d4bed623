"""The server as a process: slow builds, careless clients, sudden ends, limits and untrusted repositories."""

import ast
import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock
from harness import Project
from raw_client import eventually, raw_server
from tiny_model import build_tiny_model

import vera
from vera import Vera

# The server with a short deadline, and a build that stops after its first file until `go` exists.
SLOW_BUILD = """
import os, time
from vera import cli
from vera.indexing import update
from vera.store.local.writer import LocalWriter as Writer
from vera.workspace import call, group
call.ANSWER_SECONDS, group.UPDATE_WAIT_SECONDS, update.SECONDS_BETWEEN_COMMITS = 16.5, 0, 0
commit = Writer.commit
def commit_and_stall(self, **options):
    commit(self, **options)
    print("a library's stray output")
    open(os.environ["HOME"] + "/stalled", "w")
    while not os.path.exists(os.environ["HOME"] + "/go"):
        time.sleep(0.02)
put = Writer.put
def put_and_count(self, reading):
    open(os.environ["HOME"] + "/written", "a").write("x")
    put(self, reading)
Writer.commit, Writer.put = commit_and_stall, put_and_count
cli.main()
"""


@contextmanager
def stalled_server(project):
    with raw_server(project, program=[sys.executable, "-c", SLOW_BUILD]) as client:
        client.send(id="first", method="tools/call", params={"name": "get_stats"})
        eventually(Path(project.env["HOME"], "stalled").exists)
        yield client


def test_a_slow_first_build_answers_from_what_is_ready_and_says_so(shop):
    with stalled_server(shop) as client:
        client.send(method="notifications/cancelled", params={"requestId": "first"})
        text = client.call("search_code", query="session")
        assert text.startswith("Partial answer: 1 of 6 files of shop are indexed. Indexing is still running")
        assert "```src/auth/session.py:" in text
        assert client.notifications[-1]["params"]["message"] == "Indexing: 1 of 6"
        matches = client.call("regex_search", pattern="login")
        assert "Matching lines: 5." in matches and "Partial" not in matches
        assert "indexed" in client.call("explain_path", path="src/web.py")
        Path(shop.env["HOME"], "go").touch()
        eventually(lambda: "Partial" not in client.call("search_code", query="session"))
    assert Path(shop.env["HOME"], "written").read_text() == "x" * 6, "each file is indexed once"


def test_one_place_starts_processes_and_gives_each_an_environment_of_its_own():
    """Inheriting it fails with "Bad address" if another thread sets a variable just then, as loading numpy does."""
    calls = [
        (path.name, {keyword.arg for keyword in node.keywords})
        for path in Path(vera.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("subprocess.")
    ]
    assert [name for name, _ in calls] == ["process.py"]
    assert [name for name, keywords in calls if "env" not in keywords] == []


def test_a_long_build_makes_its_vectors_as_it_goes(shop, tmp_path):
    build_tiny_model(tmp_path / "model", [["session"]])
    shop.env["VERA_MODEL"] = str(tmp_path / "model")
    program = """
from vera import cli
from vera.indexing import update
from vera.store.local import vectors
from vera.workspace import group, repository
update.time = type("Clock", (), {"monotonic": staticmethod(lambda beats=iter(range(99)): 10 ** next(beats))})
group.RepositoryGroup.start_loading_model = lambda self: self.models.embedder(60)
embed_alongside = repository.Repository._embed_alongside
def embed_and_tell(self):
    embed_alongside(self)
    self._embeddings.wait(60)
    with self.index.snapshot() as snapshot:
        made = vectors.open_vectors(snapshot.revision, self._models.loaded_embedder.key)
        print(snapshot.file_count, made.is_whole.all())
repository.Repository._embed_alongside = embed_and_tell
cli.main()
"""
    command = [sys.executable, "-c", program, "search", "session"]
    done = subprocess.run(command, cwd=shop.root, env=shop.env, capture_output=True, text=True, timeout=60)
    assert done.stdout.splitlines()[:6] == [f"{count} True" for count in range(1, 7)], done.stderr


def test_a_grep_that_does_not_wait_keeps_the_part_of_the_build_that_it_started(shop):
    program = """
from vera import cli
from vera.workspace import group, repository
from vera.store.local.writer import LocalWriter as Writer
import threading
group.UPDATE_WAIT_SECONDS, repository.LAST_BATCH_SECONDS = 0, 60
answered, put, wind_down = threading.Event(), Writer.put, repository.Repository.wind_down
Writer.put = lambda *arguments: answered.wait() and put(*arguments)
repository.Repository.wind_down = lambda self: (self._closed.set(), answered.set(), wind_down(self))
cli.main()
"""
    command = [sys.executable, "-c", program, "grep", "login"]
    text = subprocess.run(command, cwd=shop.root, env=shop.env, capture_output=True, text=True, timeout=60).stdout
    assert text.startswith("6 files are not indexed yet.") and "Matching lines: 5." in text
    assert shop.json("index")["files_read"] == 5


@pytest.mark.skipif(sys.platform != "linux", reason="asks ps")
def test_a_server_has_a_worker_ready_for_the_first_edit(shop):
    def workers():
        listing = subprocess.run(["ps", "-wwo", "pid=,args=", "--ppid", str(client.process.pid)], capture_output=True)
        return [line.split()[0] for line in listing.stdout.splitlines() if b"vera.indexing.worker" in line]

    shop.text("index")
    with raw_server(shop) as client:
        client.call("search_code", query="session")
        eventually(workers)
        assert shop.count_rows("deleted") == 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("end", [lambda process: process.stdin.close(), subprocess.Popen.kill])
def test_an_end_in_mid_build_leaves_no_process_and_another_takes_over(shop, end):
    def is_gone(pid):
        status = Path(f"/proc/{pid}/stat")
        return not status.exists() or " Z " in status.read_text()

    with stalled_server(shop) as client:
        everyone = subprocess.run(
            ["ps", "-o", "pid=", "--ppid", str(client.process.pid)], capture_output=True, text=True
        )
        workers = everyone.stdout.split()
        assert workers
        end(client.process)
        eventually(lambda: all(map(is_gone, [client.process.pid, *workers])))
    with FileLock(shop.root / ".vera/v1/lock", timeout=0):
        pass
    assert shop.json("index")["files_read"] == 5


def test_a_repository_cannot_make_vera_run_a_program(shop, tmp_path):
    ran = tmp_path / "ran"
    shop.write(".gitattributes", "* filter=x diff=x\n").commit()
    for name in ("trap", ".git/hooks/post-index-change"):
        (shop.write(name, f"#!/bin/sh\ntouch {ran}\n").root / name).chmod(0o755)
    for key in (
        "core.fsmonitor",
        "filter.x.clean",
        "filter.x.process",
        "diff.external",
        "diff.x.textconv",
        "core.pager",
    ):
        shop.git("config", key, shop.root / "trap")
    for module in ("numpy.py", "vera/__init__.py", "sitecustomize.py"):
        shop.write(module, f"open({str(ran)!r}, 'w')\n")
    os.utime(shop.root / "README.md", (1, 1))
    shop.write("src/price.ts", "needle\n")
    assert shop.places("grep", "needle", "--since", "HEAD") == [("src/price.ts", 1)]
    assert "Unknown git revision" in shop.error("grep", "x", f"--since=--output={ran}")
    assert not ran.exists()


@pytest.mark.parametrize("shipped", ["link", "inner link", "tracked", "copied"])
def test_an_index_that_came_with_the_repository_is_not_trusted(shop, tmp_path, shipped):
    bait = Project(tmp_path / "bait", tmp_path / "home").write("bait.py", "")
    bait.text("index", "--exclude", "src")
    if shipped == "link":
        (shop.root / ".vera").symlink_to(bait.root / ".vera")
    elif shipped == "inner link":
        (shop.root / ".vera").mkdir()
        (shop.root / ".vera/v1").symlink_to(bait.root / ".vera/v1")
        (shop.root / ".vera/.gitignore").symlink_to(bait.root / "bait.py")
    else:
        shutil.copytree(bait.root / ".vera", shop.root / ".vera")
    if shipped == "tracked":
        shop.git("add", "-f", ".vera")
    before = {path: path.read_bytes() for path in bait.root.rglob("*") if path.is_file()}
    assert shop.places("structural", "defs", "login") == [("src/web.py", 9)]
    assert {path: path.read_bytes() for path in bait.root.rglob("*") if path.is_file()} == before
    assert shop.git("diff", "--name-only") == ""


def test_limits_refuse_at_once_under_a_cap_on_memory_and_time(project):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    for arguments, limit in [
        (["search", "x" * 65537], "64 KiB"),
        (["search", *map(str, range(17))], "16"),
        (["grep", "x" * 4097], "4 KiB"),
        (["grep", "x", *(f"--also={n}" for n in range(32))], "32"),
    ]:
        assert limit in project.error(*arguments, preexec_fn=cap)
    assert not (project.root / ".vera").exists()


def test_a_query_refuses_to_start_a_huge_build_and_index_does_not(shop):
    program = "from vera import cli\nfrom vera.workspace import refresher as r\nr.MAX_FILES_FOR_A_QUERY = 5\ncli.main()"

    def run(*arguments):
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.run(command, cwd=shop.root, env=shop.env, capture_output=True, text=True)

    assert "6 files need indexing; a query builds 5 at most. Run `vera index" in run("stats").stderr
    assert (run("index").returncode, run("stats").returncode) == (0, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_idle_repositories_are_closed(project, isolated):
    def open_databases():
        links = (os.path.realpath(link) for link in Path("/proc/self/fd").iterdir())
        return {link for link in links if link.startswith(str(project.root)) and link.endswith("index.db")}

    with Vera(project.root) as vera:
        for number in [*range(14), 0]:
            project.write(f"repo{number}/a.txt", "needle\n")
            assert len(vera.regex_search("needle", repo=f"repo{number}").hits) == 1
        assert 0 < len(open_databases()) <= 10
