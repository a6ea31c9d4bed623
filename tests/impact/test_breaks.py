"""Which lines an edit breaks, and how certainly. `breaks.txt` explains its marks."""

import re
from pathlib import Path

import pytest

_, *_PARTS = re.split(r"(?m)^=== (.*)\n", Path(__file__).with_name("breaks.txt").read_text(encoding="utf-8"))
CASES = dict(zip(_PARTS[::2], _PARTS[1::2], strict=True))
EDIT = re.compile(r"⟦([^→]*)→([^⟧]*)⟧")
MARK = re.compile(r" *«(certain|maybe)(?: ([^»]*))?»")


@pytest.mark.parametrize("name", CASES)
def test_the_marked_lines_break_and_no_others(project, ask, name):
    project.add(MARK.sub("", EDIT.sub(r"\1", CASES[name]))).commit()
    after, expected = EDIT.sub(r"\2", CASES[name]), {}
    for path, text in re.findall(r"(?ms)^--- (\S+)\n(.*?)(?=^--- |\Z)", after):
        marks = ((number, MARK.search(line)) for number, line in enumerate(text.split("\n"), 1))
        expected |= {(path, number): mark.groups("") for number, mark in marks if mark}
    answer = ask(project.add(MARK.sub("", after)))
    found = {(each["file_path"], each["line"]): each for each in answer.data["callers"] if each["likely_break"]}
    certainty = {place: "certain" if each["certain"] else "maybe" for place, each in found.items()}
    assert certainty == {place: mark for place, (mark, _) in expected.items()}, answer.text
    assert all(words in found[place]["problem"] for place, (_, words) in expected.items()), answer.text
