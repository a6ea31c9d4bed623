"""Which lines refer to which definition, and how surely, in the marked project of `references.txt`."""

import re
from collections import defaultdict
from pathlib import Path

from harness import Project

MARK = re.compile(r" *«(\??)([^»]+)»")


def marked_project():
    text = Path(__file__).with_name("references.txt").read_text(encoding="utf-8")
    expected = defaultdict(dict)
    parts = re.split(r"(?m)^--- (.+)\n", text)
    for path, content in zip(parts[1::2], parts[2::2], strict=True):
        for number, line in enumerate(content.split("\n"), 1):
            for doubt, name in MARK.findall(line):
                expected[name][f"{path}:{number}"] = not doubt
    return MARK.sub("", text), expected


def listed(answer):
    found, path, is_certain = {}, "", True
    for line in answer.partition("Found no references")[0].split("\n"):
        is_certain &= not line.startswith("Not certain")
        path = line[3:] if line.startswith("```") else path
        if number := re.match(r"\d+(?=: )", line):
            found[f"{path}:{number[0]}"] = is_certain
    return found


async def test_each_name_has_exactly_the_marked_references(tmp_path):
    files, expected = marked_project()
    project = Project(tmp_path / "project", tmp_path / "home").add(files)
    project.text("index")
    async with project.server() as agent:
        found = {name: listed(await agent.call("find_references", symbol=name)) for name in expected}
    assert found == expected
