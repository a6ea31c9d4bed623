"""`run_command`."""

import asyncio
import os
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path
from subprocess import STDOUT
from typing import TYPE_CHECKING

from pydantic import Field

from vera.agent.permissions.policy import Access
from vera.agent.permissions.shell import MAX_COMMAND_CHARS
from vera.agent.records import Result
from vera.agent.tools.base import Arguments, Plan, declare, new_output_file, output_room, shortened
from vera.errors import VeraError
from vera.system import process

if TYPE_CHECKING:
    from vera.agent.conversation import Conversation

MAX_OUTPUT_BYTES = 64 << 20
_CHECK_SECONDS = 0.1
# The host holds the other end of stdin. When that closes, even because the host was killed, the whole group ends.
_TIED_TO_HOST = 'exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) & "$@" 3<&-; exit $?'
# CDPATH would send `cd` to a folder other than the one that was checked.
_ENVIRONMENT = {"PAGER": "cat", "GIT_PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "NO_COLOR": "1", "CDPATH": ""}


class RunCommand(Arguments):
    """Run a shell command in the workspace's root, and get its output and exit status. It has no input and a time
    limit, and what it leaves in the background is ended with it."""

    command: str = Field(max_length=MAX_COMMAND_CHARS, description="A bash command line.")


def _plan(conversation: "Conversation", given: RunCommand) -> Plan:
    command = given.command.strip(" \t\n")
    if not command or "\0" in command:
        raise VeraError("The command is empty or holds NUL.", "Give a command line.")
    return Plan(Access(command=command), lambda: _run(conversation, command))


async def _run(conversation: "Conversation", command: str) -> Result:
    setup, file = conversation.setup, new_output_file(conversation)
    environment = setup.endpoints.environment_without_keys() | _ENVIRONMENT
    shell = shutil.which("bash") or "/bin/sh"
    with file.open("wb") as output:
        arguments = ["/bin/sh", "-c", _TIED_TO_HOST, "sh", shell, "-c", command]
        child = process.start(arguments, stdout=output, stderr=STDOUT, cwd=setup.root, env=environment)
    try:
        problem = await _wait(child, file, setup.limits.command_seconds)
    finally:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        process.stop(child)
    text = await asyncio.to_thread(_output, file, output_room(conversation))
    return Result(text="\n".join(filter(None, [text, problem])) or "No output.", is_error=bool(problem))


async def _wait(child: process.Process, file: Path, seconds: int) -> str:
    """What went wrong, if anything."""
    deadline = time.monotonic() + seconds
    exited = asyncio.ensure_future(asyncio.to_thread(child.wait))
    while not (await asyncio.wait([exited], timeout=_CHECK_SECONDS))[0]:
        if time.monotonic() > deadline:
            return f"Stopped at the time limit of {seconds} s."
        if file.stat().st_size > MAX_OUTPUT_BYTES:
            return f"Stopped at the limit of {MAX_OUTPUT_BYTES >> 20} MiB of output."
    return f"Exit status {status}." if (status := exited.result()) else ""


def _output(file: Path, room: int) -> str:
    """The file stays only if the output is cut."""
    if file.stat().st_size > MAX_OUTPUT_BYTES:
        os.truncate(file, MAX_OUTPUT_BYTES)
    text = file.read_text("utf-8", "replace").rstrip()
    if len(text) <= room:
        file.unlink()
    return shortened(text, room, file)


TOOL = declare("run_command", RunCommand, _plan)
