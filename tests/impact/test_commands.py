"""The command for each runner."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from vera.impact.commands import commands_for
from vera.records import FileEntry

CASES = Path(__file__).with_name("runners.txt").read_text().strip().split("\n\n")[1:]


def commands(project, lines):
    files, tests = [], []
    for line in lines:
        path, _, content = line.removeprefix("> ").partition(":")
        project.write(path, content.strip())
        files.append(FileEntry(0, path, "", "", False, 0, 0, 0, "", ""))
        tests += files[-1:] * line.startswith("> ")
    root = project.root
    snapshot = SimpleNamespace(root=root, files=lambda: files, text=lambda file: (root / file.path).read_bytes())
    snapshot.file_at = {file.path: file for file in files}.get
    return commands_for(snapshot, tests)


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_manifests_name_the_runner(project, case):
    lines = case.splitlines()
    expected = [line[2:] for line in lines if line.startswith("$ ")]
    assert commands(project, [line for line in lines if not line.startswith("$ ")]) == expected


def test_too_many_files_to_name_run_the_whole_suite(project):
    tests = [f"> package_with_a_long_name_{number}/a_test.go" for number in range(100)]
    assert commands(project, ["go.mod:", *tests]) == ["go test ./..."]
