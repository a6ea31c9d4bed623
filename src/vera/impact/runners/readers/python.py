"""Python: the files that pytest and unittest collect."""

import configparser
import posixpath
import shlex
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from vera.impact.runners.folders import data_of, files_in, glob_regex, holds, is_under, value_at
from vera.impact.runners.records import Home
from vera.manifests.imports import folder_and_above
from vera.store.protocols import Snapshot

_SECTIONS = {  # in the order in which pytest looks for them
    "pytest.toml": ["pytest"],
    "pytest.ini": ["pytest"],
    ".pytest.ini": ["pytest"],
    "pyproject.toml": ["tool", "pytest"],
    "tox.ini": ["pytest"],
    "setup.cfg": ["tool:pytest"],
}
_USUAL_FILES = ["test_*.py", "*_test.py"]
_USUAL_SKIPPED = [".*", "build", "dist", "venv"]


def pytest(snapshot: Snapshot, home: Home) -> Home | None:
    root, settings = snapshot.cached(_nearest_settings, home.file.folder)
    path = home.file.path[len(root) :].removeprefix("/")
    *folders, name = path.split("/")
    is_found = any(_is_like(path, each) for each in settings.get("python_files", _USUAL_FILES))
    if not is_found and name not in ("test.py", "tests.py"):
        return None
    starts = [each for each in settings.get("testpaths", ()) if holds(path, "^" + glob_regex(each))]
    ignored = [each.removeprefix("--ignore=") for each in settings.get("addopts", ()) if each.startswith("--ignore=")]
    if (settings.get("testpaths") and not starts) or any(holds(path, "^" + glob_regex(each)) for each in ignored):
        return None
    walked = ["/".join(folders[: count + 1]) for count in range(len(folders))]
    walked = [each for each in walked if not any(is_under(start, each) for start in starts)]
    if any(_is_like(folder, each) for folder in walked for each in settings.get("norecursedirs", ())):
        return None
    is_found &= "norecursedirs" in settings or not any(_is_like(a, b) for a in walked for b in _USUAL_SKIPPED)
    # A project inside another is not among the other's `testpaths`.
    suite = home.suite._replace(folder=root) if len(root) > len(home.suite.folder) else home.suite
    home = home._replace(suite=suite, is_found=is_found)
    takes_names = all(
        any(fnmatchcase(usual, f"{each}*") for each in settings.get(key, [""]))
        for key, usual in (("python_classes", "TestZ"), ("python_functions", "test_z"))
    )
    if "[" in home.path or "::" in home.path:  # pytest reads them as a part of a test's id
        plain = posixpath.dirname(home.path.partition("[")[0].partition("::")[0])
        return home._replace(name=plain, takes_names=False)
    return home._replace(name=home.path, takes_names=takes_names)


def unittest(snapshot: Snapshot, home: Home) -> Home | None:
    """Discovery enters only packages, so a folder of tests that is none must be named."""
    if snapshot.cached(_nearest_settings, home.file.folder)[1]:  # those of pytest, which left it out
        return None
    folders = list(folder_and_above(home.file.folder))[:-1]
    start = next((each for each in folders if not snapshot.exists(f"{each}/__init__.py")), "")
    suite = home.suite._replace(options=f"discover -s {shlex.quote(f'./{start}')}" if start else "")
    is_found = posixpath.basename(home.name).startswith("test")
    return None if home.name.startswith("-") else home._replace(suite=suite, is_found=is_found)


def _is_like(path: str, pattern: str) -> bool:
    return fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(path.rpartition("/")[2], pattern)


def _nearest_settings(snapshot: Snapshot, folder: str) -> tuple[str, dict[str, list[str]]]:
    """With their folder, which is that of a project without any if it lies outside the `testpaths` above it."""
    for name, keys in _SECTIONS.items():
        if isinstance(section := value_at(_data(snapshot, f"{folder}/{name}".lstrip("/")), *keys), dict):
            section = value_at(section, "ini_options") or section
            return folder, {key: _words(value) for key, value in dict(section).items()}
    if not folder:
        return "", {}
    root, settings = snapshot.cached(_nearest_settings, posixpath.dirname(folder))
    path = folder[len(root) :].removeprefix("/")
    starts = settings.get("testpaths", ())
    is_outside = starts and not any(holds(path, "^" + glob_regex(each)) or is_under(each, path) for each in starts)
    is_project = is_outside and not any("*" in each for each in starts)
    return (folder, {}) if is_project and files_in(snapshot, folder, r"pyproject\.toml|setup\.py") else (root, settings)


def _data(snapshot: Snapshot, path: str) -> dict[str, Any]:
    if path.endswith(".toml"):
        return data_of(snapshot, path)
    if not (file := snapshot.file_at(path)):
        return {}
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    with suppress(configparser.Error):
        parser.read_string(snapshot.text(file).decode())
    return {name: dict(parser[name]) for name in parser.sections()}


def _words(value: Any) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else str(value).split()
