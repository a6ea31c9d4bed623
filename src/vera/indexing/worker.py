"""A worker process: reads files and returns all that the index keeps of them.

Grammars are C code that can crash or hang on a few odd bytes. Here that costs one process, which the pool replaces.
"""

import gc
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vera.system.process import serve


class ParseOptions(NamedTuple):
    root: Path
    extensions: Mapping[str, str]
    keeps_text: bool = False
    by_lines: bool = False  # without a grammar


class Job(NamedTuple):
    options: ParseOptions
    paths: Sequence[str]
    size: int  # of them all, in bytes


def main() -> None:
    gc.set_threshold(100_000)  # imports and files make many small objects and few cycles
    from vera.indexing.parsing import parse_file  # here, as the pool imports this module for `Job`

    gc.freeze()
    serve(lambda job: [parse_file(path, *job.options) for path in job.paths])


if __name__ == "__main__":
    main()
