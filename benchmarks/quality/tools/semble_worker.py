"""Runs in Semble's interpreter: answers each JSON line of search arguments with one of results."""

import json
import logging
import sys

from semble import SembleIndex  # type: ignore[import-not-found, unused-ignore]


def main(folder: str) -> None:
    logging.disable(logging.WARNING)
    index = SembleIndex.from_path(folder)
    for request in sys.stdin:
        results = [
            {
                "file_path": result.chunk.file_path,
                "start_line": result.chunk.start_line,
                "end_line": result.chunk.end_line,
                "score": float(result.score),
                "content": result.chunk.content,
            }
            for result in index.search(**json.loads(request))
        ]
        print(json.dumps(results), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
