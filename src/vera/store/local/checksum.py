"""Notices when anything but Vera's writer has changed the index.

The engines find most damage only on reading it, if at all. So a writer that ends in order records a checksum of the
files' sizes and times. While a writer runs, or after one was killed, there is nothing to compare.
"""

import os
from contextlib import suppress
from pathlib import Path

import xxhash

from vera.store.local.database import DATABASE_FILE
from vera.store.local.text_index import FIELDS_BY_FOLDER

CHECKSUM_FILE = "index.checksum"


def record_checksum(epoch: Path) -> None:
    staged = epoch / f"{CHECKSUM_FILE}.new"
    staged.write_bytes(_checksum(epoch))
    staged.replace(epoch / CHECKSUM_FILE)


def drop_checksum(epoch: Path) -> None:
    (epoch / CHECKSUM_FILE).unlink(missing_ok=True)


def was_changed_from_outside(epoch: Path) -> bool:
    recorded = _recorded(epoch)
    # It is read twice, because a writer may have started in between.
    return recorded is not None and recorded != _checksum(epoch) and recorded == _recorded(epoch)


def _recorded(epoch: Path) -> bytes | None:
    try:
        return (epoch / CHECKSUM_FILE).read_bytes()
    except OSError:
        return None


def _checksum(epoch: Path) -> bytes:
    states = [(epoch / DATABASE_FILE).stat()]
    for name in FIELDS_BY_FOLDER:
        with suppress(FileNotFoundError), os.scandir(epoch / name) as files:  # a writer may have started
            states += (file.stat() for file in files if not file.name.endswith(".lock"))
    return xxhash.xxh3_64_digest(repr(sorted((each.st_size, each.st_mtime_ns) for each in states)).encode())
