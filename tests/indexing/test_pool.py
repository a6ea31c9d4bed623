"""Workers that die, and how many there are."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from vera.indexing import pool
from vera.indexing.jobs import plan_jobs
from vera.indexing.worker import Job, ParseOptions
from vera.system.process import Worker, WorkerDied


@pytest.mark.parametrize(("kills", "problem"), [(1, ""), (2, "fallback")])
def test_only_a_file_that_kills_two_workers_is_blamed(project, monkeypatch, kills, problem):
    project.write("a.py", "def job(): pass\n")
    start, starts = Worker.start, []

    def start_and_kill(worker):
        starts.append(start(worker))
        if len(starts) <= kills:
            worker.kill()
        return starts[-1]

    monkeypatch.setattr(Worker, "start", start_and_kill)
    workers = pool.WorkerPool()
    (file,) = filter(None, workers.parse([Job(ParseOptions(project.root, {}), ["a.py"], 16)]))
    workers.shrink(keep=0)
    assert file.contents.entry.problem == problem


@pytest.mark.skipif(sys.platform == "win32", reason="it has no timer of processor time")
def test_the_limit_is_on_computing_and_not_on_waiting():
    with closing(Worker("vera.indexing.worker")) as worker:
        assert worker.call(partial(time.sleep, 0.3), seconds=60, cpu_seconds=0.1) is None
        with pytest.raises(WorkerDied):
            worker.call(partial(sum, range(10**12)), seconds=3600, cpu_seconds=0.1)


def test_builds_that_run_together_share_one_limit(project, monkeypatch):
    busy, peaks, guard = set(), [], threading.Lock()

    def call(worker, work, **limits):
        with guard:
            busy.add(worker)
            peaks.append(len(busy))
        time.sleep(0.01)
        busy.remove(worker)
        return ["a.py"]

    def build(workers):
        with closing(workers.parse([Job(ParseOptions(project.root, {}), ["a.py"], 0)] * 20)) as files:
            return len(list(filter(None, files)))

    monkeypatch.setattr(Worker, "call", call)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(build, [pool.WorkerPool(), pool.WorkerPool()] * 2)) == [20] * 4
    assert max(peaks) <= pool._SIZE


@pytest.mark.skipif(sys.platform == "win32", reason="it has no timer of processor time")
def test_a_file_that_hangs_its_grammar_does_so_once(project, caplog):
    project.write("deep.scala", "(" * 100_000).write("a.py", "def job(): pass\n")
    workers = pool.WorkerPool()
    with caplog.at_level("INFO", "vera.indexing.pool"):
        files = list(filter(None, workers.parse(plan_jobs(ParseOptions(project.root, {}), ["deep.scala", "a.py"]))))
    workers.shrink(keep=0)
    assert sorted(file.path for file in files) == ["a.py", "deep.scala"]
    assert caplog.text.count("A worker died") == sum(file.contents.entry.problem == "fallback" for file in files)
