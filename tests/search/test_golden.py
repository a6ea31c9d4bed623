"""Golden rankings on real code: packages of Python's own library.

A row is a query, its answer, and its ranks by keywords alone and in the default configuration. Since tests have no
network, both models are built from Vera's own synonyms and the queries' words.
"""

import math
import shutil
import sysconfig
from pathlib import Path

import pytest
from models.test_models_local import build_onnx
from tiny_model import build_tiny_model

from vera import Vera
from vera.search.vocabulary import SYNONYMS_FILE
from vera.terms import plain_words, words

LIBRARY = Path(sysconfig.get_path("stdlib"))
PARTS = "http json logging urllib wsgiref configparser.py fnmatch.py netrc.py queue.py shlex.py shutil.py textwrap.py"
GOLDEN = [line.split(" -> ") for line in (Path(__file__).parent / "golden.txt").read_text().splitlines()]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("golden") / "library"
    root.mkdir()
    for part in PARTS.split():
        copy = shutil.copy if part.endswith(".py") else shutil.copytree
        copy(LIBRARY / part, root / part)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERA_HOME", str(root.parent / "home"))
        yield root


@pytest.fixture(scope="module")
def vera(library):
    with Vera(library, model="none") as opened:
        yield opened


@pytest.fixture(scope="module")
def with_models(library):
    groups = [line.split() for line in SYNONYMS_FILE.read_text().splitlines()]
    asked = {part for query, *_ in GOLDEN for word in words(query.encode()) for part in plain_words(word)}
    groups += [[word] for word in sorted(asked.difference(*groups))]
    static = build_tiny_model(library.parent / "static", groups)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERA_RESCORER", str(build_onnx(library.parent / "encoder", static)))
        with Vera(library, model=static) as opened:
            assert opened.workspace.models.rescore("file", ["path"], math.inf)[0]
            yield opened


def names(hits):
    return [f"{hit.file_path} {hit.symbol_name}" for hit in hits]


@pytest.mark.parametrize(("query", "answer", "ranks"), GOLDEN)
def test_the_answer_is_no_lower_than_its_ranks(vera, with_models, query, answer, ranks):
    for each, rank in zip((vera, with_models), ranks.split(), strict=True):
        assert answer in names(each.search_code(query, limit=int(rank)).hits)


def test_by_default_vectors_count_and_only_a_doubt_gets_the_second_stage(with_models):
    questions = [query for query, *_ in GOLDEN if " " in query]
    used = [
        set().union(*(hit.signals for hit in with_models.search_code(query, explain=True).hits)) for query in questions
    ]
    assert all("vector" in signals for signals in used)
    assert 3 <= sum("second_stage" in signals for signals in used) <= len(used) - 3


def test_two_functions_of_one_file_can_be_first_and_second(vera):
    hits = vera.search_code("read the size of the next chunk of a chunked response", limit=2).hits
    assert [hit.file_path for hit in hits] == ["http/client.py"] * 2
