"""A worker process: reads files and returns all that the index keeps of them.

Grammars are C code that can crash or hang on a few odd bytes. Here that costs one process, which the pool replaces.
"""

import gc
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from vera.store.parsed_file import ParsedFile
from vera.system.process import serve


class ParseOptions(NamedTuple):
    root: Path
    extensions: Mapping[str, str]
    keeps_text: bool = False
    masks_secrets: bool = False  # for an index that leaves the machine
    by_lines: bool = False  # without a grammar


class Job(NamedTuple):
    options: ParseOptions
    paths: Sequence[str]
    size: int  # of them all, in bytes
    texts: Mapping[str, bytes] = {}  # of those that are on no disk

    def parse(self) -> list[ParsedFile]:
        from vera.indexing.parsing import parse_file  # here, as the pool imports this module too

        return [parse_file(path, self.texts.get(path), *self.options) for path in self.paths]


def main() -> None:
    gc.set_threshold(100_000)  # imports and files make many small objects and few cycles
    import_module("vera.indexing.parsing")
    gc.freeze()
    serve(lambda work: work())


if __name__ == "__main__":
    main()
