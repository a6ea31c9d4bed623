"""What a user excluded stays excluded until the user lifts it."""

import json
import shutil

import pytest
from harness import Project


@pytest.fixture
def app(project):
    project.write("private/plan.py", "def classified():\n    return needle\n").write("private/deep/a.py", "needle\n")
    return project.write("open.py", "needle\n").commit()


def found(project, *arguments):
    return sorted(path for path, _ in project.places("grep", "needle", *arguments))


def exclude(project, how):
    project.text("index", "--exclude", "private/**") if how == "flag" else project.write(".veraignore", "private/\n")


def test_a_flag_outlasts_the_index_a_move_and_other_flags_until_it_is_reset(app, tmp_path):
    exclude(app, "flag")
    app.git("clean", "-fdx")
    assert found(app) == ["open.py"]
    assert found(app, "--repo", "private") == []
    moved = Project(app.root.rename(tmp_path / "moved"), tmp_path / "home")
    moved.text("index", "--exclude", "*.md")
    shutil.rmtree(moved.root / ".vera")
    assert moved.json("stats", env={"VERA_INDEX_DIR": str(tmp_path / "other")})["options"]["exclude"] == [
        "private/**",
        "*.md",
    ]
    moved.text("index", "--reset-options")
    assert len(found(moved)) == len(found(moved, "--repo", "private")) + 1 == 3


@pytest.mark.parametrize("how", ["flag", "file"])
def test_it_holds_in_subfolders_in_worktrees_and_from_above(app, tmp_path, how):
    exclude(app, how)
    app.git("worktree", "add", tmp_path / "beside")
    for folder in ("private", "private/deep", tmp_path / "beside/private"):
        assert found(app, "--repo", folder) == []
    assert "is excluded, as by `private/" in app.text("search", "needle", "--repo", "private")
    assert app.json("explain-path", "plan.py", "--repo", "private")["decision"] == "excluded"
    assert found(app, "--repo", tmp_path / "beside") == ["open.py"]
    Project(app.root / "private", tmp_path / "home").commit()
    assert found(app, "--repo", "private") == []


def test_it_holds_outside_git_and_for_a_call_that_names_the_parent(project):
    project.write("a/private/x.py", "needle\n").write("b/private/x.py", "needle\n").write("a/.veraignore", "private/\n")
    project.text("index", "b", "--exclude", "/private")
    assert found(project) == found(project, "--repo", "a/private") == found(project, "--repo", "b/private") == []


def test_a_checkout_that_excludes_its_worktrees_folder_does_not_empty_them(app):
    app.write(".veraignore", "trees/\n").text("index", "--exclude", "trees/**")
    app.git("worktree", "add", "trees/one")
    assert len(found(app, "--repo", "trees/one")) == 3


def test_what_the_release_remembered_carries_over(app):
    index = app.root / ".vera/v1"
    options = {"full_text_only": True, "exclude": ["private/**"], "no_ignore": False, "no_default_excludes": False}
    app.write(".vera/v1/options.json", json.dumps(options))
    (index / "origin" / str(index.stat().st_ino)).mkdir(parents=True)
    assert app.json("stats", "private")["options"]["full_text_only"]
    app.git("clean", "-fdx")
    assert found(app) == ["open.py"]


def test_flags_that_cannot_be_read_refuse_the_call_until_they_are_given_again(app, tmp_path):
    exclude(app, "flag")
    (record,) = tmp_path.glob("home/vera/index-options/*")
    record.write_text("{")
    assert found(app) == ["open.py"]  # by the index's copy
    record.write_text("{")
    shutil.rmtree(app.root / ".vera")
    assert "what they exclude is unknown" in app.error("grep", "needle")
    app.text("index", "--reset-options", "--exclude", "private")
    assert found(app) == ["open.py"]


async def test_a_running_server_hears_of_an_exclusion_in_the_folder_above(app):
    async with app.server("--repo", app.root / "private") as agent:
        assert "plan.py" in await agent.call("regex_search", pattern="needle")
        exclude(app, "flag")
        assert "plan.py" not in await agent.call("regex_search", pattern="needle")


def test_an_ignore_file_is_obeyed_or_the_call_is_refused(app, tmp_path):
    app.write("rules", "private/\n").write("../outside", "private/\n")
    rules = app.root / ".veraignore"
    rules.symlink_to("rules")
    assert found(app) == ["open.py"]
    (app.root / "rules").chmod(0)
    assert "Permission denied" in app.error("grep", "needle", unprivileged=True)
    for target, cause in ((tmp_path / "outside", "is a link"), ("absent", "No such file")):
        rules.unlink()
        rules.symlink_to(target)
        assert cause in app.error("grep", "needle")
    rules.unlink()
    app.write(".gitignore", ".veraignore\n").write("private/.veraignore", "*\n")
    assert found(app) == ["open.py"]
    (app.root / ".gitignore").chmod(0)
    assert ".gitignore" in app.error("grep", "needle", unprivileged=True)


@pytest.mark.parametrize("how", ["flag", "file", "a rule that goes with it"])
def test_impact_says_nothing_of_an_excluded_file_that_is_gone(app, how):
    exclude(app, how) if how in ("flag", "file") else app.write("private/.veraignore", "*\n")
    app.commit()
    shutil.rmtree(app.root / "private")
    answers = [app.text("impact"), app.text("impact", "--json"), app.commit().text("impact", "--since", "HEAD~1")]
    assert not any(word in answer for answer in answers for word in ("classified", "plan"))
    assert "your exclusions leave out" in answers[0]
