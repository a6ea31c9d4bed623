"""What each release offered still works. `record.py` adds a release's folder; never edit one."""

import json
from pathlib import Path

import pytest
from compatibility.record import INSTALLED, interface
from harness import Project

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.txt"))
# Changed on purpose, each with its upgrade step in the changelog.
WITHDRAWN = {"mcp search_code: limit defaults to 5"}


def broken(released, current):
    """What is gone or changed, and what an old caller would newly have to give."""
    gone = {fact for fact in released - current if not fact.startswith("needs ")}
    needed = {fact for fact in current - released if fact.startswith("needs ")}
    return sorted(gone | {fact for fact in needed if fact.removeprefix("needs ").partition(":")[0] in released})


def test_additions_pass_and_anything_else_fails():
    released = {"mcp a", "mcp a: x is string", "needs mcp a: x"}
    assert broken(released, {"mcp a", "mcp a: x is string", "mcp a: y is string", "mcp b", "needs mcp b: z"}) == []
    assert broken(released, {"mcp a", "mcp a: x is integer", "needs mcp a: y"}) == [
        "mcp a: x is string",
        "needs mcp a: y",
    ]


def test_tools_commands_json_and_python_offer_all_that_was_released(tmp_path, isolated):
    current = interface(tmp_path)
    assert RELEASES
    for release in RELEASES:
        assert broken(set((release / "interface.txt").read_text().splitlines()) - WITHDRAWN, current) == [], (
            release.name
        )


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_settings_index_options_and_receipts_survive_an_upgrade(release, tmp_path):
    base, stored = tmp_path.resolve(), json.loads((release / "stored.json").read_text())
    project = Project(base / "shop", base / "home")
    for path, text in stored["files"].items():
        project.write(base / path, text.replace("{base}", base.as_posix()))
    (base / "home/vera/keys.toml").chmod(0o600)
    for index in project.root.glob(".vera/v*"):  # as a release marks the folder that it made
        (index / "origin" / str(index.stat().st_ino)).mkdir(parents=True)

    assert stored["index_options"].items() <= project.json("stats")["options"].items()
    settings = project.json("config")
    for name, value in stored["settings"].items():
        table, _, key = name.partition(".")
        assert settings[table][key] == value
    project.text("agent", "remove", *INSTALLED)
    left = {path.relative_to(project.root).as_posix() for path in project.root.rglob("*") if ".vera" not in path.parts}
    assert left == {"a.py", ".cursor", *stored["before_install"]}
    assert {path: (project.root / path).read_text() for path in stored["before_install"]} == stored["before_install"]
