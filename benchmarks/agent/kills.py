"""Kills the host or the client at random moments of a busy turn, and checks that each conversation resumes whole.

The model overwrites and creates files, so `/undo` must then bring the project back to what it was.
"""

import os
import random
import runpy
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from benchmarks.agent.bench import Bench, open_bench
from benchmarks.agent.drivers import end_host, host_pid, wait_until
from benchmarks.agent.scripted import Body, Say, ScriptedModel

_KILLS_EACH = 5  # of one conversation
_LONGEST_SECONDS = 0.3
_FINISH = "Finish."
_FILES = {f"mine-{number}.txt": f"Untracked work {number}.\n" for number in range(3)}


def report(kills: int, seed: int) -> Iterator[str]:
    seeded, counts = random.Random(seed), Counter[str]()
    with ScriptedModel() as model, open_bench(model.environ) as bench, _start_forker(bench) as forker:
        for name, text in _FILES.items():
            (bench.project / name).write_text(text)
        model.otherwise = lambda request: _busy_step(request, seeded)
        for first in range(0, kills, _KILLS_EACH):
            heard: list[str] = []
            for number in range(first, min(first + _KILLS_EACH, kills)):
                _ensure_host(bench, forker)
                model.will()
                message, victim = f"Work {number}.", "client" if seeded.random() < 0.2 else "host"
                with bench.start(message, *(["--resume"] if number > first else [])) as client:
                    _await_whole_history(model, message, heard)
                    time.sleep(seeded.uniform(0, _LONGEST_SECONDS))
                    if victim == "host":
                        end_host(bench.home, signal.SIGKILL)
                    client.kill()
                counts[f"kills of the {victim}"] += 1
                heard = model.results()
            _ensure_host(bench, forker)
            if (outcome := bench.turn(_FINISH, "--resume")).get("answer") != "Resumed.":
                raise SystemExit(f"After kill {number}: {outcome}")
            results = _await_whole_history(model, _FINISH, heard)
            said = [each["content"] for each in model.requests[-1]["messages"] if each["role"] == "user"]
            if [text for text in said if "interrupted" not in text] != [
                *(f"Work {each}." for each in range(first, number + 1)),
                _FINISH,
            ]:
                raise SystemExit(f"After kill {number}, the user's messages are {said}")
            while "error" not in bench.turn("/undo", "--resume"):
                counts["turns taken back"] += 1
            files = {file.name: file.read_text() for file in bench.project.glob("*.txt")}
            if files != _FILES:
                raise SystemExit(f"After kill {number} and /undo, the files are {files}")
            counts["conversations"] += 1
            counts["interrupted calls"] += sum("was interrupted" in result for result in results)
    yield f"Every conversation resumed, with each message, and /undo restored each file: {dict(counts)}"


def _busy_step(request: Body, seeded: random.Random) -> Any:
    if request["messages"][-1]["content"] == _FINISH:
        return "Resumed."
    name, mine = f"{seeded.getrandbits(32):x}.txt", seeded.choice(list(_FILES))
    calls = [
        ("write_file", {"path": name, "content": name}),
        ("read_file", {"path": mine}),
        ("write_file", {"path": mine, "content": name}),
        ("run_command", {"command": f"echo {name}"}),
    ]
    return Say("Working on it. " * seeded.randrange(5), calls[: seeded.randint(1, 4)])


def _await_whole_history(model: ScriptedModel, message: str, heard: list[str]) -> list[str]:
    """The results in the turn's first request. A killed turn's last request may arrive just before it."""

    def first_requests() -> list[int]:
        return [number for number, each in enumerate(model.requests) if each["messages"][-1]["content"] == message]

    wait_until(first_requests)
    results = model.results(first_requests()[-1])
    if model.refused or results[: len(heard)] != heard:
        raise SystemExit(f"At {message!r}: {model.refused or 'a finished step was lost'}")
    return results


def _start_forker(bench: Bench) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "benchmarks.agent.kills"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, env=bench.environ)


def _ensure_host(bench: Bench, forker: subprocess.Popen[bytes]) -> None:
    if not host_pid(bench.home):
        assert forker.stdin
        for socket in bench.home.glob("state/*.sock"):
            socket.unlink()
        forker.stdin.write(b"\n")
        wait_until(lambda: list(bench.home.glob("state/*.sock")))


def _fork_hosts() -> None:
    """Runs the real host for each line of input, with its imports done, which are most of the cost of a start."""
    from vera.agent.folders import state_folder

    modules = ("host.server", "model", "tools.search")
    for module in (*(f"vera.agent.{each}" for each in modules), "pydantic_ai.models.openai", "openai.resources.chat"):
        import_module(module)
    os.chdir(state_folder(os.environ))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for _ in sys.stdin:
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            runpy.run_module("vera.agent.host")
            os._exit(0)


if __name__ == "__main__":
    _fork_hosts()
