"""The watcher never vouches for a tree that has changed, with a watch on each folder or one on the whole tree."""

import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import partial

import pytest
import watchfiles
from harness import Project
from raw_client import eventually

from vera.files.selection import Selection
from vera.records import IndexOptions
from vera.system import platforms
from vera.workspace import listener, watcher


@pytest.fixture(autouse=True)
def patient(monkeypatch, tmp_path):
    """Only events and rule files may start a scan, not the clock."""
    monkeypatch.setattr(watcher, "MIN_TRUST_SECONDS", 600)
    monkeypatch.setattr(listener, "MARKER_SECONDS", 20)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@contextmanager
def watching(project, index_folder=None, on_change=lambda: None):
    """A watcher, and a function that scans until it is quiet and gives the files of the last scan."""
    index_folder = index_folder or project.root / ".vera" / "v1"
    index_folder.mkdir(parents=True, exist_ok=True)
    scans = []

    def settle():
        select = partial(Selection, project.root, IndexOptions())
        eventually(lambda: watched.is_quiet() or scans.append(watched.scan(select)))
        return set(scans[-1].stamps)

    with closing(watcher.Watcher(project.root, index_folder, [index_folder / "options"], on_change)) as watched:
        yield watched, settle


@pytest.mark.parametrize("system", ["linux", "darwin", "win32"] if sys.platform == "linux" else [sys.platform])
def test_changes_that_are_easy_to_miss(project, tmp_path, monkeypatch, system):
    monkeypatch.setattr(platforms, "SYSTEM", system)
    root, inner = project.root, Project(project.root / "inner", tmp_path / "home")
    project.write(".gitignore", "out/\ninner/\n").write("out/deep/kept.py", "").commit().git("add", "-f", "out")
    project.write(".gitignore", "out/\n").write("env/pyvenv.cfg", "").write("env/lib/a.py", "").write("a.tmp", "")
    inner.write(".gitignore", "*.log\n").write("a.log", "").write("b.txt", "").commit().write("c.txt", "")
    (root / "env/lib/empty").mkdir()

    def replace_index_folder():
        shutil.rmtree(root / ".vera")
        project.write(".vera/v1/options", "").write("late.py", "")

    steps = [  # a change, and the files that come or go
        ((root / "out/deep/kept.py").unlink, {"out/deep/kept.py"}),
        (lambda: project.write("out/deep/kept.py", ""), {"out/deep/kept.py"}),
        (lambda: shutil.rmtree(root / "out/deep"), {"out/deep/kept.py"}),
        (lambda: project.write("out/deep/kept.py", ""), {"out/deep/kept.py"}),
        ((root / "env/pyvenv.cfg").unlink, {"env/lib/a.py"}),
        (lambda: project.write("env/lib/empty/b.py", ""), {"env/lib/empty/b.py"}),
        (lambda: inner.git("add", "-f", "a.log"), {"inner/a.log"}),
        (lambda: inner.write(".git/info/exclude", "c.txt"), {"inner/c.txt"}),
        (lambda: project.write("../home/.config/git/ignore", "*.tmp"), {"a.tmp"}),
        (lambda: project.git("config", "core.excludesFile", tmp_path / "mine"), {"a.tmp"}),
        (lambda: project.write("../mine", "*.tmp"), {"a.tmp"}),
        (replace_index_folder, {"late.py"}),
    ]
    with watching(project) as (_, settle):
        before = settle()
        for number, (change, expected) in enumerate(steps):
            change()
            after = settle()
            assert before ^ after == expected, number
            before = after


def test_a_change_above_the_root(tmp_path):
    project = Project(tmp_path / "parent" / "project", tmp_path / "home").write("old.py", "")
    with watching(project, tmp_path / "index") as (_, settle):
        assert settle() == {"old.py"}
        (tmp_path / "parent").rename(tmp_path / "moved")
        project.write("new.py", "")
        assert settle() == {"new.py"}
        project.write("newer.py", "").write("../.gitignore", "new.py")
        assert settle() == {"new.py", "newer.py"}
        project.git("init", "-q", "..")
        assert settle() == {"newer.py"}


@pytest.mark.parametrize(
    ("system", "expected"), [("linux", ["shop", "src", "auth", "tests", "v1"]), ("win32", ["shop"])]
)
def test_ignored_folders_get_no_watches_and_start_no_scan(shop, monkeypatch, system, expected):
    asked, watch = [], watchfiles.watch
    monkeypatch.setattr(platforms, "SYSTEM", system)
    monkeypatch.setattr(watchfiles, "watch", lambda *paths, **options: asked.append(paths) or watch(*paths, **options))
    shop.write(".gitignore", "cache/\n").write("cache/deep/a", "")
    with watching(shop) as (watched, settle):
        settle()
        shop.write("cache/deep/a", "again").write("src/web.py", "")
        assert watched.take_changes(bool) == {"src/web.py"}
    assert [path.name for path in asked[-1]] == expected


@pytest.mark.parametrize("fault", ["refused", "out of watches", "index outside a recursive watch"])
def test_a_watcher_that_cannot_hear_everything_never_vouches(project, tmp_path, monkeypatch, fault):
    asked, watch = [], watchfiles.watch

    def faulty(*paths, **options):
        asked.append(paths)
        if fault == "refused":
            raise OSError("Too many open files")
        yield from watch(paths[0], **options)

    monkeypatch.setattr(watchfiles, "watch", faulty)
    monkeypatch.setattr(listener, "MARKER_SECONDS", 0.01)
    monkeypatch.setattr(platforms, "SYSTEM", "darwin" if "recursive" in fault else "linux")
    select = partial(Selection, project.root, IndexOptions())
    with watching(project, tmp_path / "index") as (watched, _):
        eventually(lambda: watched.scan(select) and asked)
        assert not any(watched.is_quiet() or not watched.scan(select) for _ in range(5))
    assert len(asked) == 1


def test_a_change_is_announced_without_a_query(project):
    calls = []
    with watching(project.write("a.py", ""), on_change=lambda: calls.append(1)) as (_, settle):
        settle()
        calls.clear()
        project.write("a.py", "changed")
        eventually(lambda: calls)


def test_polling_loses_no_event(project, monkeypatch):
    names = {f"{number}.py" for number in range(2000)}
    monkeypatch.setattr(listener, "POLL_SECONDS", 0.0001)
    monkeypatch.setattr(watcher, "MAX_TRUSTED_CHANGES", len(names))
    with watching(project) as (watched, settle):
        settle()
        subprocess.run(["sh", "-c", 'for name; do : > "$name"; done', "sh", *names], cwd=project.root, check=True)
        assert watched.take_changes(bool) == names


def test_a_folder_that_appears_while_the_watches_are_set_is_watched(project, monkeypatch):
    folders = Selection.folders

    def list_then_add_one(selection):
        listed = folders(selection)
        if "late" not in listed:
            project.write("late/job.py", "")
        return listed

    monkeypatch.setattr(Selection, "folders", list_then_add_one)
    with watching(project) as (watched, settle):
        settle()
        project.write("late/job.py", "changed = 1\n")
        assert watched.take_changes(bool) == {"late/job.py"}


def test_scans_in_quick_succession_do_not_keep_the_watcher_from_taking_over(project, monkeypatch):
    folders, select = Selection.folders, partial(Selection, project.root, IndexOptions())
    with watching(project) as (watched, settle):
        monkeypatch.setattr(Selection, "folders", lambda selection: watched.scan(select) and folders(selection))
        settle()
        assert watched.take_changes(lambda _: True) == set()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8_costs_no_freshness_and_starts_no_loop(project):
    with watching(project) as (watched, settle):
        settle()
        project.write(os.fsdecode(b"th\xe9.py"), "").write("b.py", "")
        assert settle() == {"b.py"}
        project.write(os.fsdecode(b"caf\xe9/a.py"), "")  # even a scan's opening it is an event that watchfiles fails on
        select = partial(Selection, project.root, IndexOptions())
        eventually(lambda: watched.is_quiet() or (watched.scan(select) and watched._retry_at))
