"""Notices when anything but Vera's writer has changed an epoch's files.

The engines find most damage only on reading it, if at all, and a mapped file that was truncated would kill the
process. So a writer that ends in order records the files' sizes and times. With no seal there is nothing to compare.
"""

import os
from pathlib import Path

import xxhash

from vera.store.text import SCORED_FIELDS


def seal(epoch: Path) -> None:
    staged = epoch / "seal.new"
    staged.write_bytes(_summary(epoch))
    staged.replace(epoch / "seal")


def unseal(epoch: Path) -> None:
    (epoch / "seal").unlink(missing_ok=True)


def is_seal_broken(epoch: Path) -> bool:
    recorded = _recorded(epoch)
    try:
        is_intact = recorded is None or recorded == _summary(epoch)
    except OSError:
        is_intact = False
    return not is_intact and recorded == _recorded(epoch)  # else a writer has started meanwhile


def _recorded(epoch: Path) -> bytes | None:
    try:
        return (epoch / "seal").read_bytes()
    except OSError:
        return None


def _summary(epoch: Path) -> bytes:
    paths = [
        entry.path for name in SCORED_FIELDS for entry in os.scandir(epoch / name) if not entry.name.endswith(".lock")
    ]
    statuses = map(os.stat, [*sorted(paths), f"{epoch}/index.db"])
    return xxhash.xxh3_64_digest(repr([(status.st_size, status.st_mtime_ns) for status in statuses]).encode())
