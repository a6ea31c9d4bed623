"""Ask the system about files, without reading them. In a large tree that is most of a scan, so the cores share it.

Threads would spend longer passing Python's lock to and fro than they saved, so the helpers are processes.
"""

import marshal
import os
import stat
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from vera.files.source import MAX_FILE_BYTES, stamp_of

FILES_WORTH_A_HELPER = 15_000


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stamp_files(root: Path, paths: Sequence[str]) -> list[int | str]:
    """Each file's stamp, or why it cannot be indexed."""
    with ExitStack() as ending:
        # Looking up from the root's descriptor saves the walk to it. Windows has no such descriptors.
        descriptor, prefix = None, os.path.join(root, "")
        with suppress(OSError):
            descriptor, prefix = os.open(root, os.O_RDONLY), ""
            ending.callback(os.close, descriptor)
        return [_stamp(prefix, path, descriptor) for path in paths]


def stamp_tree(root: Path, paths: Iterable[str], most: int) -> Iterator[tuple[str, int | str]]:
    """The same, with each path, for up to `most` paths. The helpers start up while `paths` is being worked out."""
    with ExitStack() as ending:
        helpers = []
        with suppress(OSError):
            for _ in range(min(core_count(), most // FILES_WORTH_A_HELPER) - 1):
                helpers.append(ending.enter_context(_start_helper()))
        listed = list(paths)
        size = len(listed) // (len(helpers) + 1)
        shares = [listed[number * size : (number + 1) * size] for number in range(len(helpers))]
        for helper, share in zip(helpers, shares, strict=True):
            _ask(helper, root, share)
        own = stamp_files(root, listed[len(helpers) * size :])
        found: list[int | str] = []
        for helper, share in zip(helpers, shares, strict=True):
            found += _answer(helper) or stamp_files(root, share)
        return zip(listed, found + own, strict=True)


def _stamp(prefix: str, path: str, descriptor: int | None) -> int | str:
    try:
        status = os.lstat(prefix + path, dir_fd=descriptor)
    except OSError as error:
        return "unreadable" if isinstance(error, PermissionError) else "missing"
    if not stat.S_ISREG(status.st_mode):
        return "symlink" if stat.S_ISLNK(status.st_mode) else "special_file"
    return "too_large" if status.st_size > MAX_FILE_BYTES else stamp_of(path, status)


def _start_helper() -> subprocess.Popen[bytes]:
    # -P keeps the working directory, which may be a stranger's repository, off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ
    )


def _ask(helper: subprocess.Popen[bytes], root: Path, paths: list[str]) -> None:
    assert helper.stdin
    with suppress(OSError), helper.stdin:
        helper.stdin.write(marshal.dumps((str(root), paths)))


def _answer(helper: subprocess.Popen[bytes]) -> list[int | str]:
    """Empty if the helper died."""
    assert helper.stdout
    with suppress(EOFError, ValueError):
        return list(marshal.loads(helper.stdout.read()))
    return []


if __name__ == "__main__":
    asked_root, asked_paths = marshal.loads(sys.stdin.buffer.read())
    sys.stdout.buffer.write(marshal.dumps(stamp_files(Path(asked_root), asked_paths)))
    sys.stdout.flush()
    os._exit(0)
