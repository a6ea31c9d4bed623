"""What shapes an index. One with another fingerprint is rebuilt, so no change to a query or a format is misread."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import xxhash

_SHAPING_CODE = (
    "syntax",
    "syntax/queries",
    "syntax/frameworks",
    "store",
    "store/local",
    "indexing",
    "files",
    "terms.py",
    "records.py",
)


def fingerprint(extensions: Mapping[str, str]) -> str:
    return xxhash.xxh3_64_hexdigest(f"{_code_digest()}{sorted(extensions.items())}".encode())


@cache
def _code_digest() -> str:
    digest = xxhash.xxh3_64()
    for part in (Path(__file__).parent.parent / name for name in _SHAPING_CODE):
        paths = [entry.path for entry in os.scandir(part) if entry.is_file()] if part.is_dir() else [str(part)]
        for path in sorted(paths):
            with open(path, "rb") as file:
                digest.update(file.read())
    return digest.hexdigest()
