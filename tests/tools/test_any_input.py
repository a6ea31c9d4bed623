"""Whatever a caller sends, it gets an answer or a clear error."""

import os
from contextlib import closing
from dataclasses import fields

import pytest
from harness import SHOP, Project
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from vera.errors import VeraError
from vera.settings import load_settings
from vera.tools.dispatch import dispatch
from vera.tools.operations import TOOLS
from vera.workspace.call import Call
from vera.workspace.roots import Roots
from vera.workspace.workspace import Workspace

SIGNS = [*"./\\:#*?[]{}(),!^-$<>@~%'\"` \n\r\t\0é数İ\ud800\udc80", "::", "->", "**", "..", "[:alpha:]", "$$$", ":1"]
WORDS = ["SessionStore", "purge", "src", "auth", "session.py", "app", "[user-id]", "self", "GET", "login", "HEAD", "0"]
TEXTS = st.lists(st.sampled_from([*SIGNS, *WORDS, "x" * 300]), max_size=7).map("".join)
JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | TEXTS, st.lists, max_leaves=3)
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "40"))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    base = tmp_path_factory.mktemp("any")
    shop = Project(base / "shop", base / "home").add(SHOP).write("app/[user-id]/page.tsx", "purge();\n")
    shop.write("app/u/page.tsx", "purge();\n").write("a" * 60, "purge\n").commit()
    roots = Roots(shop.root, base / "home", [str(shop.root)], restrict=True, allowed=())
    with closing(Workspace(load_settings(shop.env), roots, watch=True)) as workspace:
        yield workspace


def values(declared):
    if "choices" in declared.metadata:
        return st.sampled_from(sorted(set(declared.metadata["choices"]) - {"pattern"}))  # which starts a process
    return {bool: st.booleans(), int: st.integers(0, 4), str: TEXTS, tuple: TEXTS}[type(declared.default)]


@st.composite
def calls(draw, tool):
    """What the tool needs and a few other arguments, so that most calls get past the checks."""
    declared = fields(tool.arguments)
    needed = [each for each in declared if each.metadata.get("required") or each.name == "query"]
    needed = [each for each in needed if each.metadata.get("required") != "cli" or draw(st.booleans())]
    given = {each.name: draw(values(each)) for each in needed + draw(st.lists(st.sampled_from(declared), max_size=2))}
    return given | (
        draw(st.dictionaries(st.sampled_from(sorted(given)), JSON)) if given and draw(st.booleans()) else {}
    )


@pytest.mark.parametrize("name", TOOLS)
@settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(data=st.data())
def test_each_call_gets_an_answer_or_a_clear_error(workspace, name, data):
    try:
        text = dispatch(workspace, name, data.draw(calls(TOOLS[name])), Call()).text
    except VeraError as error:
        assert "Traceback" not in str(error) and "git failed" not in str(error)
    else:
        assert len(text.encode()) > 0 and len(text) <= workspace.settings.max_output_chars


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("app/[user-id]/", ["app/[user-id]/page.tsx"]),
        ("**/[user-id]/*.tsx", ["app/[user-id]/page.tsx"]),
        ("app/[t-v]/*", ["app/u/page.tsx"]),
        ("[z-a]", []),
        ("*?" * 7 + "*#", []),
        ("*a" * 14 + "*b", []),
        ("*a" * 14, ["a" * 60]),
    ],
)
def test_a_path_is_a_name_before_it_is_a_glob_and_no_glob_is_slow(workspace, path, expected):
    hits = dispatch(workspace, "regex_search", {"pattern": "purge", "path": path}, Call()).hits
    assert [hit.file_path for hit in hits] == expected
