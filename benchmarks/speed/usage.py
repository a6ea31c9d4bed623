"""What a process and its descendants use: memory, CPU and disk."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

MB = 1_000_000
SAMPLING_SECONDS = 0.2


def memory_mb(process: psutil.Process) -> float:
    """Resident sizes, summed. Shared and mapped pages count in each process, so this errs high."""
    return _total(process, lambda each: each.memory_info().rss) / MB


def cpu_seconds(process: psutil.Process) -> float:
    """User and system time, with that of children that have ended."""
    return _total(process, lambda each: sum(each.cpu_times()[:4]))


def disk_mb(folder: Path) -> float:
    total = 0
    with suppress(FileNotFoundError):
        for path in folder.rglob("*"):
            with suppress(FileNotFoundError):  # a merge may remove it
                total += path.stat().st_size if path.is_file() else 0
    return total / MB


@contextmanager
def watching_memory() -> Iterator[list[float]]:
    """Samples of the memory of all that this process has started."""
    samples = [0.0]
    done = threading.Event()

    def watch() -> None:
        while not done.wait(SAMPLING_SECONDS):
            samples.append(sum(map(memory_mb, psutil.Process().children())))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def _total(process: psutil.Process, amount: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += amount(each)
    return total
