"""`run_command`."""

import asyncio
import os
import re
import shutil
import signal
import time
from contextlib import suppress
from itertools import islice
from subprocess import STDOUT
from tempfile import TemporaryFile
from typing import IO

from pydantic import Field

from vera.agent.permissions.paths import Paths, resolved
from vera.agent.permissions.policy import Access
from vera.agent.permissions.shell import MAX_COMMAND_CHARS
from vera.agent.tools.base import Arguments, Context, Interrupted, Output, Plan, declare
from vera.errors import VeraError
from vera.secrets.tokens import masked
from vera.system import process

MAX_OUTPUT_BYTES = 64 << 20
_OPENED_FILES = 20
_CHECK_SECONDS = 0.1
# The host holds the other end of stdin. When that closes, even because the host was killed, the whole group ends.
_TIED_TO_HOST = 'exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) & "$@" 3<&-; exit $?'
# CDPATH would send `cd` to a folder other than the one that was checked.
_ENVIRONMENT = {"PAGER": "cat", "GIT_PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "NO_COLOR": "1", "CDPATH": ""}


class RunCommand(Arguments):
    """Run a shell command in the workspace's root, and get its output and exit status. It has no input and a time
    limit, and what it leaves in the background is ended with it."""

    command: str = Field(max_length=MAX_COMMAND_CHARS, description="A bash command line.")


def _plan(context: Context, given: RunCommand) -> Plan:
    command = given.command.strip(" \t\n")
    if not command or "\0" in command:
        raise VeraError("The command is empty or holds NUL.", "Give a command line.")
    return Plan(Access(command=command), lambda: _run(context, command))


async def _run(context: Context, command: str) -> Output:
    setup = context.setup
    environment = setup.endpoints.environment_without_keys() | _ENVIRONMENT
    arguments = ["/bin/sh", "-c", _TIED_TO_HOST, "sh", shutil.which("bash") or "/bin/sh", "-c", command]
    with TemporaryFile(dir=setup.state) as file:  # it has no name, so nothing can read it before it is masked
        child = process.start(arguments, stdout=file, stderr=STDOUT, cwd=setup.root, env=environment)
        try:
            try:
                status, problem = await _wait(child, file, context.seconds)
            finally:
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
                process.stop(child)
            text = await asyncio.to_thread(_output, file, context)
        except asyncio.CancelledError:
            raise Interrupted(await asyncio.to_thread(_output, file, context)) from None
    opened = await asyncio.to_thread(_opened, setup.paths, command)
    return Output(
        opened=opened,
        text="\n".join(filter(None, [text, problem])) or "No output.",
        is_error=bool(problem),
        status=status,
    )


async def _wait(child: process.Process, file: IO[bytes], seconds: int) -> tuple[str, str]:
    """How it ended, and what went wrong, if anything."""
    deadline = time.monotonic() + seconds
    exited = asyncio.ensure_future(asyncio.to_thread(child.wait))
    while not (await asyncio.wait([exited], timeout=_CHECK_SECONDS))[0]:
        if time.monotonic() > deadline:
            return "timed out", f"Stopped at the time limit of {seconds} s."
        if os.fstat(file.fileno()).st_size > MAX_OUTPUT_BYTES:
            return "too much output", f"Stopped at the limit of {MAX_OUTPUT_BYTES >> 20} MiB of output."
    return f"exit {exited.result()}", f"Exit status {exited.result()}." if exited.result() else ""


def _output(file: IO[bytes], context: Context) -> str:
    size = min(os.fstat(file.fileno()).st_size, MAX_OUTPUT_BYTES)
    text = os.pread(file.fileno(), size, 0).decode(errors="replace")
    text = re.sub(r"\r\n?", "\n", text).rstrip()
    return text and context.fitted(masked(context.setup.secret_files.masked(text)))


def _opened(paths: Paths, command: str) -> list[str]:
    with suppress(VeraError):  # its globs now match too much
        files = map(paths.shown, filter(os.path.isfile, map(resolved, paths.in_command(command).paths)))
        return list(islice(dict.fromkeys(files), _OPENED_FILES))
    return []


TOOL = declare("run_command", RunCommand, _plan)
