"""Small updates wait in SQLite. They are found like all the rest, and no merge holds them up."""

import random
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from raw_client import eventually, raw_server

from vera import Vera
from vera.arguments import Filters
from vera.store import writer
from vera.store.filed import SCORED_FIELDS
from vera.workspace.call import Call

WORDS = ["cache", "token", "retry", "queue", "parse", "socket", "header", "signal", "buffer", "cursor"]
SERVER_WITH_A_LONG_MERGE = """
import os, time
from vera import cli
from vera.store import writer
from vera.store.filed import TextWriter
writer.MAX_RECENT_BYTES = writer.MAX_LINGERING_FILES = 0
close = TextWriter.close
def merge(self):
    while not os.path.exists(os.environ["HOME"] + "/merged"):
        time.sleep(0.01)
    close(self)
TextWriter.close = merge
cli.main()
"""


def module(seed):
    chance = random.Random(seed)

    def some(most, separator):
        return separator.join(chance.choices(WORDS, k=chance.randint(1, most)))

    functions = (f'def {some(3, "_")}():\n    # {some(9, " ")}\n    return "a {some(90, " ")}"\n' for _ in range(3))
    return f"class {chance.choice(WORDS).title()}:\n    pass\n" + "".join(functions)


@pytest.fixture
def library(project, isolated):
    for number in range(60):
        project.write(f"old/{number}.py", module(number))
    return project


def test_a_recent_copy_scores_as_its_filed_original(library):
    with Vera(library.root) as vera:
        vera.get_stats()
        for number in range(8):
            library.write(f"new/{number}.py", module(number))
        with vera.workspace.views(Filters(), Call()) as (view,):
            snapshot, chance, compared = view.snapshot, random.Random(1), 0
            assert library.count_rows("recent") == 8
            for field in (*SCORED_FIELDS["chunks"], *SCORED_FIELDS["files"]) * 5:
                reader = snapshot.chunk_text if field == "body" else snapshot.file_text
                scores = reader.search(field, {word: chance.random() for word in chance.sample(WORDS, 3)}, 999)
                assert list(scores.values()) == sorted(scores.values(), reverse=True)
                for number in range(8):
                    old, new = (snapshot.file_at(f"{age}/{number}.py") for age in ("old", "new"))
                    for offset in range(1 + old.chunk_count):
                        assert scores.get(new.id + offset, 0) == pytest.approx(scores.get(old.id + offset, 0), rel=1e-5)
                        compared += new.id + offset in scores
    assert compared > 150


def test_every_tool_and_filter_sees_a_recent_file(library):
    library.text("index")
    library.write("old/0.py", "class Harbour:\n    pass\n\n\ndef moor_vessel():\n    return Harbour()\n")
    library.write("fleet/ship.py", "def sail():\n    moor_vessel()\n")

    def found(*arguments):
        return [(hit["file_path"], hit["symbol_name"]) for hit in library.json(*arguments)]

    assert found("search", "where is a vessel moored") == [("old/0.py", "moor_vessel"), ("fleet/ship.py", "sail")]
    assert found("search", "vessel", "--path", "fleet") == [("fleet/ship.py", "sail")]
    assert found("search", "vessel", "--path", "old") == [("old/0.py", "moor_vessel")]
    assert found("search", "harbour", "--type", "class") == [("old/0.py", "Harbour")]
    assert library.places("references", "moor_vessel") == [("fleet/ship.py", 2)]
    assert "moor_vessel" in library.text("structural", "defs", "moor_vesel")
    assert library.count_rows("recent") == 2
    (library.root / "fleet/ship.py").unlink()
    assert found("search", "sail") == []


@pytest.mark.parametrize(("limit", "value"), [("MAX_RECENT_BYTES", 20_000), ("MAX_LINGERING_FILES", 3)])
def test_recent_files_are_filed_once_and_none_is_lost(library, monkeypatch, limit, value):
    monkeypatch.setattr(writer, limit, value)
    with Vera(library.root) as vera:
        vera.get_stats()
        waiting = []
        for number in range(9):
            library.write(f"old/{number}.py", f"{module(number)}\ndef landmark():\n    pass\n")
            hits = vera.structural_search("definitions", "landmark").hits
            assert sorted(hit.file_path for hit in hits) == [f"old/{each}.py" for each in range(number + 1)]
            waiting.append(library.count_rows("recent"))
            with FileLock(library.root / ".vera/v1/text.lock"):  # a merge would put the next filing off
                pass
    assert 1 <= waiting.count(0) <= 3


def test_no_edit_waits_for_a_merge(library):
    with raw_server(library, program=[sys.executable, "-c", SERVER_WITH_A_LONG_MERGE]) as client:
        for name in ("first", "second"):
            library.write("job.py", f"def {name}_job(): pass\n")
            assert client.call("search_code", query=f"{name}_job").startswith("```job.py:1-1")
        library.write("job.py", "def third_job(): pass\n")
        assert library.places("structural", "defs", "third_job") == [("job.py", 1)]
        assert not list(library.root.glob(".vera/v1/*/text.seal"))
        Path(library.env["HOME"], "merged").touch()
        eventually(lambda: list(library.root.glob(".vera/v1/*/text.seal")))
        assert client.call("search_code", query="third_job").startswith("```job.py:1-1")


def test_damage_is_noticed_again_after_a_server_ended_in_mid_merge(library):
    with raw_server(library, program=[sys.executable, "-c", SERVER_WITH_A_LONG_MERGE]) as client:
        client.call("get_stats")
    library.write("job.py", "def job(): pass\n").text("update")
    with max(library.root.glob(".vera/v1/*/chunks/*.idx")).open("r+b") as file:
        file.write(b"\xa5" * 24)
    assert library.text("search", "job").startswith("The index was damaged, so it was rebuilt.")
