"""Ask the system about files, without reading them."""

import os
import stat
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from vera.files.source import MAX_DATA_BYTES, MAX_FILE_BYTES, stamp_of
from vera.syntax.languages import detect_language


def stamp_files(root: Path, paths: Iterable[str]) -> dict[str, int | str]:
    """Each file's stamp, or why it cannot be indexed."""
    with ExitStack() as ending:
        # Looking up from the root's descriptor saves the walk to it. Windows has no such descriptors.
        descriptor, prefix = None, os.path.join(root, "")
        with suppress(OSError):
            descriptor, prefix = os.open(root, os.O_RDONLY), ""
            ending.callback(os.close, descriptor)
        return {path: _stamp(prefix, path, descriptor) for path in paths}


def is_too_large(path: str, size: int) -> bool:
    return size > MAX_DATA_BYTES and (size > MAX_FILE_BYTES or detect_language(path, b"", {}).category != "code")


def _stamp(prefix: str, path: str, descriptor: int | None) -> int | str:
    try:
        status = os.lstat(prefix + path, dir_fd=descriptor)
    except OSError as error:
        return "unreadable" if isinstance(error, PermissionError) else "missing"
    if not stat.S_ISREG(status.st_mode):
        return "symlink" if stat.S_ISLNK(status.st_mode) else "special_file"
    return "too_large" if is_too_large(path, status.st_size) else stamp_of(path, status)
