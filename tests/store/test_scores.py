"""An index that came about by edits finds what a fresh one does."""

import random
from contextlib import ExitStack

import numpy as np
import pytest
from tiny_model import build_tiny_model

from vera import Vera
from vera.arguments import Filters
from vera.store import cosines
from vera.store.filters import FileFilter
from vera.store.local import file_table, vector_file, vectors
from vera.store.protocols import Near, Terms
from vera.terms import terms
from vera.workspace.call import Call

WORDS = ["cache", "token", "retry", "queue", "parse", "socket", "header", "signal", "buffer", "cursor"]
TERMS = terms(" ".join(WORDS))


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


def snapshot_of(vera, stack):
    vera.search_code("cache")  # makes the vectors
    return stack.enter_context(vera.workspace.views(Filters(), Call()))[0].snapshot


def scores(snapshot, query):
    some = FileFilter(paths=frozenset(file.path for file in snapshot.files()[::3]))
    found = snapshot.engine.best(query, 999, {snapshot.root: some})
    assert snapshot.engine.scores(query, [(each.file, each.chunk) for each in found]) == pytest.approx(
        [each.score for each in found]
    )
    return {(each.file.path, each.chunk): each.score for each in found}


def test_an_updated_index_finds_what_a_fresh_one_does(library, tmp_path, monkeypatch):
    """There are so many commits that tantivy merges, and one so large that its deletions get a commit of their own."""
    monkeypatch.setattr(vector_file, "MAX_UNCOPIED_ROWS", 25)
    monkeypatch.setattr(file_table, "MAX_NEWER_IDS", 50)
    build_tiny_model(tmp_path / "model", [[word] for word in WORDS if word != "retry"] + [["retry", "old"]])
    monkeypatch.setenv("VERA_MODEL", str(tmp_path / "model"))
    chance, hidden = random.Random(1), []
    with Vera(library.root) as updated:
        for round in range(19):
            for number in chance.sample(range(60), 35 if round == 9 else chance.randint(1, 3)):
                library.write(f"old/{number}.py", module(chance.random()))
            chance.choice(sorted(library.root.glob("old/*"))).unlink()
            updated.regex_search("def cache_")
            updated.search_code("cache")
            hidden.append(library.count_rows("deleted"))
            if round % 6:
                continue
            with Vera(library.root, index_dir=tmp_path / str(round)) as fresh, ExitStack() as stack:
                embedder = updated.workspace.models.embedder(60)
                ours, theirs = (snapshot_of(each, stack) for each in (updated, fresh))
                assert (
                    updated.regex_search("def cache_", limit=999).data
                    == fresh.regex_search("def cache_", limit=999).data
                )
                for field in ("text", "symbols", "body"):
                    assert ours.engine.frequencies(field, TERMS) == pytest.approx(
                        theirs.engine.frequencies(field, TERMS), rel=0.06
                    )
                    query = Terms(field, dict(zip(TERMS, (1.0, 0.3, 2.0), strict=False)))
                    assert scores(ours, query) == pytest.approx(scores(theirs, query), rel=0.3, abs=0.1)
                near = Near(embedder.key, embedder.embed_documents(["retry queue"])[0])
                for most in (0, 999):
                    monkeypatch.setattr(vectors, "MAX_SCANNED_CHUNKS", most)
                    assert scores(ours, near) == scores(theirs, near) != {}
    assert hidden[9] == 0 and 0 < max(hidden) <= 4


def test_every_tool_and_filter_sees_a_file_of_a_later_commit(library):
    library.write("ballast.py", "".join(f"step_{number} = 1\n" for number in range(3000))).text("index")
    library.write("old/0.py", "class Harbour:\n    pass\n\n\ndef moor_vessel():\n    return Harbour()\n")
    library.write("fleet/ship.py", "def sail():\n    moor_vessel()\nfrom old import *\n")

    def found(*arguments):
        return [(hit["file_path"], hit["symbol_name"]) for hit in library.json(*arguments)]

    assert found("search", "where is a vessel moored") == [("old/0.py", "moor_vessel"), ("fleet/ship.py", "sail")]
    assert found("search", "vessel", "--path", "fleet") == [("fleet/ship.py", "sail")]
    assert found("search", "vessel", "--path", "old") == [("old/0.py", "moor_vessel")]
    assert found("search", "harbour", "--type", "class") == [("old/0.py", "Harbour")]
    assert library.places("references", "moor_vessel") == [("fleet/ship.py", 2)]
    assert "moor_vessel" in library.text("structural", "defs", "moor_vesel")
    (library.root / "fleet/ship.py").unlink()
    assert found("search", "sail") == []


def test_a_snapshot_keeps_its_files_though_a_later_one_reads_the_trigrams_first(library):
    library.write("ballast.py", "".join(f"step_{number} = 1\n" for number in range(3000))).write("a.py", "needle\n")
    with Vera(library.root) as vera, ExitStack() as stack:
        earlier = snapshot_of(vera, stack)
        (library.root / "a.py").unlink()
        later = snapshot_of(vera, stack)
        found = [[file.path for file in each.files_that_may_hold([{b"needle"}])] for each in (later, earlier, later)]
        assert ["a.py" in paths for paths in found] == [False, True, False]
        assert (earlier.file_at("a.py").lines, later.file_at("a.py"), later.file_at("\udcff")) == (1, None, None)


def test_numpy_gives_the_cosines_that_simsimd_does(monkeypatch):
    rows = np.random.default_rng(1).integers(-127, 128, (2500, 64), dtype=np.int8)
    rows[7] = 0
    expected = cosines.cosines(rows[0].astype(np.float32), rows)
    monkeypatch.setattr(cosines, "simsimd", None)
    assert cosines.cosines(rows[0].astype(np.float32), rows) == pytest.approx(expected, abs=1e-3)
    assert expected[0] == pytest.approx(1, abs=1e-3)
