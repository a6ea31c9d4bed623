"""Structural search through the CLI."""

import re

import pytest
from harness import Project


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zoo")
    return Project(folder / "zoo", folder / "home").add("""
        --- base.py
        class Animal:
            def feed(self):
                pass
        class Keeper:
            def feed(self, animal):
                retry(animal.feed, 3)
        def feed():
            retry(print)
        --- cats.py
        from base import Animal as Creature
        class Cat(Creature):
            pass
        class Lion(Cat):
            pass
        --- routes.js
        const router = express.Router();
        router.get("/:id/stats", cages.count);
        router.put("/:id/stats", cages.reset);
        router.get("/stats", pages.show);
        router.get("/:id", pages.find);
        --- Aviary/A.cs
        namespace Zoo.Bird;
        class Nest {}
        --- Aviary/B.cs
        namespace Zoo.Bird;
        class Perch {}
        --- Kinds/Bird.cs
        class Bird {}
        --- pen/pen.go
        package pen
        type Gate interface {
            Open()
            Shut()
        }
        type hatch struct{}
        func (h *hatch) Open() {}
        func (h *hatch) Shut() {}
        type hole struct{}
        func (h hole) Open() { setting("GATE_WIDTH") }
        --- tests/fake.py
        class FakeAnimal(Animal):
            pass
    """)


@pytest.mark.parametrize(
    ("name", "lines"),
    [("feed", [2, 5, 7]), ("Keeper.feed", [5]), ("base::Animal::feed", [2]), ("keeper", [4]), ("Lion.feed", [])],
)
def test_definitions_by_bare_or_qualified_name(zoo, name, lines):
    assert zoo.places("structural", "defs", name) == [("base.py", line) for line in lines]


def test_a_missing_name_gets_the_nearest_ones(zoo):
    text = zoo.text("structural", "defs", "Keper")
    assert text.startswith("Similar names: Keeper.\n\nFound no definitions")
    assert "\n```base.py:4-6 class:Keeper\nclass Keeper:\n" in text
    assert zoo.json("structural", "defs", "Keper") == []


def test_implementations_follow_aliases_and_descend(zoo):
    hits = zoo.json("structural", "impls", "Animal")
    assert [(hit["subtype"], hit.get("via")) for hit in hits] == [("Cat", None), ("FakeAnimal", None), ("Lion", "Cat")]


def test_implementations_at_the_same_place_of_two_repositories_are_both_listed(zoo, tmp_path):
    park = Project(tmp_path / "park", tmp_path / "home").write("cats.py", "\n\n\nclass Lynx(Cat):\n    pass\n")
    hits = zoo.json("structural", "impls", "Animal", "--also", park.root)
    assert [hit["subtype"] for hit in hits if hit.get("via") == "Cat"] == ["Lynx", "Lion"]


def test_an_implicit_interface_is_implemented_by_the_types_with_its_methods(zoo):
    assert "\n6: type hatch struct{}  [via its method names]\n```\nImplementations: 1." in zoo.text(
        "structural", "impls", "Gate"
    )


def test_a_variable_read_through_a_wrapper_is_shown_as_text(zoo):
    assert '10: func (h hole) Open() { setting("GATE_WIDTH") }' in zoo.text("structural", "env", "GATE_WIDTH")


def test_patterns_match_by_shape(zoo):
    assert zoo.places("structural", "pattern", "retry($F, $N)") == [("base.py", 6)]
    assert zoo.places("structural", "pattern", "retry($$$)", "--type", "method") == [("base.py", 6)]
    assert "does not support" in zoo.error("structural", "pattern", "x", "--lang", "ini")
    assert "not valid code" in zoo.error("structural", "pattern", "retry(); feed()")


def test_compact_matches_are_a_list(zoo):
    text = zoo.text("structural", "pattern", "retry($$$)", "--compact", "--lang", "python")
    assert text.startswith("```base.py\n6: retry(animal.feed, 3)  [in Keeper.feed]\n8: retry(print)  [in feed]\n```")


def test_a_namespace_of_many_files_follows_the_type_of_its_name(zoo):
    contents = [hit["content"] for hit in zoo.json("structural", "defs", "Bird")]
    assert contents == ["class Bird {}", "namespace Zoo.Bird;", "namespace Zoo.Bird;"]


async def test_a_route_is_found_by_a_real_url_or_its_handler(zoo):
    expected = {"GET https://zoo.test/api/cages/7/stats?all=1": ["2"], "cages.reset": ["3"], "/no/such/page": []}
    async with zoo.server() as agent:
        for query, lines in expected.items():
            text = await agent.call("structural_search", kind="route_handlers", query=query)
            assert re.findall(r"(?m)^\d+", text) == lines
        assert (await agent.call("structural_search", kind="sql_queries")).startswith("Found no SQL statements in")


def test_lists_name_what_they_found(indexed_shop):
    assert indexed_shop.text("structural", "env").count("SESSION_TTL") == 1
    (read,) = indexed_shop.json("structural", "env", "session_ttl")
    assert (read["variable"], read["line"]) == ("SESSION_TTL", 6)
    (route,) = indexed_shop.json("structural", "routes", "/log")
    assert (route["method"], route["route"], route["handler"]) == ("POST", "/login", "login")
    assert indexed_shop.text("structural", "sql", "delete") == (
        "```src/auth/session.py\n23: DELETE FROM sessions WHERE started < ?  [in SessionStore.purge]\n```\n"
        "SQL statements: 1.\n"
    )
