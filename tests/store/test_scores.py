"""An index that came about by edits and merges scores exactly as a fresh one does."""

import math
import random
from collections import Counter
from contextlib import ExitStack

import numpy as np
import pytest
from tiny_model import build_tiny_model

from vera import Vera
from vera.arguments import Filters
from vera.store.local import cosines, segment_writer, vector_file, writer
from vera.store.protocols import FileFilter
from vera.terms import terms
from vera.workspace.call import Call

WORDS = ["cache", "token", "retry", "queue", "parse", "socket", "header", "signal", "buffer", "cursor"]
TERMS = terms(" ".join(WORDS))
ALL = FileFilter()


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


def observed(scores, snapshot, kinds=()):
    some = FileFilter(paths=frozenset(file.path for file in snapshot.files()[::3]))
    best = [scores.best(limit, among, kinds) for limit in (7, 999) for among in (ALL, some)]
    places = [(file, file.chunk_count - 1) for file in snapshot.files()]
    assert scores.at(places) == [each[-1] for each in scores.of(snapshot.files())]
    return [[(file.path, chunk, score) for file, chunk, score in each] for each in best], scores.of(snapshot.files())


def keyword_scores(snapshot):
    found = [[file.path for file in snapshot.files_with("text", TERMS[:9])]]
    weights = dict(zip(TERMS, (1.0, 0.3, 2.0), strict=False))
    for text, fields in ((snapshot.file_text, ("path", "text", "symbols")), (snapshot.chunk_text, ("body",))):
        for field in fields:
            found += [text.count, [text.frequency(field, term) for term in TERMS]]
            found += [observed(text.search(field, weights), snapshot, kinds) for kinds in ((), ["class"])]
    return found


def vector_scores(snapshot, embedder):
    files, chunks, sample = snapshot.cosines(embedder.key, embedder.embed_documents(["retry queue"])[0])
    assert len(sample) > 20 and chunks.best(1, ALL)
    return observed(files, snapshot), observed(chunks, snapshot), sample.tolist()


def test_an_updated_index_scores_exactly_as_a_fresh_one(library, tmp_path, monkeypatch):
    """The limits are so low that segments have many blocks, and merges take many steps and reach the largest size."""
    for name, value in {
        "BLOCK_BYTES": 300,
        "MIN_SEGMENT_BYTES": 0,
        "MERGE_STEP_BYTES": 2000,
        "MAX_DOCUMENTS": 200,
    }.items():
        monkeypatch.setattr(segment_writer, name, value)
    monkeypatch.setattr(writer, "MAX_BUFFERED_POSTINGS", 1500)
    monkeypatch.setattr(cosines, "SAMPLED_ROWS", 50)
    monkeypatch.setattr(vector_file, "MAX_UNCOPIED_ROWS", 25)
    build_tiny_model(tmp_path / "model", [[word] for word in WORDS if word != "retry"] + [["retry", "old"]])
    monkeypatch.setenv("VERA_MODEL", str(tmp_path / "model"))
    chance, shapes = random.Random(1), set()
    with Vera(library.root) as updated:
        for round in range(40):
            for number in chance.sample(range(60), 35 if round == 20 else chance.randint(1, 3)):
                library.write(f"old/{number}.py", module(chance.random()))
            chance.choice(sorted(library.root.glob("old/*"))).unlink()
            updated.search_code("cache")
            shapes.add((library.count_rows("segments"), bool(library.count_rows("deleted"))))
            if round % 13:
                continue
            with Vera(library.root, index_dir=tmp_path / str(round)) as fresh, ExitStack() as stack:
                embedder = updated.workspace.models.embedder(60)
                snapshots = [snapshot_of(each, stack) for each in (updated, fresh)]
                assert keyword_scores(snapshots[0]) == keyword_scores(snapshots[1])
                for most in (0, 999):
                    monkeypatch.setattr(cosines, "MAX_SCANNED_CHUNKS", most)
                    assert vector_scores(snapshots[0], embedder) == vector_scores(snapshots[1], embedder)
    assert len(shapes) >= 3 and max(shapes)[0] < 8


def test_scores_are_bm25(project, isolated):
    """Counts and gaps of every width of the integer code."""
    counts = {"a": {"cache": 1, "token": 55_300}, "b": {"cache": 130, "retry": 2100}, "c": {"token": 70_000}, "d": {}}
    for name, words in counts.items():
        project.write(f"{name}.txt", "".join(f"{word}\n" for word in Counter(words).elements()))
    mean = np.mean([sum(words.values()) for words in counts.values()])

    def expected(words, k1, b):
        damping = k1 * (1 - b + b * sum(words.values()) / mean)
        held = [(weight, words[word]) for word, weight in (("cache", 2), ("token", 1)) if word in words]
        return sum(weight * math.log(1 + 2.5 / 2.5) * (k1 + 1) * count / (count + damping) for weight, count in held)

    with Vera(project.root) as vera, ExitStack() as stack:
        snapshot, weights = snapshot_of(vera, stack), dict(zip(TERMS, (2, 1), strict=False))
        for k1, b in ((1.2, 0.75), (0, 0.4)):
            scores = [score for (score,) in snapshot.file_text.search("text", weights, k1, b).of(snapshot.files())]
            assert scores == pytest.approx([expected(words, k1, b) for words in counts.values()], rel=1e-6)


def test_ties_are_broken_by_path_and_line(project, isolated):
    with Vera(project.root) as vera, ExitStack() as stack:
        for folder in "cab":
            project.write(f"{folder}/job.py", "def one(): cache()\ndef two(): cache()\n")
            vera.get_stats()
        scores = snapshot_of(vera, stack).chunk_text.search("body", {TERMS[0]: 1})
        expected = [(f"{folder}/job.py", chunk) for folder in "abc" for chunk in (0, 1)]
        for limit in range(1, 8):  # from far more ties than places, to fewer
            assert [(file.path, chunk) for file, chunk, _ in scores.best(limit, ALL)] == expected[:limit]


def test_every_tool_and_filter_sees_a_file_in_a_later_segment(library):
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
    assert library.count_rows("segments") == 2
    (library.root / "fleet/ship.py").unlink()
    assert found("search", "sail") == []


def test_a_snapshot_keeps_its_files_though_a_later_one_reads_their_segment_first(library):
    library.write("ballast.py", "".join(f"step_{number} = 1\n" for number in range(3000))).write("a.py", "needle\n")
    with Vera(library.root) as vera, ExitStack() as stack:
        earlier = snapshot_of(vera, stack)
        (library.root / "a.py").unlink()
        later = snapshot_of(vera, stack)
        assert later.revision.segments == earlier.revision.segments
        found = [[file.path for file in each.files_that_may_hold([{b"needle"}])] for each in (later, earlier, later)]
        assert ["a.py" in paths for paths in found] == [False, True, False]
        assert (earlier.file_at("a.py").lines, later.file_at("a.py"), later.file_at("\udcff")) == (1, None, None)


def test_numpy_gives_the_cosines_that_simsimd_does(monkeypatch):
    rows = np.random.default_rng(1).integers(-127, 128, (2500, 64), dtype=np.int8)
    rows[7] = 0
    expected = cosines._cosines(rows[:1], rows)
    monkeypatch.setattr(cosines, "simsimd", None)
    assert cosines._cosines(rows[:1], rows) == pytest.approx(expected, abs=1e-3)
    assert expected[0] == pytest.approx(1, abs=1e-3)
