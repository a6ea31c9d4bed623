"""Measure how common words are in source code, for the static embedder. Give it folders that are git checkouts."""

import json
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.quality.clones import git
from benchmarks.quality.commits import is_source
from vera.models.static import IDF_FILE, RARE_WORD_IDF
from vera.terms import plain_words, words

FILES_SAMPLED = 150
WINDOW_LINES = 25
MAX_WINDOWS_IN_FILE = 80
# A word that few projects use is a name of theirs, however often they do.
MIN_SHARE_OF_REPOSITORIES = 0.2


def main(folders: list[Path]) -> None:
    shares: dict[str, list[float]] = defaultdict(list)
    for folder in folders:
        found = list(windows(folder))
        for word, count in Counter(word for window in found for word in window).items():
            shares[word].append(count / len(found))
    by_idf: dict[float, list[str]] = defaultdict(list)
    for word, each in sorted(shares.items()):
        idf = round(-math.log(sum(each) / len(folders)), 1)
        if idf < RARE_WORD_IDF and len(each) >= MIN_SHARE_OF_REPOSITORIES * len(folders):
            by_idf[idf].append(word)
    table = {idf: " ".join(by_idf[idf]) for idf in sorted(by_idf)}
    IDF_FILE.write_text(json.dumps(table, indent=2) + "\n", encoding="utf-8")


def windows(folder: Path) -> Iterator[set[str]]:
    listed = git("-C", folder, "ls-files", "-z").split("\0")
    paths = [folder / path for path in listed if is_source(path) and (folder / path).is_file()]
    for path in paths[:: max(1, len(paths) // FILES_SAMPLED)]:
        lines = path.read_bytes().split(b"\n")
        for start in range(0, len(lines), WINDOW_LINES)[:MAX_WINDOWS_IN_FILE]:
            text = b" ".join(lines[start : start + WINDOW_LINES])
            yield {word for identifier in words(text) for word in plain_words(identifier)}


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
