"""Edit and query one repository through three servers and the CLI, while killing them at random moments.

The first server is never killed (its workers are), so that its memory shows a leak. Needs Linux.
"""

import argparse
import ctypes
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.speed.client import Failure, Server
from benchmarks.speed.trees import git
from benchmarks.speed.usage import disk_mb, memory_mb

SERVERS = 3
CLI = SERVERS  # askers are numbered: the servers, then the CLI
FILES = 200
FOLDERS = 20
CALL_SECONDS = 120
ORPHAN_SECONDS = 5
PR_SET_CHILD_SUBREAPER = 36
FAULTS = ("Stale answers", "Failed calls on surviving processes", "Orphans")
STALE, FAILED, ORPHANS = FAULTS
# Each command, and the same question as a tool: its name, the argument that takes the name, and other arguments.
QUESTIONS = {
    "search": ("search_code", "query", {}),
    "grep": ("regex_search", "pattern", {}),
    "structural defs": ("structural_search", "query", {"kind": "definitions"}),
    "references": ("find_references", "symbol", {}),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--vera", type=Path, default=Path(sys.executable).with_name("vera"), help="the command to run")
    parser.add_argument("--model", type=Path, help="folder of a static embedding model (default: no vectors)")
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.rounds < 10 or not 0 <= options.kills <= options.rounds:
        parser.error("use at least 10 rounds, and at most one kill a round")
    # Whatever outlives its parent becomes a child of this process, so orphans can be told from strangers.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="vera-soak-") as folder:
        soak = Soak(Path(folder), options.vera.absolute(), options.model, options.seed)
        try:
            soak.run(options.rounds, options.kills)
        finally:
            soak.stop()
    print(soak.report())
    sys.exit(any(soak.counts[fault] for fault in FAULTS))


class Project:
    """Files that each define and call one name of their own. `paths` is the truth that answers are held to."""

    def __init__(self, root: Path, seed: int) -> None:
        self.root = root
        self.paths: dict[str, Path] = {}
        self._chance = random.Random(seed)
        for folder in [self._word() for _ in range(FOLDERS)] * (FILES // FOLDERS):
            self._write(Path(folder, f"{self._word()}.py"))
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            git(root, *step)

    def change(self) -> tuple[str, list[str]]:
        """Make one change. Returns its kind and the names whose answers it touches."""
        name, path = self._chance.choice(list(self.paths.items()))
        grow_or_shrink = "create" if len(self.paths) <= FILES else "delete"
        kind = self._chance.choice([grow_or_shrink] * 2 + ["edit", "same-size edit", "rename", "folder rename"])
        file, other = self.root / path, self._chance.choice(list(self.paths.values())).with_stem(self._word())
        if kind == "create":
            return kind, [self._write(other)]
        if kind == "rename":
            file.rename(self.root / other)
            self.paths[name] = other
            return kind, [name]
        if kind == "folder rename":
            folder = Path(self._word())
            file.parent.rename(self.root / folder)
            self.paths |= {each: folder / old.name for each, old in self.paths.items() if old.parent == path.parent}
            return kind, [name]
        del self.paths[name]
        if kind == "delete":
            file.unlink()
            return kind, [name]
        if kind == "edit":
            return kind, [self._write(path), name]
        before, new_name = file.stat(), self._word()
        file.write_text(file.read_text().replace(name, new_name))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.paths[new_name] = path
        return kind, [new_name, name]

    def _write(self, path: Path) -> str:
        name = self._word()
        others = (f"def {self._word()}(items):\n    return sorted(items)\n" for _ in range(self._chance.randint(1, 20)))
        functions = [f"def {name}(value):\n    return value\n", f"def {self._word()}():\n    return {name}(1)\n"]
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text("\n\n".join([*others, *functions]))
        self.paths[name] = path
        return name

    def _word(self) -> str:
        return "".join(self._chance.choices("bcdfghjklmnpqrtvwxz", k=10))


class Soak:
    def __init__(self, folder: Path, vera: Path, model: Path | None, seed: int) -> None:
        self.counts = Counter(dict.fromkeys(("Rounds", "Answers checked", *FAULTS), 0))
        self._project = Project(folder / "project", seed)
        self._vera = vera
        self._log = folder / "servers.log"
        self._log.touch()
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "VERA_HOME": str(folder / "home")}
        self._environment["VERA_MODEL"] = str(model.absolute()) if model else "none"
        self._chance = random.Random(f"questions {seed}")
        self._servers: dict[int, Server] = {}
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._killed: set[subprocess.Popen[bytes]] = set()
        self._last_seconds = dict.fromkeys(range(CLI + 1), 0.1)
        self._levels: dict[str, list[float]] = {"Memory of the first server and its workers": [], "Index on disk": []}
        self._change = "the start"

    def run(self, rounds: int, kills: int) -> None:
        for asker in range(SERVERS):
            self._start_server(asker)
        with_kill = set(self._chance.sample(range(rounds), kills))
        memory, disk = self._levels.values()
        for number in range(rounds):
            self._round(number in with_kill)
            memory.append(memory_mb(psutil.Process(self._processes[0].pid)))
            disk.append(disk_mb(self._project.root / ".vera"))
        for position, name in enumerate(self._project.paths):
            self._check(position % SERVERS, "structural defs", name)

    def stop(self) -> None:
        for server in self._servers.values():
            if not server.close():
                self._fault(ORPHANS, "a server outlived its input")
        _, orphans = psutil.wait_procs(psutil.Process().children(recursive=True), ORPHAN_SECONDS)
        for orphan in orphans:
            with suppress(psutil.NoSuchProcess):
                self._fault(ORPHANS, " ".join(orphan.cmdline()))
                orphan.kill()
        sys.stderr.write(self._log.read_text(errors="replace"))

    def report(self) -> str:
        rows = [f"| {name} | {count:,} |" for name, count in self.counts.items()]
        for name, values in self._levels.items():
            tenth = len(values) // 10
            early, late = median(values[tenth : 2 * tenth]), median(values[-tenth:])
            rows.append(f"| {name}: second tenth of the run, last tenth | {early:,.1f} MB, {late:,.1f} MB |")
        return "\n".join(["| Measure | Result |", "| --- | ---: |", *rows])

    def _round(self, with_kill: bool) -> None:
        asker, question = self._chance.randrange(CLI + 1), self._chance.choice(list(QUESTIONS))
        moment = self._chance.random() * self._last_seconds[asker]
        killer = threading.Timer(moment, self._kill, [asker, random.Random(self._chance.random())])
        kind, names = self._project.change()
        self.counts["Rounds"] += 1
        self._change = f"round {self.counts['Rounds']} ({kind})"
        started = time.monotonic()
        if with_kill:
            killer.start()
        for name in names:
            self._check(asker, question, name)
            if not with_kill and name == names[0]:
                self._last_seconds[asker] = time.monotonic() - started
        if with_kill:
            killer.join()
            for name in names:
                self._check(0, question, name)
        for each in range(SERVERS):
            if self._processes[each] in self._killed or self._processes[each].poll() is not None:
                if self._processes[each] not in self._killed:
                    self._fault(FAILED, f"server {each} ended by itself")
                self._servers[each].close()
                self._start_server(each)

    def _kill(self, asker: int, chance: random.Random) -> None:
        """Mostly the process that is answering; else another server, or a worker."""
        running = [each for each, process in list(self._processes.items()) if process.poll() is None]
        if (draw := chance.random()) < 0.2:
            with suppress(psutil.NoSuchProcess):
                parents = [psutil.Process(self._processes[each].pid) for each in running]
                children = [child for parent in parents for child in parent.children()]
                if workers := [child for child in children if "vera.indexing.worker" in child.cmdline()]:
                    chance.choice(workers).kill()
                    self.counts["SIGKILLs of a worker"] += 1
                    return
        victim = asker if draw < 0.8 and asker and asker in running else chance.randrange(1, SERVERS)
        self._killed.add(self._processes[victim])
        self._processes[victim].kill()
        self.counts[f"SIGKILLs of {'the CLI' if victim == CLI else 'a server'}"] += 1

    def _start_server(self, asker: int) -> None:
        self._servers[asker] = Server([self._vera, "mcp"], self._project.root, self._environment, self._log)
        self._processes[asker] = self._servers[asker].process
        self._check(asker, "search", next(reversed(self._project.paths)))

    def _check(self, asker: int, question: str, name: str) -> None:
        asked = f"{'the CLI' if asker == CLI else f'server {asker}'}, {question} {name}"
        try:
            answer = self._ask(asker, question, name)
        except Failure as failure:
            if self._processes[asker] in self._killed:
                self.counts["Calls lost to a kill"] += 1
            else:
                self._fault(FAILED, f"{asked}: {failure}")
            return
        self.counts["Answers checked"] += 1
        blocks = re.findall(r"(?ms)^```([\w/.]+)(.*?)^```$", answer)
        # A search also returns the nearest other code, which need only exist.
        found = {Path(path) for path, text in blocks if question != "search" or name in text}
        expected = {self._project.paths[name]} if name in self._project.paths else set()
        if found != expected or not all((self._project.root / path).exists() for path, _ in blocks):
            self._fault(STALE, f"{asked}: expected {list(map(str, expected))}, got\n{answer}")

    def _ask(self, asker: int, question: str, name: str) -> str:
        if asker != CLI:
            tool, argument, others = QUESTIONS[question]
            return self._servers[asker].call(tool, **{argument: name}, **others)
        self._processes[CLI] = process = subprocess.Popen(
            [str(self._vera), *question.split(), name],
            cwd=self._project.root,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        try:
            answer = process.communicate(timeout=CALL_SECONDS)[0].decode()
        except subprocess.TimeoutExpired:
            process.kill()
            raise Failure(f"no answer in {CALL_SECONDS} s") from None
        if process.returncode:
            raise Failure(f"status {process.returncode}: {answer}")
        return answer

    def _fault(self, kind: str, details: str) -> None:
        self.counts[kind] += 1
        print(f"{kind}, after {self._change}: {details}", file=sys.stderr)


if __name__ == "__main__":
    main()
