"""What a search promises whatever the weights are: filters, paging, ties, any text, models, several repositories."""

import pytest
from harness import Project
from tiny_model import build_tiny_model

CROWD = 300


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """More equal files than one round of ranking takes, and a few odd ones."""
    folder = tmp_path_factory.mktemp("search")
    project = Project(folder / "crowd", folder / "home")
    for number in range(CROWD):
        body = "".join(f"def flush_queue():\n    return 'flush the queue'\n\n\nPAD{n} = 1\n\n\n" for n in range(7))
        project.write(f"many/{number:03}.py", body)
    return project.add("""
        --- few/worker.py
        class Worker:
            purpose = "someone will flush it, and other things besides"
        --- few/text.py
        def greet():
            # 用户登录之后的问候
            return "Привет, café"


        def what_is_this():
            return "std::io::Error NOT --force"
    """)


def paths(hits):
    return [hit["file_path"] for hit in hits]


def test_better_hits_outside_a_filter_do_not_hide_those_inside(crowd):
    assert paths(crowd.json("search", "flush the queue", "--path", "few")) == ["few/worker.py"]
    assert paths(crowd.json("search", "flush the queue", "--type", "class")) == ["few/worker.py"]


def test_tied_hits_come_by_path_under_any_hash_seed(crowd):
    first, second = (paths(crowd.json("search", "flush the queue", env={"PYTHONHASHSEED": seed})) for seed in "12")
    assert first == second == sorted(set(first)) and len(first) == 5


def test_pages_neither_overlap_nor_skip_and_reach_every_file(crowd):
    everything = crowd.json("search", "flush the queue", "-n", 5000)
    assert len(set(paths(everything))) == CROWD + 1
    for offset in (5, 1000):
        assert crowd.json("search", "flush the queue", "--offset", offset, "-n", 7) == everything[offset : offset + 7]


@pytest.mark.parametrize(
    ("query", "symbol"),
    [
        ("what is this", "what_is_this"),
        ("std::io::Error", "what_is_this"),
        ("NOT", "what_is_this"),
        ("登录", "greet"),
        ("привет cafe", "greet"),
        ("(greet " * 9000, "greet"),
        ("?! ((", None),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_any_text_is_a_query(crowd, query, symbol):
    assert [hit["symbol_name"] for hit in crowd.json("search", query, "-n", 1)] == ([symbol] if symbol else [])


def test_a_small_repository_does_not_outrank_a_better_hit_in_a_large_one(crowd, project):
    project.add("""
        --- notes.py
        def unrelated():
            return "a queue, once, among plenty of words that say other things"
    """)
    hits = project.json("search", "flush the queue", "--also", crowd.root)
    assert {hit["repo"] for hit in hits} == {"crowd"}
    similar = project.json("search", "--like", "crowd/many/000.py:1", "--also", crowd.root)[0]
    assert (similar["repo"], similar["symbol_name"]) == ("crowd", "flush_queue")


def test_a_model_finds_what_shares_no_word_with_the_query(shop, tmp_path):
    groups = [["purge", "expired", "cleanup"], ["price", "money"], ["login", "user"], ["shop", "flask"]]
    env = {"VERA_MODEL": str(build_tiny_model(tmp_path / "model", groups))}
    assert shop.json("search", "cleanup", "--method", "bm25", env=env) == []
    assert "def purge" in shop.json("search", "cleanup", env=env)[0]["content"]
    assert paths(shop.json("search", "money", "--method", "dense", env=env))[0] == "src/price.ts"
    assert "needs a model" in shop.error("search", "money", "--method", "dense")


def test_a_plain_word_that_only_a_test_defines_beats_what_is_merely_near(project, tmp_path):
    env = {"VERA_MODEL": str(build_tiny_model(tmp_path / "model", [["frobnicate", "twiddle"], ["other"]]))}
    project.write("src/knobs.py", "def twiddle():\n    return 1\n").write("src/rest.py", "def other():\n    return 2\n")
    project.write("tests/test_knobs.py", "def frobnicate():\n    return 3\n")
    assert paths(project.json("search", "frobnicate", env=env))[0] == "tests/test_knobs.py"
    project.write("src/knobs.py", 'def twiddle():\n    """How to frobnicate."""\n')
    assert paths(project.json("search", "frobnicate", env=env))[0] == "src/knobs.py"


def test_a_defined_name_can_be_searched_by_vectors_alone(shop, tmp_path):
    env = {"VERA_MODEL": str(build_tiny_model(tmp_path / "model", [["purge", "expired"], ["price"]]))}
    assert "purge" in [hit["symbol_name"] for hit in shop.json("search", "purge", "--method", "dense", env=env)]


def test_generated_files_are_mentioned_only_if_one_would_be_a_hit(project):
    project.write("api.py", "def list_users():\n    return 'users'\n")
    project.write("api_pb2.py", "def wire_descriptor():\n    return 'descriptor'\n")
    assert "Generated" not in project.text("search", "list users")
    assert "Generated files left out: 1" in project.text("search", "wire descriptor")


def test_a_function_of_two_chunks_comes_back_whole(project):
    steps = "".join(f"    total += {number}\n" for number in range(80))
    project.write("sums.py", f"def add_up(total):\n{steps}    return 'grand finale'\n")
    assert [(hit["line_start"], hit["line_end"]) for hit in project.json("search", "grand finale")] == [(1, 82)]


def test_the_folders_name_changes_no_ranking_and_the_projects_own_name_does(tmp_path):
    def first_hit(folder, name):
        project = Project(tmp_path / folder, tmp_path / "home").write("pyproject.toml", f'[project]\nname = "{name}"\n')
        for package in ("admin", "shop"):
            project.write(f"{package}/cart.py", "def total_price(items):\n    return sum(items)\n")
        return project.json("search", "total price of the items")[0]["file_path"]

    assert first_hit("shop", "other") == first_hit("checkout2", "other") == "admin/cart.py"
    assert first_hit("checkout3", "shop") == "shop/cart.py"
