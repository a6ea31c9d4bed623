"""A confined server shows nothing of another folder. The calls come from the declarations, so none can be missed."""

import re
import socket
from contextlib import nullcontext
from dataclasses import fields
from select import select

import pytest
from harness import Project
from raw_client import raw_server

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.settings import load_settings
from vera.tools.operations import TOOLS
from vera.tools.schemas import read_arguments
from vera.workspace.forms import FORMS, locate
from vera.workspace.roots import Roots


def make_private(shop):
    """A folder beside the project, which every source of a default repository names."""
    private = Project(shop.root.with_name("private"), shop.root.parent)
    private.write("plan.py", "def plan(classified):\n    return plan(classified)\n").commit()
    (shop.root / "door").symlink_to(private.root)
    shop.env |= {"CLAUDE_PROJECT_DIR": str(private.root), "HOME": str(shop.root.parent)}
    return private.root


def ordinary_arguments(tool):
    """Those with which the tool finds the private file, where it may."""
    declared = {each.name: each for each in fields(tool.arguments)}
    given = {name: "plan" for name, each in declared.items() if each.metadata.get("required") or name == "query"}
    given |= {name: declared[name].metadata["choices"][0] for name in given if "choices" in declared[name].metadata}
    return given | ({"path": "plan.py"} if tool.name in ("get_overview", "explain_path") else {})


def shows_private(text):
    return any(sign in text for sign in ("classified", "plan.py: indexed", "Index: 1 files"))


def assert_confined(client, private, *, every_argument):
    with socket.create_server(("127.0.0.1", 0)) as git_host:
        url = f" https://me:classified@127.0.0.1:{git_host.getsockname()[1]}/a/b"
        forms = ["dep:flask", "catalog:*", private.as_uri(), url]
        assert all(any(re.match(form.prefix, each.strip()) for each in forms) for form in FORMS), "add an example"
        walk_the_declarations(client, private, forms, every_argument)
        assert select([git_host], [], [], 0)[0] == []
    assert not (private / ".vera").exists()


def walk_the_declarations(client, private, forms, every_argument):
    folders = [str(private), "../private", "door"]
    for name, tool in TOOLS.items():
        for argument in (each.name for each in fields(tool.arguments) if isinstance(each.default, str | tuple)):

            def answer(value):
                return client.call(name, **ordinary_arguments(tool) | {argument: value})  # noqa: B023

            if names_a_repository(tool, argument):
                for value in (*folders, "~/private", "../absent", *forms):
                    text = answer(value)
                    assert "does not serve" in text and not shows_private(text), (name, argument, value)
                assert not shows_private(answer("private")), (name, argument)
            elif every_argument:
                for value in (*(f"{folder}/plan.py" for folder in [*folders, "private"]), "door/plan.py:1", "door"):
                    assert not shows_private(answer(value)), (name, argument, value)
    for argument in ("repo", "repos", "path", "since") if every_argument else ("repo",):  # a change's impact
        for value in (*folders, *(f"{folder}/plan.py" for folder in folders)):
            assert not shows_private(client.call("find_references", **{"path": "plan", argument: value})), value


def names_a_repository(tool, argument):
    is_free = "choices" not in next(each for each in fields(tool.arguments) if each.name == argument).metadata
    return (
        is_free and "x" in read_arguments(tool.arguments, ordinary_arguments(tool) | {argument: "x"}).repository_names
    )


def test_without_confinement_each_tool_would_show_the_private_folder(shop):
    make_private(shop)
    with raw_server(shop, "--repo", shop.root) as client:
        for name, tool in TOOLS.items():
            assert names_a_repository(tool, "repo")
            assert shows_private(client.call(name, repo="private", **ordinary_arguments(tool))), name


def test_restrict_holds_for_every_tool_and_argument(shop):
    private = make_private(shop)
    with raw_server(shop, "--repo", shop.root, "--restrict", cwd=private, roots=[private.as_uri()]) as client:
        assert_confined(client, private, every_argument=True)
        assert "web.py: indexed" in client.call("explain_path", path="web.py", repo="src")
        shop.root.rename(shop.root.with_name("moved"))
        shop.root.symlink_to(private)
        assert "does not serve" in client.call("search_code", query="plan")


@pytest.mark.parametrize(
    ("allowed", "refused"),
    [([], "urls"), (["deps", "folders"], "urls"), (["urls"], "folders"), (["urls", "folders"], None)],
)
def test_a_file_url_needs_both_urls_and_folders(shop, allowed, refused):
    private = make_private(shop)
    roots = Roots(shop.root, shop.root.parent, [str(shop.root)], restrict=True, allowed=allowed)
    with pytest.raises(VeraError, match=f"does not serve {refused}") if refused else nullcontext():
        assert (locate(private.as_uri(), roots, load_settings(shop.env), Deadline()).root / "plan.py").exists()
