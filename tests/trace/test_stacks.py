"""The projects of `stacks.txt`. The text of each line under `commands` holds every «text» and no «not text»."""

import shlex
from pathlib import Path

import pytest
from graph.test_graph import MARK, api, projects_in  # noqa: F401 (`api` is a fixture)


@pytest.mark.parametrize("text", list(projects_in(Path(__file__).parent)))
def test_marked_project(text, project, api):  # noqa: F811
    code, _, commands = text.partition("--- commands\n")
    project.add(code)
    for line in commands.strip().splitlines():
        texts = shlex.split(MARK.sub("", line))[1:]
        answer = api.search_code(queries=texts, trace=True, repo=str(project.root))
        expected = {words: not negation for negation, words in MARK.findall(line)}
        assert {words: words in answer.text for words in expected} == expected, answer.text
        for position, step in enumerate(answer.data["steps"]):
            lines = (project.root / step["file_path"]).read_text(encoding="utf-8").split("\n")
            assert step["lines"]
            for each in step["lines"]:
                assert step["line_start"] <= each["line"] <= step["line_end"]
                assert each["text"] == lines[each["line"] - 1].strip()
            assert step["via"] is None if step["parent"] is None else step["parent"] < position
