"""A home of its own for the agent, and its commands."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.agent.drivers import VERA, end_host


@dataclass(frozen=True)
class Bench:
    home: Path
    project: Path
    environ: dict[str, str]

    def configure(self, text: str, name: str = "agent.toml") -> None:
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text, encoding="utf-8")

    def start(self, message: str, *options: str) -> subprocess.Popen[str]:
        command = [*VERA, "chat", "--json", "--print", message, *options]
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, cwd=self.project, env=self.environ, text=True, **pipes)

    def turn(self, message: str, *options: str) -> dict[str, Any]:
        """What `--json` prints, or an `error`."""
        output, errors = self.start(message, *options).communicate()
        return json.loads(output) if output else {"error": errors.strip()}


@contextmanager
def open_bench(model: Mapping[str, str]) -> Iterator[Bench]:
    with TemporaryDirectory() as folder:
        home, project = Path(folder, "vera"), Path(folder, "project")
        project.mkdir()
        # HOME is replaced, so that the user's own skills stay out of the prompt.
        try:
            yield Bench(home, project, {**os.environ, **model, "HOME": folder, "VERA_HOME": str(home)})
        finally:
            end_host(home)
