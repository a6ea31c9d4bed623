"""Drive the real commands from outside: through a pseudo-terminal, and by signals to the host."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

import pyte

VERA = [sys.executable, "-P", "-m", "vera"]
ENTER, CTRL_C, CTRL_D, CTRL_E, SHIFT_TAB = "\r", "\x03", "\x04", "\x05", "\x1b[Z"
ESC, CTRL_O, CTRL_U, TAB, UP = "\x1b", "\x0f", "\x15", "\t", "\x1b[A"

_PATIENCE_SECONDS = 60
_ROWS, _COLUMNS = 200, 160  # so tall that nothing scrolls away
_MENU_ROWS = 10  # below the cursor


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)


def host_pid(vera_home: Path) -> int | None:
    """The process that holds the host's lock in this home."""
    for path in vera_home.glob("state/*.lock"):
        with path.open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(lock.read() or 0) or None
    return None


def end_host(vera_home: Path, how: int = signal.SIGTERM) -> None:
    if pid := host_pid(vera_home):
        os.kill(pid, how)
        wait_until(lambda: host_pid(vera_home) != pid)


class Terminal:
    """`vera chat` on a pseudo-terminal, and the screen that a terminal would make of its output."""

    def __init__(self, folder: Path, environ: Mapping[str, str], *arguments: str, columns: int = _COLUMNS) -> None:
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", _ROWS, columns, 0, 0))
        self._screen = pyte.Screen(columns, _ROWS)
        self._screen.write_process_input = lambda reply: os.write(self._master, reply.encode())
        self._stream = pyte.ByteStream(self._screen)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        environ = {**environ, "TERM": "xterm"}
        self.process = subprocess.Popen([*VERA, "chat", *arguments], cwd=folder, env=environ, **streams)
        os.close(slave)
        self.raw = b""
        self._before = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    @property
    def text(self) -> str:
        rows = (self._screen.buffer[number] for number in range(self._screen.cursor.y + _MENU_ROWS))
        lines = ("".join(row[column].data for column in range(max(row, default=0) + 1)) for row in rows)
        return "\n".join(map(str.rstrip, lines)).rstrip()

    def style_of(self, text: str) -> pyte.screens.Char:
        """The first character of its last occurrence, with its colour and weight."""
        number, row = [(number, row) for number, row in enumerate(self.text.split("\n")) if text in row][-1]
        return self._screen.buffer[number][row.index(text)]

    def press(self, keys: str) -> None:
        self._read(0)
        self._before = self.text
        os.write(self._master, keys.encode())

    def enter(self, line: str) -> None:
        self.press(line + ENTER)

    def expect(self, *patterns: str) -> None:
        """Waits for each, in or below the first row that has changed since the last key."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for pattern in patterns:
            while not re.search(pattern, self._changed_rows()):
                if time.monotonic() > deadline or not self._read(0.5):
                    raise AssertionError(f"No {pattern!r} in:\n{self.text[-3000:]}")

    def exit_status(self) -> int:
        wait_until(lambda: not self._read(0.1))
        return self.process.wait()

    def _changed_rows(self) -> str:
        text = self.text
        same = os.path.commonprefix([self._before, text])  # noqa: RUF071 (of texts, not paths)
        return text[same.rfind("\n") + 1 :]

    def _read(self, seconds: float) -> bool:
        """False once the terminal is closed."""
        with suppress(OSError):
            while select.select([self._master], [], [], seconds)[0]:
                if not (data := os.read(self._master, 1 << 16)):
                    return False
                self._stream.feed(data)
                self.raw, seconds = self.raw + data, 0
            return True
        return False
