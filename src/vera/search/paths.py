"""What a file's path says about it, and how well a query's words match its name."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from vera.syntax.languages import languages
from vera.terms import split_identifier, terms

MIN_PREFIX = 3
PREFIX_MATCH = 0.7

_NAMED_BY_FOLDER = frozenset({"mod", "index", "__init__", "init"})
_EXAMPLES = re.compile(r"(?:^|/)_?(?:examples?|samples?|demos?|bench\w*|sandbox|playground|fuzz\w*)(?:[_-]\w+)?/", re.I)
_SUPERSEDED = re.compile(r"(?:^|/)_?(?:legacy|deprecated|obsolete)/", re.I)
_SOURCE_FOLDER = re.compile(r"(?:^|/)(?:src|lib|sources?|include)/", re.I)


class PathFacts(NamedTuple):
    role: str  # "source", "tests", "docs", "runtime", "examples" or "data"
    stem: str  # its name in lower case, without the extension; for an index file, its folder's
    name: tuple[str, ...]  # terms
    folder: tuple[str, ...]  # the terms of the nearest folder
    folders: tuple[str, ...]
    depth: int
    packages: tuple[str, ...]  # its top two folders, as letters and digits
    is_in_source_folder: bool
    is_superseded: bool


@lru_cache(maxsize=4_000)
def path_facts(path: str, scope: str, language: str) -> PathFacts:
    *folders, base = path.split("/")
    stem = base.rpartition(".")[0] or base
    if stem in _NAMED_BY_FOLDER and folders:
        stem = folders.pop()
    role = scope
    if role == "source" and _EXAMPLES.search(path):
        role = "examples"
    elif role == "source" and not is_code(language):
        role = "data"
    return PathFacts(
        role=role,
        stem=stem.lower(),
        name=name_parts(stem),
        folder=name_parts(folders[-1]) if folders else (),
        folders=tuple(dict.fromkeys(part for folder in folders for part in name_parts(folder))),
        depth=len(folders),
        packages=tuple(map(_plain, path.split("/")[:-1][:2])),
        is_superseded=bool(_SUPERSEDED.search(path)),
        is_in_source_folder=bool(_SOURCE_FOLDER.search(path)),
    )


def is_code(language: str) -> bool:
    return language in languages() and languages()[language].category == "code"


@lru_cache(maxsize=4_000)
def name_parts(name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(terms(" ".join(split_identifier(name)))))


class WordMatcher(dict[str, dict[str, float]]):
    """For a part of a name, the query's terms that it stands for and how surely.

    `config` stands for "configuration", and `websocket` for "web socket".
    """

    def __init__(self, weights: Mapping[str, float], words: Sequence[str]) -> None:
        self._by_start: dict[str, list[str]] = {}
        self._long_terms = [term for term in weights if len(term) > MIN_PREFIX]
        self._matches: dict[tuple[str, ...], tuple[float, dict[str, float]]] = {}
        for term in weights:
            self._by_start.setdefault(term[:MIN_PREFIX], []).append(term)
            self[term] = {term: 1.0}
        for pair in pairwise(words):
            for joined in terms("".join(pair))[:1]:
                self.setdefault(joined, {term: 1.0 for term in terms(" ".join(pair)) if term in weights})

    def __missing__(self, part: str) -> dict[str, float]:
        found = {}
        if len(part) >= MIN_PREFIX:
            for term in self._by_start.get(part[:MIN_PREFIX], ()):
                if term.startswith(part) or part.startswith(term):
                    found[term] = PREFIX_MATCH
        if len(part) > 5:
            found |= {term: PREFIX_MATCH for term in self._long_terms if term in part}
        self[part] = found
        return found

    def match(self, parts: tuple[str, ...]) -> tuple[float, dict[str, float]]:
        """The share of the parts that the query holds, and the terms that they stand for."""
        if known := self._matches.get(parts):
            return known
        total = 0.0
        matched: dict[str, float] = {}
        for part in parts:
            if found := self[part]:
                total += max(found.values())
                matched = found | matched
        known = self._matches[parts] = total / len(parts) if total else 0.0, matched
        return known


def _plain(folder: str) -> str:
    return re.sub(r"[\W_]", "", folder.lower())
