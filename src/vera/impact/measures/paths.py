"""What names and places say."""

import re
from collections import Counter
from functools import lru_cache
from posixpath import basename, dirname

from vera.history import History
from vera.impact.measures.evidence import Evidence
from vera.store.protocols import idf
from vera.syntax.languages import languages
from vera.terms import split_identifier, terms

MAX_NEIGHBOURS = 60
MAX_BUSY_FILES = 15
MAX_COUNTED_COMMITS = 600
_OF_ANY_TEST = frozenset(terms("test spec unittest suite"))
_OF_A_FOLDER = re.compile(r"index|mod|__init__|main|lib|route|page")
_TEST_NAME = re.compile(r"(?i)(?<!conf)test|spec")


def measure_neighbours(evidence: Evidence, history: History) -> None:
    """Candidates by name, by folder, and by how often they change, for when nothing better is known."""
    changed = {each.path for each in evidence.changed}
    for word in {word for path in changed for word in name_words(path)}:
        for file in evidence.snapshot.files_with("path", [word])[: 5 * MAX_NEIGHBOURS]:
            if word in name_words(file.path):
                evidence.consider(file.path)
    folders = set(map(dirname, changed))
    commits = Counter(path for commit in history.commits[:MAX_COUNTED_COMMITS] for path in commit.paths)
    busiest = sorted(evidence.files.values(), key=lambda file: (-commits[file.path], -file.size))
    code = [file for file in busiest if languages()[file.language].category == "code"]
    for scope in ("source", "tests"):
        for file in [each for each in code if each.scope == scope][:MAX_BUSY_FILES]:
            evidence.consider(file.path)
    for file in [each for each in code if each.folder in folders][:MAX_NEIGHBOURS]:
        evidence.consider(file.path)


def measure_paths(evidence: Evidence) -> None:
    engine, count = evidence.snapshot.engine, evidence.snapshot.file_count
    changed = [each for each in evidence.changed if not each.entry or each.entry.scope != "docs"]
    words = [word for each in changed for word in path_words(each.path)]
    rarity = {word: idf(held, count) for word, held in zip(words, engine.frequencies("path", words), strict=True)}
    rarest = idf(1, count)
    by_name: dict[frozenset[str], str] = {name_words(each.path): each.path for each in reversed(changed)}
    folders = {dirname(each.path) for each in changed}
    named = frozenset().union(*by_name)
    for file in evidence.candidates():
        path, name = file.path, name_words(file.path)
        measures = evidence.measures[path]
        if name and name in by_name:
            measures["same_name"] = 1
            evidence.explain(path, "name", f"named like {short_path(by_name[name])}")
        elif name & named:
            other = max(by_name, key=lambda words: len(words & name))
            evidence.explain(path, "name", f"named in part like {short_path(by_name[other])}", is_guess=True)
        measures["shared_path"] = sum(rarity.get(word, 0) for word in sorted(path_words(path))) / rarest
        measures["same_folder"] = file.folder in folders
        measures["named_as_a_test"] = bool(_TEST_NAME.search(basename(path)))
        if file.folder in folders:
            evidence.explain(path, "folder", "in the same folder", is_guess=True)


def short_path(path: str) -> str:
    """A file's name, with its folder's where that is the telling part."""
    is_generic = _OF_A_FOLDER.fullmatch(basename(path).partition(".")[0])
    return "/".join(path.split("/")[-2 if is_generic else -1 :])


@lru_cache(20_000)
def name_words(path: str) -> frozenset[str]:
    """`tests/test_user_store.py` and `UserStore/index.ts` both as `user` and `store`."""
    folder, _, name = path.rpartition("/")
    stem = name.lstrip(".").rpartition(".")[0] or name
    words = _words(stem)
    is_generic = not words or _OF_A_FOLDER.fullmatch(stem.partition(".")[0])
    return (is_generic and _words(basename(folder))) or words


@lru_cache(20_000)
def path_words(path: str) -> frozenset[str]:
    return _words(dirname(path)) | name_words(path)


@lru_cache(20_000)
def _words(text: str) -> frozenset[str]:
    return frozenset(terms(" ".join(split_identifier(text)))) - _OF_ANY_TEST
