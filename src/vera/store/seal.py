"""Notices when anything but Vera's writer has changed an epoch's files.

The engines find most damage only on reading it, if at all, and a mapped file that was truncated would kill the
process. So a writer that ends in order records the files' sizes and times. With no seal there is nothing to compare.
"""

import os
from pathlib import Path

import xxhash

from vera.store.filed import SCORED_FIELDS

# The two parts are written under different locks, so each has a seal.
DATABASE, TEXT = "database.seal", "text.seal"


def seal(epoch: Path, part: str) -> None:
    staged = epoch / f"{part}.new"
    staged.write_bytes(_summary(epoch, part))
    staged.replace(epoch / part)


def unseal(epoch: Path, part: str) -> None:
    (epoch / part).unlink(missing_ok=True)


def is_sealed(epoch: Path, part: str) -> bool:
    return _recorded(epoch, part) is not None


def is_seal_broken(epoch: Path) -> bool:
    return _is_broken(epoch, DATABASE) or _is_broken(epoch, TEXT)


def _is_broken(epoch: Path, part: str) -> bool:
    recorded = _recorded(epoch, part)
    try:
        is_intact = recorded is None or recorded == _summary(epoch, part)
    except OSError:
        is_intact = False
    return not is_intact and recorded == _recorded(epoch, part)  # else a writer has started meanwhile


def _recorded(epoch: Path, part: str) -> bytes | None:
    try:
        return (epoch / part).read_bytes()
    except OSError:
        return None


def _summary(epoch: Path, part: str) -> bytes:
    statuses = map(os.stat, _text_files(epoch) if part == TEXT else [f"{epoch}/index.db"])
    return xxhash.xxh3_64_digest(repr([(status.st_size, status.st_mtime_ns) for status in statuses]).encode())


def _text_files(epoch: Path) -> list[str]:
    entries = (entry for name in SCORED_FIELDS for entry in os.scandir(epoch / name))
    return sorted(entry.path for entry in entries if not entry.name.endswith(".lock"))
