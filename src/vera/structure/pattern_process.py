"""The process that runs ast-grep: a pattern and a list of files on stdin, a line of JSON for each file on stdout."""

import json
import sys
from pathlib import Path

from ast_grep_py import SgRoot

from vera.files.source import read_source

MAX_ERROR_CHARS = 200


def main() -> None:
    pattern, tasks = json.load(sys.stdin)
    for root, path, encoding, language in tasks:
        tree = SgRoot(read_source(Path(root), path, encoding).decode(), language).root()
        result: object
        try:
            extents = (node.range() for node in tree.find_all(pattern=pattern))
            result = sorted({(extent.start.line + 1, extent.end.line + 1) for extent in extents})
        except (RuntimeError, ValueError) as error:
            result = " ".join(str(error).partition("Stack backtrace")[0].split())[-MAX_ERROR_CHARS:]
        sys.stdout.write(json.dumps(result) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
