"""What git is asked: the user's own configuration holds, submodules count, and nothing under `.git` is written."""

import os

import pytest
from harness import Project

from vera.errors import VeraError
from vera.files.git import Git
from vera.files.selection import Selection
from vera.records import IndexOptions


def changed(project, revision=None):
    return set(Git.around(project.root).changed_files(revision, from_merge_base=False))


def test_changes_inside_a_submodule_are_listed_and_nothing_is_written(project, tmp_path):
    library = Project(tmp_path / "library", tmp_path / "home").write("a.py", "a\n").write("b.py", "b\n").commit()
    project.write("app.py", "x\n").write("touched.py", "x\n").commit().git("submodule", "add", library.root, "lib")
    assert changed(project) == {".gitmodules", "lib/"}
    project.commit().write("lib/a.py", "edited\n").write("lib/new.py", "edited\n")
    for path in ("touched.py", "lib/b.py"):
        os.utime(project.root / path, (1e9, 1e9))

    def under_git():
        return {path: path.stat().st_mtime_ns for path in (project.root / ".git").rglob("*")}

    before = under_git()
    assert changed(project) == {"lib/a.py", "lib/new.py"}
    assert sorted(project.places("grep", ".", "--changed")) == [("lib/a.py", 1), ("lib/new.py", 1)]
    assert under_git() == before

    Project(project.root / "lib", tmp_path / "home").commit()
    assert changed(project) == {"lib/a.py", "lib/new.py"}
    project.commit()
    assert (changed(project), changed(project, "HEAD~1")) == (set(), {"lib/a.py", "lib/new.py"})
    assert Git.around(project.root / "lib").changed_files("HEAD~1", from_merge_base=False).keys() == {"a.py", "new.py"}


def test_a_revision_that_is_not_one_commit_is_told_what_since_takes(shop):
    for revision in ("HEAD~3..HEAD", "HEAD..HEAD", "main...HEAD", "^HEAD", "HEAD@{99}", "@{u}", "HEAD:src", "a\0"):
        with pytest.raises(VeraError, match="Name one branch, tag or commit"):
            changed(shop, revision)


def test_a_patch_needs_no_commit(project):
    project.write("a.py", "one\n").git("init", "-q")
    project.git("add", "a.py")
    assert Git.around(project.root).diff().endswith("+one\n")
    assert Git.around(project.commit().write("a.py", "two\n").root).diff().endswith("-one\n+two\n")


@pytest.mark.parametrize("place", ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_COUNT"])
def test_an_excludes_file_that_the_environment_names_holds(project, tmp_path, monkeypatch, place):
    (tmp_path / "excludes").write_text("*.tmp\n")
    (tmp_path / "config").write_text(f"[core]\nexcludesFile = {tmp_path.as_posix()}/excludes\n")
    project.write("a.py", "").commit().write("a.tmp", "")
    environment = {"GIT_CONFIG_KEY_0": "core.excludesFile", "GIT_CONFIG_VALUE_0": tmp_path / "excludes"}
    environment |= {place: 1 if place == "GIT_CONFIG_COUNT" else tmp_path / "config", "GIT_INDEX_FILE": "elsewhere"}
    for name, value in (environment | {"HOME": project.env["HOME"]}).items():
        monkeypatch.setenv(name, str(value))
    assert list(Selection(project.root, IndexOptions()).stamps) == ["a.py"]
