"""The one way to run a child process: `start` a program, `run` one to its end, or call a function in a `Worker`."""

import faulthandler
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any, NoReturn

from vera.system import platforms

log = logging.getLogger(__name__)

_LONGEST_CALL_SECONDS = 86_400

Process = subprocess.Popen[bytes]
Stream = int | IO[bytes] | None


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the working directory, which may be a stranger's repository, off the import path.
    return [sys.executable, "-P", "-m", module, *arguments]


def start(
    command: Sequence[str],
    *,
    stdin: Stream = PIPE,
    stdout: Stream = PIPE,
    stderr: Stream = DEVNULL,
    cwd: Path | None = None,
    env: Mapping[str, str] = os.environ,
) -> Process:
    """A stream that is None stays this process's own. Ctrl-C reaches only a child that shares its stdout."""
    is_background = stdout is not None
    return subprocess.Popen(
        command,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        cwd=cwd,
        env=env,  # a copy: the inherited one may change under the start, as it does when numpy loads
        start_new_session=is_background,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) if is_background else 0,
    )


def run(command: Sequence[str], stdin: bytes, env: Mapping[str, str], seconds: float) -> tuple[int, bytes, bytes]:
    """The exit status, stdout and stderr. Raises `TimeoutError`."""
    process = start(command, stderr=PIPE, env=env)
    try:
        output, errors = process.communicate(stdin, seconds)
        return process.returncode, output, errors
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    finally:
        stop(process)


def stop(process: Process) -> None:
    """Kill it if it still runs, and release its pipes."""
    with suppress(OSError), process:
        process.kill()


def kill_with_children(process: Process) -> None:
    """For a program such as git, which leaves the work to others."""
    if process.poll() is None:
        with suppress(OSError):
            kill_tree(process.pid)
        process.wait()


def kill_tree(pid: int) -> None:
    """Of a process that leads its own session."""
    if platforms.SYSTEM == "win32":
        run(["taskkill", "/F", "/T", "/PID", str(pid)], b"", os.environ, seconds=30)
    else:
        os.killpg(pid, signal.SIGKILL)


class WorkerDied(Exception):
    """It crashed, was killed, or ran out of time."""

    ran_out_of_time = False  # of processor time, which it would do again


class Worker:
    """A function in a process of its own, where a crash or a hang in C code costs only that process.

    `module` hands the function to `serve`. The process starts when it is needed, and again after it dies.
    """

    def __init__(self, module: str) -> None:
        self._module = module
        self._process: Process | None = None

    def start(self) -> Process:
        if self._process is None or self._process.poll() is not None:
            self.close()
            stderr = None if log.isEnabledFor(logging.DEBUG) else DEVNULL
            self._process = start(python_command(self._module), stderr=stderr)
        return self._process

    def call(self, *arguments: object, seconds: float, cpu_seconds: float = 0) -> Any:
        try:
            process = self.start()
            assert process.stdin and process.stdout
            pickle.dump((arguments, seconds, cpu_seconds), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            ended, death = self._process, WorkerDied(f"{self._module}: {error}")
            self.close()
            death.ran_out_of_time = bool(ended and platforms.was_ended_for_computing(ended.returncode))
            raise death from None

    def kill(self) -> None:
        """Ends another thread's call."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            stop(process)


def serve(function: Callable[..., object]) -> NoReturn:
    """The child's side of a `Worker`."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's stray output must not land in a reply
    calls = listen_to_parent(on_end=lambda: os._exit(0))
    while True:
        arguments, seconds, cpu_seconds = calls.get()
        # faulthandler's timer runs outside Python, so it can end C code that never returns.
        faulthandler.dump_traceback_later(min(max(seconds, 0.001), _LONGEST_CALL_SECONDS), exit=True)
        platforms.end_after_computing(cpu_seconds)
        result = function(*arguments)
        platforms.end_after_computing(0)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(result, replies)
        replies.flush()


def listen_to_parent(on_end: Callable[[], object]) -> queue.SimpleQueue[Any]:
    """What the parent sends on stdin. The pipe closes when the parent ends, however it ends."""
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
    # On Windows, a library that touches descriptor 0 as it loads, such as numpy, hangs while a thread reads from it.
    pipe = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def receive() -> None:
        try:
            while True:
                messages.put(pickle.load(pipe))
        finally:
            on_end()

    threading.Thread(target=receive, daemon=True).start()
    return messages
