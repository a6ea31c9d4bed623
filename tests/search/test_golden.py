"""Golden rankings on real code: packages of Python's own library. A row is a query, its answer and its rank."""

import shutil
import sysconfig
from pathlib import Path

import pytest

from vera import Vera

LIBRARY = Path(sysconfig.get_path("stdlib"))
PARTS = "http json logging urllib wsgiref configparser.py fnmatch.py netrc.py queue.py shlex.py shutil.py textwrap.py"
GOLDEN = [line.split(" -> ") for line in (Path(__file__).parent / "golden.txt").read_text().splitlines()]


@pytest.fixture(scope="module")
def vera(tmp_path_factory):
    root = tmp_path_factory.mktemp("golden") / "library"
    root.mkdir()
    for part in PARTS.split():
        copy = shutil.copy if part.endswith(".py") else shutil.copytree
        copy(LIBRARY / part, root / part)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERA_HOME", str(root.parent / "home"))
        with Vera(root, model="none") as opened:
            yield opened


@pytest.mark.parametrize(("query", "answer", "rank"), GOLDEN)
def test_the_answer_is_no_lower_than_its_rank(vera, query, answer, rank):
    assert answer in [f"{hit.file_path} {hit.symbol_name}" for hit in vera.search_code(query, limit=int(rank)).hits]


def test_two_functions_of_one_file_can_be_first_and_second(vera):
    hits = vera.search_code("read the size of the next chunk of a chunked response", limit=2).hits
    assert [hit.file_path for hit in hits] == ["http/client.py"] * 2
