"""A write that is cut short at any step, and source that is broken in any way."""

import errno
import random
import shutil
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from harness import Project
from tiny_model import build_tiny_model

from vera import VeraError
from vera.arguments import Filters
from vera.files.source import split_lines
from vera.settings import load_settings
from vera.store.local import checksum, folder, index, vector_file, vectors, writer
from vera.tools.dispatch import dispatch
from vera.workspace.call import Call
from vera.workspace.roots import Roots
from vera.workspace.workspace import Workspace

WRITING_CODE = {module.__file__ for module in (checksum, folder, index, vector_file, vectors, writer)}
BEFORE = {"kept.py": "def kept(): pass\n", "edited.py": "def old(): kept()\n", "deleted.py": "def gone(): pass\n"}
AFTER = {"kept.py": "def kept(): pass\n", "edited.py": "def new(): kept()\n", "added.py": "def added(): pass\n"}


def open_workspace(project):
    return closing(Workspace(load_settings(project.env), Roots(project.root, project.root / "home"), watch=False))


def lay_out(project, files):
    for path in project.root.glob("*.py"):
        path.unlink()
    for path, content in files.items():
        project.write(path, content)


def found(workspace):
    answer = dispatch(workspace, "search_code", {"query": "def", "limit": 9}, Call())
    return {hit.file_path: hit.content + "\n" for hit in answer.hits}, sorted(hit.symbol_name for hit in answer.hits)


def expected(files):
    return files, sorted(content[4 : content.index("(")] for content in files.values())


@contextmanager
def before_each_step(action):
    """Calls `action` before each line of the store's writing code that a background thread runs."""

    def trace(frame, event, _):
        if frame.f_code.co_filename not in WRITING_CODE:
            return None
        if event == "line":
            action(frame)
        return trace

    threading.settrace(trace)
    try:
        yield
    finally:
        threading.settrace(None)


def test_a_writer_killed_at_any_step_leaves_an_index_that_answers_right(project, tmp_path):
    """A copy of the index's files between two steps is what SIGKILL there would leave."""
    build_tiny_model(tmp_path / "model", [["def", "pass"]])
    project.env["VERA_MODEL"] = str(tmp_path / "model")
    home, images, guard = project.root / ".vera/v1", {}, threading.Lock()

    def keep_image(frame):
        with guard, suppress(OSError):  # another thread may be renaming a file
            files = (path for path in home.rglob("*") if path.is_file() and not path.name.endswith(("-shm", "lock")))
            image = {path: path.read_bytes() for path in files}
            shape = frozenset((path, len(data), data[:400]) for path, data in image.items() if path.suffix in _TELLING)
            images.setdefault(shape, image)

    with before_each_step(keep_image), open_workspace(project) as workspace:
        for files in (BEFORE, AFTER, BEFORE):
            lay_out(project, files)
            found(workspace)
    assert len(images) > 12
    with open_workspace(project) as workspace:
        for image in images.values():
            for files in (BEFORE, AFTER):
                workspace.close_repositories()
                for epoch in home.glob("epoch-*"):
                    shutil.rmtree(epoch)
                (home / "current").unlink(missing_ok=True)
                for path, data in image.items():
                    if path.suffix != ".checksum":  # it holds times, which a copy cannot keep
                        project.write(path, data)
                lay_out(project, files)
                assert found(workspace) == expected(files)


_TELLING = ("", ".checksum", ".db", ".db-wal", ".json", ".new")


KILLED_AFTER_TANTIVY = """
import os
from vera.cli import main
from vera.store.local.text_index import TextWriter
commit = TextWriter.commit
TextWriter.commit = lambda self: (commit(self), os.kill(os.getpid(), 9))
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("files", [BEFORE, AFTER, {"other.py": "def other(): pass\n"}])
def test_a_kill_between_tantivys_commit_and_sqlites_needs_no_rebuild(project, files):
    """The ids that the killed writer used are given out again, to other files."""
    lay_out(project, BEFORE)
    project.text("index")
    epochs = list(project.root.glob(".vera/v1/epoch-*"))
    lay_out(project, AFTER)
    assert (
        subprocess.run(
            [sys.executable, "-c", KILLED_AFTER_TANTIVY, "index"], cwd=project.root, env=project.env
        ).returncode
        == -9
    )
    lay_out(project, files)
    with open_workspace(project) as workspace:
        assert found(workspace) == expected(files)
    assert list(project.root.glob(".vera/v1/epoch-*")) == epochs


def test_the_files_of_a_commit_that_tantivy_never_finished_are_not_in_the_way(project):
    """The next commit has the same number, and so wants the same name for its list of deleted documents."""
    for files in (BEFORE, AFTER):
        lay_out(project, files)
        project.text("index")
    (epoch,) = project.root.glob(".vera/v1/epoch-*")
    earlier = {path: path.read_bytes() for path in epoch.rglob("*") if path.is_file()}
    project.write("added.py", "def later(): pass\n").text("index")
    for path, data in earlier.items():
        if path.name != ".managed.json":  # which lists a file before it is written
            path.write_bytes(data)
    (epoch / "index.checksum").unlink()
    assert [hit["file_path"] for hit in project.json("search", "later")] == ["added.py"]
    assert epoch.exists()


def test_sqlite_losing_commits_that_tantivy_kept_is_seen(project):
    """As after a power cut."""
    lay_out(project, BEFORE)
    project.text("index")
    (database,) = project.root.glob(".vera/v1/epoch-*/index.db")
    earlier = database.read_bytes()
    for files in (AFTER, BEFORE):
        lay_out(project, files)
        project.text("index")
    database.write_bytes(earlier)
    database.with_name("index.checksum").unlink()
    assert [hit["file_path"] for hit in project.json("search", "gone")] == ["deleted.py"]
    assert not database.exists()


def test_a_disk_that_fills_at_any_step_loses_nothing(project):
    failed_at, is_armed = set(), False

    def fail_at_a_new_step(frame):
        nonlocal is_armed
        place = (frame.f_code.co_filename, frame.f_lineno)
        if is_armed and place not in failed_at and _is_write(frame):
            is_armed = False
            failed_at.add(place)
            raise OSError(errno.ENOSPC, "No space left on device")

    with open_workspace(project) as workspace:
        lay_out(project, BEFORE)
        found(workspace)
        while not is_armed:
            workspace.close_repositories()
            lay_out(project, AFTER)
            is_armed = True
            with before_each_step(fail_at_a_new_step), suppress(VeraError):
                assert found(workspace)[0].items() <= AFTER.items()
            workspace.close_repositories()
            lay_out(project, BEFORE)
            assert found(workspace) == expected(BEFORE)
    assert len(failed_at) > 12


def _is_write(frame):
    line = Path(frame.f_code.co_filename).read_text().splitlines()[frame.f_lineno - 1]
    is_writer = frame.f_code.co_filename in {module.__file__ for module in (checksum, writer)}
    return is_writer and any(
        call in line for call in ("execute(", "staged.", "_checksum(self", "_changing().", "_text.drop")
    )


def test_mutated_source_in_every_language_is_indexed_whole(tmp_path):
    """Also: chunks cover each file exactly, and a hit's text is its lines on disk."""
    project = Project(tmp_path / "mutants", tmp_path / "home")
    chance = random.Random(7)
    samples = sorted(
        path for path in (Path(__file__).parents[1] / "languages").glob("*/*") if path.suffix != ".expected"
    )
    for sample in samples:
        for variant in range(4):
            source = sample.read_text(encoding="utf-8")
            for _ in range(variant * 3):
                start = chance.randrange(len(source) + 1)
                piece = source[start : start + chance.randrange(40)]
                source = (
                    source[:start]
                    + chance.choice(["", piece * 20, '"', "{(", "\n\n", "é🎉"])
                    + source[start + len(piece) :]
                )
            project.write(f"{sample.parent.name}/{variant}/{sample.name}", source)
    with open_workspace(project) as workspace:
        with workspace.views(Filters(include_generated=True), Call()) as (view,):
            assert view.file_count() == 4 * len(samples)
            for file in view.files():
                assert file.problem != "fallback" or "/0/" not in file.path
                outline = view.snapshot.outline(file)
                covered = [line for chunk in outline.chunks for line in range(chunk.start, chunk.end + 1)]
                assert covered == list(range(1, len(split_lines((project.root / file.path).read_bytes())) + 1))
                assert all(1 <= each.start <= each.line <= each.end <= file.lines for each in outline.symbols), (
                    file.path
                )
        hits = dispatch(workspace, "search_code", {"query": "decoy", "limit": 200}, Call()).hits
    assert len(hits) > 50
    for hit in hits:
        lines = (project.root / hit.file_path).read_text(encoding="utf-8").split("\n")
        assert hit.content == "\n".join(lines[hit.line_start - 1 : hit.line_end])
