"""Which lines refer to which definition, and how surely, in the one project that the `.txt` files here make up.

The references of a name are exactly the lines marked «name» (certain) or «?name» (not certain), and its implementations
are those marked «impl:name».
"""

import re
from collections import defaultdict
from pathlib import Path

from harness import Project

MARK = re.compile(r" *«(\??)([^»]+)»")
FILES = ("references.txt", "fields.txt", "templates.txt", "manifests.txt", "types.txt")


def marked_project():
    texts = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in FILES)
    text = "".join(each[each.index("--- ") :] for each in texts)
    expected = defaultdict(dict)
    parts = re.split(r"(?m)^--- (.+)\n", text)
    for path, content in zip(parts[1::2], parts[2::2], strict=True):
        for number, line in enumerate(content.split("\n"), 1):
            for doubt, name in MARK.findall(line):
                expected[name][f"{path}:{number}"] = not doubt
    return MARK.sub("", text), expected


def listed(answer):
    found, path, is_certain = {}, "", True
    for line in re.split("Found no references|Mentions in config", answer)[0].split("\n"):
        is_certain &= not line.startswith("Not certain")
        path = line[3:] if line.startswith("```") else path
        if number := re.match(r"\d+(?=: )", line):
            found[f"{path}:{number[0]}"] = is_certain
    return found


async def ask(agent, name):
    if name.startswith("impl:"):
        return await agent.call("structural_search", kind="impls", query=name.removeprefix("impl:"))
    return await agent.call("find_references", symbol=name)


async def test_each_name_has_exactly_the_marked_references(tmp_path):
    files, expected = marked_project()
    project = Project(tmp_path / "project", tmp_path / "home").add(files)
    project.text("index")
    async with project.server() as agent:
        found = {name: listed(await ask(agent, name)) for name in expected}
        with_mentions = await ask(agent, "in_euros")
        column = await agent.call("structural_search", kind="definitions", query="Dairy.postcode")
    assert found == expected
    assert with_mentions.partition("Mentions in config or strings")[2].split("\n")[1:-1] == [
        "```inn/jobs.yaml",
        "1: hourly: money.in_euros",
        "```",
        "```inn/settings.py",
        '1: FORMAT = "money:in_euros"',
        "```",
    ]
    assert 't.string "postcode"' in column
