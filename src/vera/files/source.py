"""A file's bytes, and its text as the rest of Vera sees it: UTF-8 with `\\n` line ends."""

import os
import stat
import time
from pathlib import Path

import xxhash

from vera.records import FileEntry
from vera.system.encoding import detect_encoding

MAX_FILE_BYTES = 16 << 20
MAX_DATA_BYTES = 4 << 20  # past this, what is no code is a dump or a log, and would only slow the build
MAX_CHARACTER_BYTES = 4
UNSETTLED = 0

# A link or a FIFO may have taken a file's place since it was listed.
_READ_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def read_bytes(root: Path, path: str, max_bytes: int = MAX_FILE_BYTES) -> tuple[bytes, int]:
    """The content, and the stamp that vouches for it. Raises `OSError`."""
    named = os.lstat(f"{root}/{path}")  # as a scan asks: on Windows, an open file has another ctime
    stamp = stamp_of(path, named) if _is_settled(named) else UNSETTLED
    return _read(f"{root}/{path}", max_bytes), stamp


def read_indexed(root: Path, file: FileEntry) -> bytes | None:
    """The file's text, if it is still what was indexed."""
    try:
        data = _read(f"{root}/{file.path}", MAX_FILE_BYTES)
    except OSError:
        return None
    return to_source(data, file.encoding) if digest_of(data) == file.digest else None


def _read(path: str, max_bytes: int) -> bytes:
    descriptor = os.open(path, _READ_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > max_bytes:
            raise OSError("it is no regular file within the size limit")
        return os.read(descriptor, status.st_size)
    finally:
        os.close(descriptor)


def stamp_of(path: str, status: os.stat_result) -> int:
    """It covers the path, so that the sum of a tree's stamps changes when a folder is renamed."""
    facts = hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
    return xxhash.xxh3_64_intdigest(path.encode("utf-8", "surrogatepass"), facts) >> 1


def digest_of(data: bytes) -> int:
    return xxhash.xxh3_64_intdigest(data) >> 1  # SQLite's integers are signed


def to_source(data: bytes, encoding: str) -> bytes:
    is_ready = encoding == "utf-8" and data.isascii()
    source = data if is_ready else data.decode(encoding, "replace").removeprefix("\ufeff").encode()
    if b"\r" not in source:
        return source
    return source.replace(b"\r\n" if b"\n" in source else b"\r", b"\n")


def read_source(root: Path, path: str, encoding: str = "") -> bytes:
    """The file's text now, or nothing if it is gone. The index knows the encoding of the files it holds."""
    try:
        data, _ = read_bytes(root, path)
    except OSError:
        return b""
    return to_source(data, encoding or detect_encoding(data))


def read_through_links(path: str | Path) -> bytes:
    """As `read_source`, for a file that is not the index's, and so may be a link."""
    real = Path(os.path.realpath(path))
    return read_source(real.parent, real.name)


def split_lines(source: bytes) -> list[bytes]:
    return source.removesuffix(b"\n").split(b"\n") if source else []


def line_span(source: bytes, offset: int) -> tuple[int, int]:
    """The start and end of the line that holds an offset."""
    end = source.find(b"\n", offset)
    return source.rfind(b"\n", 0, offset) + 1, len(source) if end < 0 else end


def _is_settled(status: os.stat_result) -> bool:
    """A second write within the clock tick of the first would leave the stamp as it is."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = 2_000_000_000 if changed % 1_000_000_000 == 0 else 20_000_000
    return abs(time.time_ns() - changed) > tick
