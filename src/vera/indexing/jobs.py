"""Deal the files of an update into jobs, so that the most wanted come first and all cores finish together."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from vera.files.roles import SCOPES, scope_of
from vera.files.source import MAX_FILE_BYTES
from vera.indexing.worker import Job, ParseOptions
from vera.syntax.languages import detect_language

FILES_PER_JOB = 24
BYTES_PER_JOB = 150_000
# The last files go by size, largest first, as a large one at the very end would leave the other cores idle.
LAST_FILES = 500
BYTES_WORTH_WAITING_FOR = 1 << 20  # a larger file comes after all others, so that a first answer has those
BYTES_OF_A_LONE_FILE = 60_000  # in a job with others, one that hangs its grammar would do so twice


def plan_jobs(options: ParseOptions, paths: Iterable[str], texts: Mapping[str, bytes] = {}) -> Iterator[Job]:
    """A file that is not among the `texts` is read from disk."""
    ordered = sorted(paths, key=_priority)
    sized = [(path, len(texts[path]) if path in texts else _size(options.root, path)) for path in ordered]
    sized[-LAST_FILES:] = sorted(sized[-LAST_FILES:], key=lambda pair: -pair[1])
    sized.sort(key=lambda pair: pair[1] > BYTES_WORTH_WAITING_FOR)
    batch: list[str] = []
    total = 0
    for count, (path, size) in enumerate(sized, 1):
        batch.append(path)
        total += size
        if (
            len(batch) == FILES_PER_JOB
            or total >= BYTES_PER_JOB
            or count == len(sized)
            or max(size, sized[count][1]) > BYTES_OF_A_LONE_FILE
        ):
            yield Job(options, batch, total, {each: texts[each] for each in batch if each in texts})
            batch, total = [], 0


def _priority(path: str) -> tuple[int, str]:
    """Source comes first."""
    category = detect_language(path, b"", {}).category
    return SCOPES.index(scope_of(path, category)) if category == "code" else len(SCOPES), path


def _size(root: Path, path: str) -> int:
    try:
        return min(os.lstat(f"{root}/{path}").st_size, MAX_FILE_BYTES)
    except OSError:
        return 0
