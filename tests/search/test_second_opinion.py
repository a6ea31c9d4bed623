"""The second stage, and how a model's scores join Vera's."""

import gc
import json
import random
import time
import weakref

import pytest
from models.test_models_local import build_onnx
from services import StandIn, User
from tiny_model import build_tiny_model

from vera.models.rescorer import Rescorer
from vera.search.second_opinion import TRUST, lifts_of
from vera.settings import DEFAULT_RESCORER

GROUPS = [["colour", "hue"], ["weight", "mass"]]
FILES = {
    "a.py": "def measure_wall(wall):\n    return wall.mass\n",
    "b.py": "def measure_wall(wall):\n    return wall.hue\n",
}


@pytest.fixture
def service():
    with StandIn(GROUPS) as stand_in:
        yield stand_in


@pytest.fixture
def user(tmp_path, service):
    return User(tmp_path, service, FILES)


@pytest.fixture
def models(tmp_path):
    """A static model that knows none of the words, and an encoder that does."""
    static = build_tiny_model(tmp_path / "static", [["other"], ["words"]])
    encoder = build_onnx(tmp_path / "encoder", build_tiny_model(tmp_path / "tiny", [["measure", "wall"], *GROUPS]))
    return {"VERA_MODEL": str(static), "VERA_RESCORER": str(encoder)}


def stages(user, *arguments, **environ):
    hits = json.loads(user.run("search", *arguments, "--explain", "--json", **environ).stdout)
    return [(hit["file_path"], hit["signals"].get("second_stage", 0) > 0) for hit in hits]


def test_the_second_stage_lifts_what_it_finds_nearest_and_is_skipped_where_it_cannot_help(user, models):
    assert stages(user, "measure the wall's tint colour", **models) == [("b.py", True), ("a.py", False)]
    first_stage = [("a.py", False), ("b.py", False)]
    assert stages(user, "return the wall's mass", **models) == first_stage  # which is sure
    assert stages(user, "wall measuring", **models) == first_stage  # a topic
    assert stages(user, "measure_wall", **models) == first_stage
    assert stages(user, "measure the wall's tint", "--method", "bm25", **models) == first_stage
    assert stages(user, "measure the wall's tint", **models | {"VERA_MODEL": "none"}) == first_stage


def test_without_its_model_search_answers_from_the_first_stage_and_says_so_once(user, models):
    environ = models | {"VERA_RESCORER": DEFAULT_RESCORER}
    files, [notice] = user.found("measure the tint of the wall in the room", **environ)
    assert files == ["a.py", "b.py"] and "without the second stage" in notice
    assert user.found("measure the tint of the wall in the room", **environ) == (files, [])


def test_an_encoder_that_nobody_uses_is_freed(tmp_path, models):
    rescorer = Rescorer("encoder", tmp_path / "encoder", tmp_path / "cache")
    assert rescorer.cosines("colour", ["hue"], time.monotonic() + 60) == [pytest.approx(1, abs=0.05)]
    network = weakref.ref(rescorer._embedder._encoder._model)
    del rescorer
    gc.collect()
    assert network() is None


@pytest.mark.parametrize("trust", TRUST.values(), ids=TRUST)
def test_a_weak_model_lifts_little_and_a_confident_one_much(trust):
    noise = random.Random(0)
    assert max(lifts_of([noise.gauss(0.5, 0.01) for _ in range(20)], trust)) < 1
    assert max(lifts_of([noise.gauss(-5, 3) for _ in range(20)], trust)) < 5
    assert min(lifts_of([0.95, 0.9, *[0.02] * 18], trust)[:2]) > 9
    assert list(lifts_of([0.3, 0.3], trust)) == [0, 0]


def test_a_cross_encoders_usual_outlier_does_not_decide():
    logits = [0.0, *(-4 - number / 3 for number in range(19))]
    best, second, *_ = lifts_of(logits, TRUST["reranker"])
    assert best - second < 1
