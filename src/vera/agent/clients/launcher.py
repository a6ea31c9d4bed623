"""Starts the host if none is running. It imports little, so that it can be first."""

import os
import re
import socket
from subprocess import DEVNULL

from vera.agent.folders import dial_host, host_name, state_folder
from vera.errors import VeraError
from vera.system import process

_LOG_BYTES = 1 << 20
# A command can read its parent's environment from /proc, so the host's holds no model's key.
_HOST_VARIABLES = re.compile(
    r"PATH|HOME|USER|LANG|TMPDIR|TZ|VERA_HOME|VERA_LOG|VIRTUAL_ENV|SSH_AUTH_SOCK|OPENBLAS_NUM_THREADS"
    r"|(LC_|XDG_|SSL_|HF_|PYTHON|GIT_CONFIG|GIT_SSH|LD_|DYLD_)\w*|(?i:\w+_proxy)"
)


class Launcher:
    """Make it early: the host then starts while the client imports what it needs."""

    def __init__(self) -> None:
        self.state = state_folder(os.environ)
        self.log = self.state / "host.log"
        self._host: process.Process | None = None
        if connection := self.dial():
            connection.close()

    def dial(self) -> socket.socket | None:
        """None while the host starts."""
        if connection := dial_host(self.state, host_name()):
            self._host = None
        else:
            self._start_host()
        return connection

    def _start_host(self) -> None:
        if self._host and self._host.poll() is None:
            return
        if self._host and self._host.returncode > 0:
            raise VeraError("The agent's host cannot start.", f"See {self.log}.")
        environment = {name: value for name, value in os.environ.items() if _HOST_VARIABLES.fullmatch(name)}
        is_long = self.log.exists() and self.log.stat().st_size > _LOG_BYTES
        with self.log.open("wb" if is_long else "ab") as output:
            command = process.python_command("vera.agent.host")
            self._host = process.start(
                command, stdin=DEVNULL, stdout=output, stderr=output, cwd=self.state, env=environment
            )
