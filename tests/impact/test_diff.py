"""Each state of the working tree and of git's index is named for what it is."""

import pytest
from harness import Project

CALC = "def add(a, b):\n    return a + b\n"


@pytest.fixture
def calc(project):
    project.write("calc.py", CALC).write("app.py", "import calc\n\ncalc.add(1, 2)\n")
    return project.write("test_calc.py", "from calc import add\n\n\ndef test_add():\n    add(1, 2)\n").commit()


def breaks(answer):
    return {(each["file_path"], each["line"]) for each in answer.data["callers"] if each["likely_break"]}


@pytest.mark.parametrize("name", ["Calc.py", "calc.py.bak", "calc.txt"])
def test_a_file_that_is_no_longer_importable_breaks_its_imports(calc, ask, name):
    calc.git("mv", "calc.py", name)
    assert {("app.py", 1), ("test_calc.py", 1)} <= breaks(ask(calc))


def test_a_new_mode_is_a_change_also_beside_a_comment(calc, ask):
    (calc.root / "calc.py").chmod(0o755)
    for text in (CALC, f"# Sums.\n{CALC}"):
        answer = ask(calc.write("calc.py", text))
        assert "Only comments" not in answer.text and answer.data["tests"][0]["file_path"] == "test_calc.py"
    (calc.root / "calc.py").chmod(0o644)
    assert "Only comments" in ask(calc).text


@pytest.mark.parametrize("on_disk", [CALC, f"# Sums.\n{CALC}"])
def test_a_staged_change_counts_though_the_working_file_was_restored(calc, ask, on_disk):
    calc.write("calc.py", "\n" * 9 + CALC.replace("add", "plus")).git("add", "calc.py")
    answer = ask(calc.write("calc.py", on_disk))
    assert [(each["old_name"], each["symbol_name"]) for each in answer.data["symbols"]] == [("add", "plus")]
    assert ("app.py", 3) in breaks(answer) and "Read as staged" in answer.text
    assert calc.places("grep", "return", "--changed") == [("calc.py", on_disk.count("\n"))]


def test_a_staged_deletion_and_a_staged_new_file(calc, ask):
    calc.git("rm", "--cached", "calc.py")
    calc.write("new.py", "def fresh(): pass\n").git("add", "new.py")
    (calc.root / "new.py").unlink()
    answer = ask(calc)
    assert {each["file_path"]: each["change"] for each in answer.data["files"]} == {
        "calc.py": "deleted",
        "new.py": "added",
    }
    assert ("app.py", 1) in breaks(answer) and "fresh" in answer.text


def test_conflict_markers_are_named(calc, ask):
    marked = f"{'<' * 7} HEAD\n    return a\n{'=' * 7}\n    return b\n{'>' * 7} other\n"
    assert "conflict markers at calc.py:2." in ask(calc.write("calc.py", f"def add(a, b):\n{marked}")).text
    assert "conflict" not in ask(calc.write("calc.py", f'"""\nSums\n{"=" * 7}\n"""\n{CALC}')).text


def test_a_shallow_clone_is_named_as_the_cause(calc, tmp_path):
    calc.git("checkout", "-qb", "work")
    calc.write("a.py", "").commit().git("clone", "--depth=1", "--no-single-branch", calc.root.as_uri(), "../shallow")
    shallow = Project(tmp_path / "shallow", tmp_path / "home")
    for arguments in (("--base", "origin/main"), ("--since", "HEAD~1")):
        assert "shallow clone: run `git fetch --unshallow`" in shallow.error("impact", *arguments)


def test_hundreds_of_moved_files_of_any_kind_are_all_renamed(project, ask):
    for number in range(200):
        project.write(f"old/m{number}.py", f"def f{number}():\n    return {number}\n")
    for number in range(30):
        project.write(f"old/{number}/__init__.py", "").write(f"old/{number}.png", b"\0%d" % number)
    project.write("old/notes.md", "Notes\n").commit().git("mv", "old", "new")
    project.write("new/m7.py", "def f7():\n    return 0\n")
    files = ask(project).data["files"]
    assert len(files) == 261 and all(each["old_path"] == each["file_path"].replace("new", "old") for each in files)


def test_callers_in_generated_files_are_not_lost(calc, ask):
    calc.write("stub_pb2.py", "from calc import add\n\n\ndef ship():\n    add(1, 2)\n")
    calc.write("user.py", "from stub_pb2 import ship\n").commit()
    assert ("stub_pb2.py", 5) in breaks(ask(calc.write("calc.py", CALC.replace("b)", "b, c)"))))
    assert ask(calc.write("calc.py", CALC.replace("+", "-"))).notices[0].endswith("In stub_pb2.py.")
    assert ("user.py", 1) in breaks(ask(calc.write("stub_pb2.py", "from calc import add\n")))
