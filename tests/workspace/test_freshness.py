"""Answers match the disk, whatever happened to the tree or to the index."""

import os
import re
import resource
import shutil
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import anyio
import pytest
from harness import Project
from raw_client import eventually, raw_server
from tiny_model import build_tiny_model

from vera.arguments import Filters
from vera.files import source
from vera.settings import load_settings
from vera.workspace.call import Call
from vera.workspace.roots import Roots
from vera.workspace.workspace import Workspace

# The real server, which also leaves a file behind whenever a call trusts the watcher's silence, and whenever it scans.
TELLING_SERVER = """
import os
from vera import cli
from vera.workspace import watcher
is_quiet = watcher.Watcher.is_quiet
def tell(self):
    return is_quiet(self) and bool(open(os.environ["HOME"] + "/quiet", "w"))
watcher.Watcher.is_quiet = tell
scan = watcher.Watcher.scan
watcher.Watcher.scan = lambda *given: open(os.environ["HOME"] + "/scanned", "w") and scan(*given)
watcher.MIN_TRUST_SECONDS = 600
cli.main()
"""


@contextmanager
def watching_server(project, **options):
    """A client, and a function that returns once the server relies on its watcher."""
    sign = Path(project.env["HOME"], "quiet")

    def settle():
        client.call("structural_search", kind="env")
        sign.unlink(missing_ok=True)
        eventually(lambda: client.call("structural_search", kind="env") and sign.exists())

    with raw_server(project, program=[sys.executable, "-c", TELLING_SERVER], **options) as client:
        yield client, settle


def unsettled_files(project):
    return project.count_rows(f"seen WHERE stamp = {source.UNSETTLED}")


def test_a_watched_tree_is_never_stale(shop):
    target = shop.root / "src/job.py"

    def same_size_and_time():
        before = target.stat()
        target.write_text("needle_2 = 1\n")
        os.utime(target, ns=(before.st_atime_ns, before.st_mtime_ns))

    def replace_folder():
        shutil.rmtree(shop.root / "empty")
        (shop.root / "empty").mkdir()

    (shop.root / "empty").mkdir()
    steps = [
        (lambda: shop.write("src/job.py", "needle_1 = 1\n"), ["src/job.py needle_1"]),
        (same_size_and_time, ["src/job.py needle_2"]),
        (lambda: (shop.root / "src").rename(shop.root / "app"), ["app/job.py needle_2"]),
        (lambda: shop.write("app/job.py", ""), []),
        (lambda: shop.git("checkout", "-qfb", "other", "main"), []),
        (lambda: shop.write("src/job.py", "needle_4\n").commit(), ["src/job.py needle_4"]),
        (lambda: shop.git("switch", "-q", "main"), []),
        (replace_folder, []),
        (lambda: shop.write("empty/new.py", "needle_3\n"), ["empty/new.py needle_3"]),
        (lambda: shop.write(".git/info/exclude", "new.py\n"), []),
        (lambda: shop.git("add", "-f", "empty/new.py"), ["empty/new.py needle_3"]),
        (lambda: shutil.rmtree(shop.root / ".vera"), ["empty/new.py needle_3"]),
        (lambda: shop.text("index", "--exclude", "empty"), []),
    ]
    with watching_server(shop) as (client, settle):
        for change, expected in steps:
            settle()
            change()
            found = re.findall(r"```(.+)\n(?:@@.*\n)?1: (needle_\d)", client.call("regex_search", pattern="needle"))
            assert list(map(" ".join, found)) == expected
    shop.write("later.py", "needle_5\n")
    assert shop.places("grep", "needle") == [("later.py", 1)]


def test_a_rewritten_file_needs_no_scan_and_all_else_gets_one(shop):
    def save_by_renaming():
        shop.write("a.py.tmp", "needle_2\n")
        (shop.root / "a.py.tmp").replace(shop.root / "a.py")

    def edit_twice_under_another_writer():
        for number in (5, 6):
            shop.write("a.py", f"needle_{number}\n").text("update")

    shop.write("a.py", "needle_0\n").write("b.py", "").write("twin.py", "").write(".gitignore", "")
    os.link(shop.root / "twin.py", shop.root / "src/twin.py")
    steps = [  # a change, the files that then match, and whether that must take a scan, or must not
        (lambda: shop.write("a.py", "needle_1\n"), {"a.py": "1"}, False),
        (save_by_renaming, {"a.py": "2"}, None),  # a background scan may meet the temporary file
        (lambda: shop.write("a.py", "needle_3\0"), {}, False),
        (lambda: shop.write("a.py", "needle_4\n").write("b.py", "needle_4\n"), {"a.py": "4", "b.py": "4"}, False),
        (edit_twice_under_another_writer, {"a.py": "6", "b.py": "4"}, None),
        (lambda: shop.write("b.py", "needle_7\n" * 2_000_000), {"a.py": "6"}, True),
        (lambda: shop.write("b.py", "needle_8\n"), {"a.py": "6", "b.py": "8"}, True),
        (lambda: shop.write(".gitignore", "b.py\n"), {"a.py": "6"}, True),
        ((shop.root / "a.py").unlink, {}, True),
        (lambda: shop.write("twin.py", "needle_9\n"), {"twin.py": "9", "src/twin.py": "9"}, True),
    ]
    scanned = Path(shop.env["HOME"], "scanned")
    with watching_server(shop) as (client, settle):
        for change, expected, takes_a_scan in steps:
            settle()
            scanned.unlink(missing_ok=True)
            change()
            answer = client.call("regex_search", pattern="needle")
            assert dict(re.findall(r"```(.+)\n(?:@@.*\n)?1: needle_(\d)", answer)) == expected
            assert takes_a_scan in (None, scanned.exists()), expected


def test_a_reader_that_missed_some_revisions_forgets_their_dead_files(shop):
    with closing(Workspace(load_settings(shop.env), Roots(shop.root, shop.root / "home"), watch=False)) as workspace:
        for edited in (["a.py"], ["a.py", "b.py"]):
            for path in edited:
                shop.write(path, f"# {edited}\n").text("update")
            with workspace.views(Filters(), Call()) as (view,):
                held = [file.path for file in view.files() if "/" not in file.path and file.path.endswith(".py")]
            assert sorted(held) == sorted(path.name for path in shop.root.glob("*.py"))


def test_folders_that_swap_names_are_noticed_though_no_file_changed(project):
    project.write("a/job.py", "needle\n").write("b/job.py", "thread\n")
    eventually(lambda: project.text("update") and not unsettled_files(project))
    for old, new in ("ac", "ba", "cb"):
        (project.root / old).rename(project.root / new)
    assert project.places("grep", "needle") == [("b/job.py", 1)]


def test_a_file_that_is_deleted_right_after_it_was_written_leaves_the_index(shop, monkeypatch):
    eventually(lambda: shop.text("update") and not unsettled_files(shop))
    monkeypatch.setattr(source, "_is_settled", lambda _: False)
    os.utime(shop.root / "src/web.py")
    workspace = Workspace(load_settings(shop.env), Roots(shop.root, shop.root / "home"), watch=False)
    with closing(workspace), workspace.views(Filters(), Call()):
        assert unsettled_files(shop) == 1
    (shop.root / "src/web.py").unlink()
    assert shop.json("update")["files_removed"] == 1


def index_files(project):
    return {path: path.stat() for path in (project.root / ".vera").rglob("*") if path.is_file()}


def write_times(project):
    return {path: status.st_mtime_ns for path, status in index_files(project).items()}


def test_an_idle_index_is_not_written(shop):
    shop.write("uncommitted.py", "x = 1\n")
    with watching_server(shop) as (client, settle):
        settle()
        before = write_times(shop)
        client.call("search_code", query="session")
        time.sleep(0.7)
        assert write_times(shop) == before


def test_many_edits_leave_the_index_level(shop, tmp_path):
    build_tiny_model(tmp_path / "model", [["job", "task"]])
    sizes = []
    with raw_server(shop, env={"VERA_MODEL": str(tmp_path / "model")}) as client:
        for edit in range(60):
            shop.write("job.py", "".join(f"def job_{edit}_{n}():\n    pass\n" for n in range(40)))
            assert f"function:job_{edit}_0" in client.call("search_code", query=f"job_{edit}_0")
            sizes.append(sum(status.st_size for status in index_files(shop).values()))
    assert max(sizes[30:]) < 1.2 * max(sizes[:30])


def garble_middle(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"\xa5" * 24)


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: os.truncate(path, path.stat().st_size // 2), garble_middle])
def test_a_damaged_index_is_rebuilt_with_a_notice(shop, harm):
    shop.text("index", "--exclude", "tests/")
    with watching_server(shop) as (client, settle):
        expected = "The index was damaged, so it was rebuilt.\n\n" + client.call("search_code", query="purge sessions")
        for pattern in ("*/index.db", "*/chunks/*.idx", "*/files/meta.json", "current"):
            settle()
            harm(max((shop.root / ".vera/v1").glob(pattern)))
            assert client.call("search_code", query="purge sessions") == expected, pattern
    for path in index_files(shop):
        if path.name != "options.json":
            harm(path)
    assert shop.text("search", "purge sessions") == expected + "\n"
    assert shop.json("stats")["options"]["exclude"] == ["tests/"]


def test_another_versions_index_is_rebuilt_without_a_notice_and_keeps_its_options(shop):
    shop.text("index", "--exclude", "tests/")
    (database,) = shop.root.glob(".vera/v1/*/index.db")
    shutil.rmtree(database.parent)
    database.parent.mkdir()
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TABLE state AS SELECT 'other' fingerprint, 3 revision, 40 next_id, 0.0 updated")
    assert shop.text("search", "purge sessions").startswith("```src/auth/session.py")
    assert shop.json("stats")["options"]["exclude"] == ["tests/"]


@pytest.mark.parametrize("limit", [0, 40_000])
def test_on_a_full_disk_the_last_good_index_serves(shop, limit):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    shop.text("index")
    shop.write("big.py", "".join(f"def purge_{n * 7919}(): pass\n" for n in range(9000)))
    text = shop.text("structural", "defs", "purge", preexec_fn=fill_the_disk)
    assert text.startswith("Partial answer: 6 of 7 files of shop are indexed. The index cannot be written")
    assert "method:SessionStore.purge" in text
    assert shop.places("structural", "defs", "purge_0") == [("big.py", 1)]


@pytest.mark.parametrize("place", ["inside", "../beside"])
def test_a_worktree_seeds_its_index_and_applies_its_own_changes(shop, tmp_path, place):
    shop.git("worktree", "add", "-q", place)
    assert shop.json("index")["file_count"] == 6
    worktree = Project((shop.root / place).resolve(), tmp_path / "home").write("src/web.py", "def only_here(): pass\n")
    (worktree.root / "README.md").unlink()
    summary = worktree.json("index")
    assert (summary["file_count"], summary["files_read"], summary["files_removed"]) == (5, 1, 1)
    assert worktree.places("structural", "defs", "only_here") == [("src/web.py", 1)]
    assert shop.places("grep", "only_here") == []


def test_a_folder_that_only_claims_to_be_a_worktree_is_not_seeded(shop, project):
    shop.text("index")
    project.write(".git", "gitdir: claim\n").write("claim/commondir", f"{shop.root}/.git\n")
    assert project.json("index")["files_removed"] == 0


async def test_two_servers_and_the_cli_share_an_index(shop):
    async with shop.server() as first, shop.server() as second:
        for round in range(4):
            shop.write("src/job.py", f"def job_{round}(): pass\n")
            answers = []

            async def ask(agent, answers=answers):
                answers.append(await agent.call("regex_search", pattern="def job_"))

            async with anyio.create_task_group() as group:
                group.start_soon(ask, first)
                group.start_soon(ask, second)
                answers.append(await anyio.to_thread.run_sync(shop.text, "grep", "def job_"))
            assert [f"1: def job_{round}()" in answer for answer in answers] == [True] * 3
