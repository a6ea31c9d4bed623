"""The graph on small projects, each after a line `=== name` in the `.txt` files here.

A line of code that is marked «name» is a reference to that name, and one marked «not name» is none. The file `commands`
is not written: the output of each of its lines holds every «text» and no «not text».
"""

import re
import shlex
from pathlib import Path

import pytest
from harness import Project

from vera import Vera

MARK = re.compile(r" *«(not )?([^»]+)»")


def projects_in(folder):
    for path in sorted(folder.glob("*.txt")):
        parts = re.split(r"(?m)^=== (.+)\n", path.read_text(encoding="utf-8"))
        yield from (pytest.param(text, id=name) for name, text in zip(parts[1::2], parts[2::2], strict=True))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """One for all projects, so that they share a parsing process."""
    home = tmp_path_factory.mktemp("graph")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"VERA_HOME": home, "VERA_MODEL": "none", "VERA_RESCORER": "none"}.items():
            patch.setenv(name, str(value))
        vera = Vera(home)
    with vera:
        yield vera


@pytest.mark.parametrize("text", list(projects_in(Path(__file__).parent)))
def test_marked_project(text, project, api):
    code, _, commands = text.partition("--- commands\n")
    project.add(MARK.sub("", code))
    expected, found = {}, {}
    parts = re.split(r"(?m)^--- (.+)\n", code)
    for path, content in zip(parts[1::2], parts[2::2], strict=True):
        for number, line in enumerate(content.split("\n"), 1):
            for negation, name in MARK.findall(line):
                hits = api.find_references(name, repo=str(project.root)).hits
                expected[name, path, number] = not negation
                found[name, path, number] = (path, number) in {(each.file_path, each.line) for each in hits}
    for line in commands.strip().splitlines():
        output = project.text(*shlex.split(command := MARK.sub("", line)))
        for negation, words in MARK.findall(line):
            expected[command, words], found[command, words] = not negation, words in output
    assert expected
    assert found == expected


BAKERY = """
    --- ovens.py
    class Oven:
        def heat(self): ...
    class Hob:
        def heat(self): ...
    --- kitchen.py
    from ovens import Hob, Oven
    def appliance():
        return Oven()
    --- bake.py
    from kitchen import appliance
    def bake():
        appliance().heat()
    --- notes.py
    def jot(): ...
"""


async def test_an_edge_follows_an_edit_of_any_file_that_it_rests_on(project):
    project.add(BAKERY)
    async with project.server() as agent:

        async def heated():
            answers = {name: await agent.call("find_references", symbol=f"{name}.heat") for name in ("Oven", "Hob")}
            return [name for name, text in answers.items() if "appliance().heat()" in text]

        assert await heated() == ["Oven"]
        project.write("notes.py", "def jot(): return 1\n")
        assert await heated() == ["Oven"]
        project.write("kitchen.py", "from ovens import Hob, Oven\ndef appliance():\n    return Hob()\n")
        assert await heated() == ["Hob"]
        (project.root / "kitchen.py").unlink()
        assert await heated() == ["Oven", "Hob"]
        project.write("kitchen/__init__.py", "from ovens import Oven as appliance\n")
        assert await heated() == ["Oven"]


def test_an_edge_is_not_resolved_again_after_an_unrelated_edit(project, api, monkeypatch):
    from vera.graph.occurrences import Occurrences

    project.add(BAKERY)
    before = api.find_references("Oven.heat", repo=str(project.root)).text
    project.write("notes.py", "def jot(): return 1\n")
    monkeypatch.delattr(Occurrences, "each_in")
    assert api.find_references("Oven.heat", repo=str(project.root)).text == before
    assert "appliance().heat()" in before


def test_facts_wait_for_their_first_use_and_may_be_lost(project):
    project.add(BAKERY).text("search", "heat the oven")
    assert not list(project.root.glob(".vera/**/facts.db"))
    first = project.text("references", "Oven.heat")
    (facts,) = project.root.glob(".vera/**/facts.db")
    assert project.text("references", "Oven.heat") == first
    for each in facts.parent.glob("facts.db*"):
        each.write_bytes(b"no database" * 500)
    assert project.text("references", "Oven.heat") == first
    assert "3: " in first


@pytest.mark.parametrize(
    ("path", "head", "narrow", "wide"),
    [
        (
            "use.py",
            "class Oven:\n    def heat(self): ...\nclass Hob:\n    def heat(self): ...\n",
            "def bake():\n    oven = (\n        Oven(  # cold\n        )\n    )\n    (\n        oven\n    ).heat()\n",
            "def bake():\n    oven = Oven()\n    oven.heat()\n",
        ),
        (
            "use.ts",
            "class Oven { heat() {} }\nclass Hob { heat() {} }\n",
            "function bake(\n  oven:\n    | Oven\n    | null,\n) {\n  (oven /* set */)!\n    .heat();\n}\n",
            "function bake(oven: Oven | null) { oven!.heat(); }\n",
        ),
        (
            "use.go",
            "package use\ntype Oven struct{}\nfunc (Oven) heat() {}\ntype Hob struct{}\nfunc (Hob) heat() {}\n",
            "func bake(\n\tovens []Oven,\n) {\n\t(ovens[\n\t\t0]).\n\t\theat()\n}\n",
            "func bake(ovens []Oven) { ovens[0].heat() }\n",
        ),
    ],
)
def test_layout_changes_no_reference(tmp_path, api, path, head, narrow, wide):
    for name, use in {"narrow": narrow, "wide": wide}.items():
        root = str(Project(tmp_path / name, tmp_path / "home").add(f"--- {path}\n{head}{use}").root)
        found = [[each.certain for each in api.find_references(f"{on}.heat", repo=root).hits] for on in ("Oven", "Hob")]
        assert found == [[True], []], name
