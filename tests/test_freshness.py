"""Answers match the disk, whatever happened to the tree or to the index."""

import os
import resource
import shutil
import time
from pathlib import Path

import anyio
import pytest
from harness import Project
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from vera import Vera


def facts(vera):
    hits = [
        *vera.regex_search(".", limit=999).hits,
        *vera.structural_search("definitions", "alpha").hits,
        *vera.find_references("beta").hits,
    ]
    return vera.get_stats().data["file_count"], hits


def wait_until_watched(vera):
    """From here on a query trusts the watcher's silence, and scans only if it saw an event."""
    with vera.workspace.repositories([""]) as (repository,):
        for _ in range(600):
            if (job := repository.refresh()) is None:
                return
            job.result()
            time.sleep(0.02)
    pytest.fail("The watcher never took over.")


def test_any_history_ends_like_a_fresh_build(tmp_path_factory, isolated):
    paths = st.sampled_from(["a.py", "b.py", "pkg/a.py", "pkg/deep/c.py", "lib/d.py"])
    names = st.sampled_from(["alpha", "beta", "gamma"])
    bodies = st.lists(st.builds("def {}():\n    {}()\n".format, names, names), max_size=3).map("".join)
    folder = tmp_path_factory.mktemp("history")
    project = Project(folder / "project", folder / "home").write("seed.py", "def alpha(): beta()\n").commit()
    project.git("branch", "other")

    class History(RuleBasedStateMachine):
        @rule(path=paths, body=bodies)
        def write(self, path, body):
            project.write(path, body)

        @rule(path=paths)
        def delete(self, path):
            (project.root / path).unlink(missing_ok=True)

        @rule(pair=st.sampled_from([("a.py", "b.py"), ("pkg", "lib"), ("lib", "pkg"), ("b.py", "e.py")]))
        def rename(self, pair):
            source, target = (project.root / each for each in pair)
            if source.exists():
                shutil.rmtree(target, ignore_errors=True)
                source.replace(target)

        @rule(name=st.sampled_from([".gitignore", ".veraignore"]), rules=st.sampled_from(["", "pkg/", "a.py", "!pkg/"]))
        def ignore(self, name, rules):
            project.write(name, rules)

        @rule(branch=st.sampled_from(["main", "other"]))
        def switch(self, branch):
            project.commit().git("switch", "-qf", branch)

        @rule(settled=st.booleans())
        def ask(self, settled):
            live.regex_search("alpha")
            if settled:
                wait_until_watched(live)

        def teardown(self):
            with fresh.workspace.repositories([""]) as (repository,):
                repository.mark_damaged()
            assert facts(live) == facts(fresh)

    with Vera(project.root) as live, Vera(project.root, index_dir=folder / "fresh") as fresh:
        quick = settings(
            max_examples=15,
            stateful_step_count=8,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(History, settings=quick)


def test_a_watched_tree_is_never_stale(shop, isolated):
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
        (replace_folder, []),
        (lambda: shop.write("empty/new.py", "needle_3\n"), ["empty/new.py needle_3"]),
        (lambda: shop.write(".git/info/exclude", "new.py\n"), []),
        (lambda: shop.git("add", "-f", "empty/new.py"), ["empty/new.py needle_3"]),
        (lambda: shutil.rmtree(shop.root / ".vera"), ["empty/new.py needle_3"]),
        (lambda: shop.text("index", "--exclude", "empty"), []),
    ]
    with Vera(shop.root) as vera:
        for change, expected in steps:
            wait_until_watched(vera)
            change()
            hits = vera.regex_search("needle", context=0).hits
            assert [f"{hit.file_path} {hit.content[:8]}" for hit in hits] == expected


def test_ignored_folders_get_no_watches_and_a_failing_watcher_costs_no_freshness(shop, isolated, monkeypatch):
    asked = []

    def at_the_limit(paths, *_):
        asked.extend(paths)
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("vera.watcher.RustNotify", at_the_limit)
    for number in range(4000):
        (shop.root / "cache" / str(number)).mkdir(parents=True)
    with Vera(shop.write(".gitignore", "cache/\n").root) as vera:
        while not asked:
            vera.get_stats()
        shop.write("src/late.py", "needle\n")
        assert len(vera.regex_search("needle").hits) == 1
    assert [Path(path).name for path in asked[:-1]] == ["shop", "src", "auth", "tests"]


def index_files(project):
    return {path: path.stat().st_mtime_ns for path in (project.root / ".vera").rglob("*") if path.is_file()}


def test_an_idle_index_is_not_written(shop, isolated):
    shop.write("uncommitted.py", "x = 1\n")
    with Vera(shop.root) as vera:
        wait_until_watched(vera)
        before = index_files(shop)
        vera.search_code("session")
        time.sleep(0.7)
        assert index_files(shop) == before


def test_many_edits_leave_the_index_level(shop, isolated, tmp_path):
    from tiny_model import build_tiny_model

    build_tiny_model(tmp_path / "model", [["job", "task"]])
    sizes = []
    with Vera(shop.root, model=tmp_path / "model") as vera:
        for edit in range(60):
            shop.write("job.py", "".join(f"def job_{edit}_{n}():\n    pass\n" for n in range(40)))
            sizes.append(vera.get_stats().data["index_size_bytes"])
    assert max(sizes[30:]) < 1.2 * max(sizes[:30])


def garble_middle(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"\xa5" * 24)


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: os.truncate(path, path.stat().st_size // 2), garble_middle])
def test_a_damaged_index_is_rebuilt_with_a_notice(shop, isolated, harm):
    shop.text("index", "--exclude", "tests/")
    with Vera(shop.root) as vera:
        expected = vera.search_code("purge expired sessions").hits
        for pattern in ("*/index.db", "*/chunks/*.idx", "*/files/*.term", "*/files/meta.json", "current"):
            wait_until_watched(vera)
            harm(max((shop.root / ".vera/v1").glob(pattern)))
            answer = vera.search_code("purge expired sessions")
            assert (answer.hits, answer.notices) == (expected, ["The index was damaged, so it was rebuilt."]), pattern
        assert vera.get_stats().data["options"]["exclude"] == ("tests/",)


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
