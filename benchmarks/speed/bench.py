"""How each tool is run on one tree."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.client import Command, Failure, Server
from benchmarks.speed.trees import QUESTIONS, Tree

LARGE_TREE_MB = 50
_UNFINISHED = re.compile(r"Partial answer|not indexed yet|\bkeywords?\b")


@dataclass(frozen=True)
class Bench:
    tree: Tree
    state: Path  # holds each tool's index and caches, in a folder of the tool's name
    model: Path
    vera: Path
    semble_python: Path | None
    dependency: Path | None
    rounds: int
    rescorer: Path | None  # for the measure of the default configuration
    earlier: Path | None = None  # another version's `vera`
    uses_rescorer: bool = False  # Semble has no second stage

    @property
    def tools(self) -> list[str]:
        return [*self.versions, "semble"] if self.semble_python else self.versions

    @property
    def versions(self) -> list[str]:
        return ["vera", "earlier"] if self.earlier else ["vera"]

    @property
    def build_rounds(self) -> int:
        return 1 if self.tree.megabytes > LARGE_TREE_MB else self.rounds

    @property
    def vera_python(self) -> Path:
        return self.vera.with_name("python")

    def search(self, tool: str, query: str = QUESTIONS[0], *options: str | Path, root: Path | None = None) -> str:
        """One whole process, which builds or refreshes the index if it must. Both tools give five hits."""
        if tool == "semble":
            return self.run([self._semble, "search", query, self.tree.root])
        command = [self._vera(tool), "search", query, "--repo", root or self.tree.root, *options]
        return finished(self.run(command, tool=tool))

    def ripgrep(self, *arguments: str | Path) -> str:
        command = ["rg", "--line-number", "--null", *arguments]
        return self.run(command, statuses=(0, 1))

    def server(self, tool: str) -> Server:
        commands: dict[str, Command] = {
            **{each: [self._vera(each), "mcp", "--repo", self.tree.root] for each in self.versions},
            "empty": [self.vera_python, "-P", Path(__file__).with_name("empty_server.py")],
        }
        command = [self._semble] if tool == "semble" else commands[tool]
        return Server(command, self.tree.root, self._environment(tool), self.state / "servers.log")

    def warm_server(self, tool: str) -> Server:
        """A server on an index that is up to date, with its model loaded."""
        self.search(tool)
        server = self.server(tool)
        try:
            for query in ("open the first connection", "initialize", "parse the arguments"):
                server.call(_SEARCH_TOOLS[tool], query=query, repo=str(self.tree.root))
        except BaseException:
            server.close()
            raise
        return server

    def ask(self, tool: str, server: Server, query: str) -> str:
        text = server.call(_SEARCH_TOOLS[tool], query=query, repo=str(self.tree.root))
        return finished(text) if tool in self.versions else text

    def run(self, command: Command, statuses: tuple[int, ...] = (0,), tool: str = "vera") -> str:
        done = subprocess.run(
            command, cwd=self.tree.root, env=self._environment(tool), stdin=subprocess.DEVNULL, capture_output=True
        )
        if done.returncode not in statuses:
            problem = done.stderr.decode(errors="replace")[-500:]
            raise Failure(f"{' '.join(map(str, command))} ended with {done.returncode}: {problem}")
        return os.fsdecode(done.stdout)

    @property
    def _semble(self) -> Path:
        assert self.semble_python
        return self.semble_python.with_name("semble")

    def _vera(self, tool: str) -> Path:
        return self.earlier if self.earlier and tool == "earlier" else self.vera

    def _environment(self, tool: str) -> dict[str, str]:
        return {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.state / "home"),
            "HF_HUB_OFFLINE": "1",
            "VERA_MODEL": str(self.model),
            "VERA_RESCORER": str(self.rescorer) if self.uses_rescorer else "none",
            "VERA_HOME": str(self.state / tool / "home"),
            "VERA_INDEX_DIR": str(self.state / tool),
            "SEMBLE_MODEL_NAME": str(self.model),
            "SEMBLE_CACHE_LOCATION": str(self.state / "semble"),
        }


def finished(answer: str) -> str:
    """An answer from half an index, or without vectors, would be quick for the wrong reason."""
    if _UNFINISHED.search(notices := answer.partition("```")[0]):
        raise Failure(f"Vera's answer was not complete: {notices.strip()}")
    return answer


_SEARCH_TOOLS = {"vera": "search_code", "earlier": "search_code", "semble": "search"}
