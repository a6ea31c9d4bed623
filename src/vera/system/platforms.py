"""What differs between Linux, macOS and Windows. Each function reads `SYSTEM`, so tests run every branch anywhere."""

import gc
import os
import re
import signal
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

SYSTEM: str = sys.platform
MOUNTS = Path("/proc/self/mounts")
_SHARED_KINDS = (
    "nfs",
    "cifs",
    "smb",
    "9p",
    "drvfs",
    "virtiofs",
    "vboxsf",
    "ceph",
    "lustre",
    "fuse.sshfs",
    "fuse.vmhgfs",
)
_JUNCTION_TAG = 0xA0000003


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def watches_whole_trees() -> bool:
    """Linux pays for each watched folder. Elsewhere that is slow (macOS), or keeps it from being renamed (Windows)."""
    return SYSTEM in ("darwin", "win32")


def is_shared_mount(path: Path) -> bool:
    """Whether other machines can write there, which no watch here would hear. Only Linux says."""
    with suppress(OSError):
        rows = (line.split() for line in os.fsdecode(MOUNTS.read_bytes()).splitlines())
        kinds = {Path(re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), row[1])): row[2] for row in rows}
        return next((kinds[each] for each in (path, *path.parents) if each in kinds), "").startswith(_SHARED_KINDS)
    return False


def reports_writes_to_folders() -> bool:
    """Whether a watch also calls a folder modified when a file in it comes or goes."""
    return SYSTEM == "win32"


def has_file_modes() -> bool:
    return SYSTEM != "win32"


def is_link(path: str) -> bool:
    """A symbolic link, or a Windows junction, which `os.path.islink` takes for a plain folder."""
    if SYSTEM == "win32":
        with suppress(OSError):
            if getattr(os.lstat(path), "st_reparse_tag", 0) == _JUNCTION_TAG:
                return True
    return os.path.islink(path)


def real_path(path: str | Path) -> Path:
    """Without links, and spelt as on disk, so that one folder has one name. macOS's `realpath` keeps the typed case."""
    resolved = Path(os.path.realpath(path))
    return spelt_as_on_disk(Path(resolved.anchor), resolved.parts[1:]) if SYSTEM == "darwin" else resolved


def spelt_as_on_disk(folder: Path, parts: tuple[str, ...]) -> Path:
    """macOS and Windows open a name in any letter case, and macOS with its accents composed or not."""
    for part in parts:
        with suppress(OSError):
            if part not in (names := os.listdir(folder)) and os.path.lexists(folder / part):
                part = next((name for name in names if _folded(name) == _folded(part)), part)
        folder /= part
    return folder


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host after `file://`, so the server of a UNC path goes into the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"


@contextmanager
def socket_address(path: Path) -> Iterator[str]:
    """An address holds about a hundred bytes. Linux can reach a deeper folder through its descriptor."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}" if SYSTEM == "linux" else str(path)
    finally:
        os.close(folder)


def end_after_computing(seconds: float) -> None:
    """Have the system end this process once it has used so much more processor time; 0 cancels. Windows cannot."""
    if SYSTEM != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def was_ended_for_computing(status: int | None) -> bool:
    return SYSTEM != "win32" and status == -signal.SIGPROF


def limit_idle_memory() -> None:
    """For a process that answers many calls, once it has made its imports."""
    import ctypes

    gc.set_threshold(5_000)  # each call leaves reference cycles behind
    # By default glibc keeps what each short-lived thread has freed, until a server's size doubles.
    trim_threshold, mmap_threshold, arena_max = -1, -3, -8
    if SYSTEM == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(trim_threshold, 4_000_000)
        mallopt(mmap_threshold, 1_000_000)
        mallopt(arena_max, 1)  # so that one thread reuses what another freed


def return_free_memory() -> None:
    """By itself, glibc returns only what is free at the end of its heap."""
    import ctypes

    gc.collect()
    if SYSTEM == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
