"""The tree moves, between calls and during them."""

import os
import random
import re
import resource
import shutil
import subprocess
import time
from contextlib import suppress
from itertools import count

import pytest
from harness import VERA, Project
from raw_client import raw_server
from tiny_model import build_tiny_model

from vera import Vera
from vera.settings import load_settings
from vera.store.errors import CannotWrite
from vera.store.local import folder
from vera.store.local.index import Index
from vera.store.local.snapshot import LocalSnapshot
from vera.store.local.writer import LocalWriter
from vera.workspace.group import RepositoryGroup

PATHS = ["a.py", "b.py", "pkg/a.py", "pkg/deep/c.py", "lib/d.py", "tests/test_a.py"]
NAMES = ["alpha", "beta", "gamma", "read_alpha", "write_beta"]
QUESTIONS = [
    ("search_code", {"query": "read the alpha value", "limit": 99}),
    ("search_code", {"query": "beta", "method": "bm25", "limit": 99}),
    ("regex_search", {"pattern": ".", "limit": 999}),
    ("structural_search", {"kind": "definitions", "query": "alpha"}),
    ("structural_search", {"kind": "env"}),
    ("structural_search", {"kind": "unused"}),
    ("find_references", {"symbol": "beta", "depth": 2}),
    ("get_overview", {}),
    ("get_overview", {"path": "seed.py"}),
    ("explain_path", {"path": "pkg/a.py"}),
]


def answers(vera):
    """From all seven tools. An updated index may score a search's hits a little differently, so those are a set."""
    found = [getattr(vera, tool)(**arguments) for tool, arguments in QUESTIONS]
    stats = vera.get_stats().data
    stats = stats["languages"], stats["index_health"] | {"last_change": None}
    return [
        {(hit.file_path, hit.symbol_name, hit.content) for hit in answer.hits}
        if tool == "search_code"
        else (answer.text, answer.hits)
        for (tool, _), answer in zip(QUESTIONS, found, strict=True)
    ], stats


class History:
    """Each public method is one thing that can happen to a project."""

    def __init__(self, project, vera, seed):
        self._project, self._vera, self._chance = project, vera, random.Random(seed)

    def write(self):
        pick = self._chance.choice
        body = (
            f"def {pick(NAMES)}():\n    {pick(NAMES)}(os.environ['{pick(NAMES)}'])\n" for _ in range(pick(range(6)))
        )
        self._project.write(pick(PATHS), "import os\n" + "".join(body))

    def delete(self):
        (self._project.root / self._chance.choice(PATHS)).unlink(missing_ok=True)

    def rename(self):
        pair = self._chance.choice([("a.py", "b.py"), ("pkg", "lib"), ("lib", "pkg"), ("b.py", "e.py")])
        old, new = (self._project.root / each for each in pair)
        if old.exists():
            shutil.rmtree(new, ignore_errors=True)
            old.replace(new)

    def ignore(self):
        name = self._chance.choice([".gitignore", ".veraignore"])
        self._project.write(name, self._chance.choice(["", "pkg/", "a.py", "!pkg/"]))

    def switch(self):
        self._project.commit().git("switch", "-qf", self._chance.choice(["main", "other"]))

    def kill_the_workers(self):
        for worker in self._vera.workspace._pool._idle:
            worker.kill()

    def lose_an_update(self):
        """Its transaction is dropped, as when its process is killed."""

        def refuse(*_, **__):
            raise CannotWrite("killed")

        self.write()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(LocalWriter, "commit", refuse)
            self._vera.get_stats()

    def let_the_watcher_take_over(self):
        with self._vera.workspace.repositories([""]) as (repository,):
            for _ in range(600):
                if (job := repository.refresh()) is None:
                    return
                with suppress(CannotWrite):
                    job.result()
                time.sleep(0.02)
        pytest.fail("The watcher never took over.")


def test_after_any_history_all_seven_tools_answer_as_a_fresh_index_does(project, tmp_path, isolated):
    model = build_tiny_model(tmp_path / "model", [["alpha", "value"], ["beta"], ["read", "write"]])
    project.write("seed.py", "def alpha(): beta()\ndef beta(): pass\n").commit().git("branch", "other")
    events = [name for name in vars(History) if name[0] != "_"] + ["write"] * 5
    chance, seen = random.Random(1), set()
    with Vera(project.root, model=model) as live, Vera(project.root, model=model, index_dir=tmp_path / "new") as fresh:
        history = History(project, live, seed=2)
        for _ in range(7):
            for event in chance.choices(events, k=8):
                getattr(history, event)()
                seen.add(event)
                if chance.random() < 0.6:
                    live.regex_search("alpha")
            with fresh.workspace.repositories([""]) as (repository,):
                repository.refresher.mark_damaged()
            fresh.get_stats()  # takes the notice of the rebuild
            assert answers(live) == answers(fresh)
    assert seen == set(events)


@pytest.mark.parametrize("move", ["grows", "shrinks", "vanishes"])
def test_no_call_fails_though_a_file_moves_before_each_read(shop, isolated, monkeypatch, move):
    target, text, versions = shop.root / "src/web.py", LocalSnapshot.text, count(1)
    original = target.read_text()

    def move_then_read(snapshot, file):
        number = next(versions)
        if file.path == "src/web.py" and move == "vanishes":
            target.unlink(missing_ok=True)
        elif file.path == "src/web.py":
            target.write_text("#\n" * (number if move == "grows" else 5000 - number) + original)
        return text(snapshot, file)

    monkeypatch.setattr(LocalSnapshot, "text", move_then_read)
    calls = [
        lambda: vera.find_references("purge"),
        lambda: vera.regex_search(r"store\.purge", context=0),
        lambda: vera.structural_search("definitions", "login"),
        lambda: vera.search_code("login"),
    ]
    with Vera(shop.root) as vera:
        for call in calls:
            target.write_text(original)
            answer = call()
            hits = [hit for hit in answer.hits if hit.file_path == "src/web.py"]
            assert bool(hits) == ("kept changing during the call" in answer.text)
            assert hits or move == "vanishes"
            assert not hits or any("store.purge(0)" in hit.content for hit in hits)


def test_a_call_outlasts_another_version_that_keeps_replacing_the_index(shop, isolated, monkeypatch):
    refresh, rivals = RepositoryGroup.refresh, ["older", "old", "newer"]

    def refresh_then_lose_it(group, *arguments):
        causes = refresh(group, *arguments)
        index_folder = group.members[0].index.folder
        with index_folder.lock(lambda: True):
            if rivals:
                Index(shop.root, index_folder, rivals.pop()).start_epoch()
        return causes

    monkeypatch.setattr(RepositoryGroup, "refresh", refresh_then_lose_it)
    with Vera(shop.root) as vera:
        answer = vera.structural_search("definitions", "login")
    assert ([hit.file_path for hit in answer.hits], answer.notices) == (["src/web.py"], [])


def test_texts_are_kept_only_while_the_tree_moves(shop):
    index_folder = folder.IndexFolder(shop.root, load_settings(shop.env))
    index_folder.create()
    index_folder.mark_moving()
    shop.text("index")
    assert shop.count_rows("texts") == 6
    os.utime(index_folder.path / "moving", (0, time.time() - folder.MOVING_SECONDS))
    shop.write("later.py", "").text("update")
    assert shop.count_rows("texts") == 0


def test_references_are_true_while_git_switches_branches(project):
    project.write("lib.py", "def target(): pass\n").commit()
    for branch, padding, files in (("long", 300, 30), ("short", 0, 20)):
        project.git("switch", "-qc", branch, "main")
        for number in range(files):
            project.write(f"use_{number}.py", "from lib import target\n" + "# filler\n" * padding + "target()\n")
        project.commit()
    loop = "while [ ! -e ../stop ]; do git switch -q long; git switch -q short; done"
    with raw_server(project) as client, subprocess.Popen(["sh", "-c", loop], cwd=project.root, env=project.env):
        try:
            texts = [client.call("find_references", symbol="target", limit=100) for _ in range(6)]
        finally:
            project.write("../stop", "")
    lines = {line for text in texts for line in re.findall(r"(\d+)\W+target\(\)", text)}
    assert all("use_" in text for text in texts) and lines and lines <= {"2", "302"}, texts


def test_a_wait_for_another_writer_is_announced(shop):
    index_folder = folder.IndexFolder(shop.root, load_settings(shop.env))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with index_folder.lock(lambda: True):
        waiter = subprocess.Popen([*VERA, "index"], cwd=shop.root, env=shop.env, **pipes)
        said = waiter.stderr.readline()
    assert said == f"Waiting for another Vera process to finish writing the index of {shop.root}.\n"
    assert "6 files" in waiter.communicate()[0]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limits another process")
def test_twelve_repositories_fit_in_256_descriptors(tmp_path):
    projects = [Project(tmp_path / f"part{n}", tmp_path / "home").write("a.py", "def job(): pass\n") for n in range(12)]
    model = build_tiny_model(tmp_path / "model", [["job"]])
    with raw_server(projects[0], env={"VERA_MODEL": str(model)}) as client:
        resource.prlimit(client.process.pid, resource.RLIMIT_NOFILE, (256, 256))
        for name in ("job", "task"):
            for project in projects:
                project.write("a.py", f"def {name}(): pass\n")
            text = client.call("search_code", query=name, repos=[str(each.root) for each in projects], limit=12)
            assert text.count(f"function:{name}") == 12, text
        # One at a time, each has been closed or has dropped what it read by the time that its turn comes again.
        for turn, project in enumerate([*projects, projects[6], projects[0]]):
            project.write("a.py", f"def job{turn}(): pass\n")
            assert f"function:job{turn}" in client.call("search_code", query=f"job{turn}", repo=str(project.root))
