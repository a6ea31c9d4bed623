"""What a process and its descendants use: memory, CPU and disk."""

import ctypes
import threading
import time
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
    return _total(process, _cpu_clock)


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


def _cpu_clock(process: psutil.Process) -> float:
    """The process's own clock is exact, where `cpu_times` counts ticks of 10 ms."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)):
        raise psutil.NoSuchProcess(process.pid)
    ended = process.cpu_times()
    return time.clock_gettime(clock.value) + ended.children_user + ended.children_system


def _total(process: psutil.Process, amount: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += amount(each)
    return total
