"""Files that a runner loads unasked, and the tests that run with them."""

import posixpath
import re
from collections.abc import Iterator

from vera.impact.runners.configs import config_of, flag_values, settings_of
from vera.impact.runners.folders import all_in, files_in, holds, without_comments
from vera.impact.runners.projects import home_of, homes_under, suites_above
from vera.impact.runners.records import Suite
from vera.manifests.imports import joined
from vera.records import FileEntry
from vera.store.protocols import Snapshot

_LOADING_KEY = re.compile(
    r"(?:.*\.)?(?:setupFiles\w*|global(?:Setup|Teardown)|testEnvironment|require|file|import|preload|supportFile)"
)
_LOADING_FLAG = r"-r|--(?:require|import|file|preload|loader|setupFiles\w*|globalSetup)"
_EXTENSION = re.compile(r"(?:/index)?\.(?:[cm]?[jt]sx?|rb)$")


def set_up_by(snapshot: Snapshot, file: FileEntry) -> list[FileEntry]:
    """The test files that run with a file which their runner loads unasked. None for any other file."""
    name = posixpath.basename(file.path)
    if name == "conftest.py" or (name == "__init__.py" and file.scope == "tests"):
        homes = homes_under(snapshot, file.folder, "python")
        found = [home.file for home in homes if name != "conftest.py" or home.suite.runner.name == "pytest"]
    elif name.endswith(".py"):
        conftests = [each for module, each in snapshot.cached(_plugins) if f"/{file.path}".endswith(module)]
        found = [test for each in conftests if each != file for test in set_up_by(snapshot, each)]
    elif name.endswith("_test.go"):
        starts = r"TestMain\(" if home_of(snapshot, file) else r"(?:TestMain|init)\("
        is_loaded = holds(snapshot.text(file), f"(?m)^func {starts}")
        found = [each for each in files_in(snapshot, file.folder, ".*") if is_loaded and home_of(snapshot, each)]
    else:
        suites = [suite for suite in snapshot.cached(suites_above, file.folder) if _is_loaded(snapshot, suite, file)]
        pairs = ((suite, home) for suite in suites for home in homes_under(snapshot, suite.folder, suite.runner.family))
        found = [home.file for suite, home in pairs if home.suite._replace(options="") == suite]
    return list(dict.fromkeys(found))


def _plugins(snapshot: Snapshot) -> list[tuple[str, FileEntry]]:
    """The end of each path that `pytest_plugins` names, with the file that does."""
    return [
        (f"/{module.replace('.', '/')}.py", file)
        for file in snapshot.files()
        if file.path.endswith("conftest.py")
        for names in all_in(snapshot.text(file).decode(), r"(?m)^pytest_plugins\b[^=]*=\s*(\[[^\]]*|\([^)]*|.*)")
        for module in all_in(names, r"""["']([\w.]+)["']""")
    ]


def _is_loaded(snapshot: Snapshot, suite: Suite, file: FileEntry) -> bool:
    path = file.path[len(suite.folder) :].removeprefix("/")
    if any(each and re.fullmatch(each, path) for each in (suite.runner.configs, suite.runner.loads)):
        return home_of(snapshot, file) is None
    return _EXTENSION.sub("", file.path) in snapshot.cached(_loaded, suite)


def _loaded(snapshot: Snapshot, suite: Suite) -> frozenset[str]:
    return frozenset(_EXTENSION.sub("", path) for path in _named_in_settings(snapshot, suite))


def _named_in_settings(snapshot: Snapshot, suite: Suite) -> Iterator[str]:
    if suite.call:
        root, settings = snapshot.cached(settings_of, suite)
        names = (value for key, values in settings.items() if _LOADING_KEY.fullmatch(key) for value in values)
        yield from (joined(root, name.removeprefix("<rootDir>/")) for name in names)
        yield from (joined(suite.folder, name) for name in flag_values(suite.call, _LOADING_FLAG))
        yield from (config.path for config in [config_of(snapshot, suite)] if config)
        return
    for config in files_in(snapshot, suite.folder, suite.runner.configs):
        text = without_comments(snapshot, config)
        yield from (joined(suite.folder, name) for name in all_in(text, r"""\bbootstrap=["']([^"']+)"""))
        yield from (joined(joined(suite.folder, "spec"), name) for name in all_in(text, r"(?:--require|-r)[ =](\S+)"))
