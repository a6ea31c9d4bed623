"""JavaScript: the script and the configuration that take a test file."""

import posixpath
import re
import shlex

from vera.impact.runners.configs import UNKNOWN, Settings, flag_values, settings_of
from vera.impact.runners.folders import data_of, files_in, glob_regex, holds, is_regex, is_under, value_at
from vera.impact.runners.records import Call, Home
from vera.impact.runners.scripts import bare_call, calls_of, package_at
from vera.impact.runners.table import runners
from vera.manifests.imports import joined
from vera.records import FileEntry
from vera.store.protocols import Snapshot

MAX_IMPORT_HOPS = 2
_DEFINES_TESTS = r"(?m)^\s*(?:await )?(?:Deno\.)?(?:describe|it|suite|test|context)(?:\.\w+)*[(`]"
_TEST_NAME = re.compile(r"[._-](?:test|spec|cy)\.\w+$")
_HELPER = re.compile(r"(?:^|/)_*(?:fixtures?|helpers?|support|mocks)_*/|\.d\.[cm]?ts$")
_SOURCE = re.compile(r"\.[cm]?[jt]sx?$")
_TAKING = {
    "jest": ("testMatch", "testRegex"),
    "vitest": ("test.include",),
    "playwright": ("testMatch",),
    "cypress": ("e2e.specPattern", "component.specPattern"),
    "mocha": ("spec",),
    "ava": ("files",),
}
_IGNORING = ("testPathIgnorePatterns", "testIgnore", "test.exclude", "ignore")


def node(snapshot: Snapshot, home: Home) -> Home | None:
    runner, folder = home.suite.runner, home.suite.folder
    if not _looks_like_a_test(snapshot, home):
        return None
    calls = snapshot.cached(calls_of, folder, runner)
    words = set(re.split(r"[\W_]+", home.path.lower())) - {"test", "tests", "spec"}
    # A script named after a part of the path, as `test:e2e` is, is likelier than `test`.
    calls = sorted(calls, key=lambda call: words.isdisjoint(re.split(r"[\W_]+", call.origin)))
    homes = [home._replace(suite=home.suite._replace(call=call)) for call in calls]
    bare = home._replace(suite=home.suite._replace(call=snapshot.cached(bare_call, folder, runner)))
    taken = next((each for each in homes if _is_named(each) and _is_taken(snapshot, each)), None)
    # What Mocha's script does not name may be for a browser.
    if not taken and not (homes and runner.name == "mocha" and files_in(snapshot, folder, runners()["karma"].configs)):
        others = (each._replace(is_found=False) for each in homes) if homes else [bare]
        taken = next((each for each in (*others, bare._replace(is_found=False)) if _is_taken(snapshot, each)), None)
    return _adjusted(snapshot, taken) if taken else None


def script(snapshot: Snapshot, home: Home) -> Home | None:
    """A `test` script whose runner is unknown can only be run whole."""
    package = snapshot.cached(package_at, home.suite.folder, False)
    is_real = not re.fullmatch(r"\s*|(?:echo|exit|true)\b[^&]*(?:&& exit \d+)?", package.scripts.get("test", ""))
    calls = (snapshot.cached(calls_of, package.folder, each) for each in runners().values() if each.calls)
    is_known = any(call.origin == "test" for each in calls for call in each)
    if not is_real or is_known or not _looks_like_a_test(snapshot, home):
        return None
    return home._replace(suite=home.suite._replace(options=f"CI=true {package.running('test')}"))


def _is_named(home: Home) -> bool:
    """By its script's paths, if that has any."""
    call = home.suite.call
    assert call
    is_a_pattern = home.suite.runner.name in ("jest", "vitest", "playwright", "bun")
    return not call.paths or any(
        holds(home.path, "^" + glob_regex(each)) or (is_a_pattern and holds(home.path, each)) for each in call.paths
    )


def _is_taken(snapshot: Snapshot, home: Home) -> bool:
    runner, call = home.suite.runner, home.suite.call
    root, settings = snapshot.cached(settings_of, home.suite)
    has_projects = not settings.keys().isdisjoint(("projects", "test.projects", "test.workspace"))
    path = home.file.path[len(root) :].removeprefix("/")
    if runner.name == "jest" and not has_projects and not is_under(home.file.path, root):
        return False
    if _matches(path, settings, _IGNORING) and not (has_projects and runner.name == "vitest"):
        return False
    is_matched = _matches(path, settings, _TAKING.get(runner.name, ()))
    if is_matched is False and not has_projects and runner.name not in ("mocha", "cypress"):
        return False
    is_named = call and call.paths and _is_named(home) and runner.name in ("mocha", "node", "ava", "jasmine")
    if not is_matched and not is_named and not re.fullmatch(runner.files, home.path, re.DOTALL):
        return False
    if runner.name == "playwright":
        return _is_playwrights(snapshot, home.file, root, settings)
    return not holds(snapshot.text(home.file), "from .@playwright/test")


def _looks_like_a_test(snapshot: Snapshot, home: Home) -> bool:
    if _TEST_NAME.search(home.path):
        return True
    return not _HELPER.search(home.path) and snapshot.cached(_defines_tests, home.file)


def _defines_tests(snapshot: Snapshot, file: FileEntry) -> bool:
    return holds(snapshot.text(file), _DEFINES_TESTS)


def _matches(path: str, settings: Settings, keys: tuple[str, ...]) -> bool | None:
    """`None` if the settings do not say."""
    values = [(key, value) for key in keys for value in settings.get(key, ()) if not value.startswith("!")]
    patterns = [_pattern(key, value) for key, value in values if value != UNKNOWN]
    if any(holds(f"/{path}", pattern) for pattern in patterns):
        return True
    return False if values and len(values) == sum(map(is_regex, patterns)) else None


def _pattern(key: str, value: str) -> str:
    if key in ("testRegex", "testPathIgnorePatterns"):
        return value.replace("<rootDir>", "^")
    if literal := re.fullmatch(r"/(.+)/[a-z]?", value):
        return literal[1]
    return "/" + glob_regex(value.removeprefix("<rootDir>/")) if "!(" not in value else "("


def _is_playwrights(snapshot: Snapshot, file: FileEntry, root: str, settings: Settings) -> bool:
    named = [value for key in ("testDir", "projects.testDir") for value in settings.get(key, ())]
    folders = [joined(root, each) for each in named if each != UNKNOWN]
    if "testDir" in settings and UNKNOWN not in named and not any(is_under(file.path, each) for each in folders):
        return False
    is_in_own_folder = any(
        each != root and each != joined(root, "src") and is_under(file.path, each) for each in folders
    )
    imports_test = any(each.name == "test" and "jest" not in each.module for each in snapshot.names(file).imports)
    return (is_in_own_folder and imports_test) or snapshot.cached(_imports_playwright, file, MAX_IMPORT_HOPS)


def _imports_playwright(snapshot: Snapshot, file: FileEntry, hops: int) -> bool:
    for entry in snapshot.names(file).imports:
        if re.match(r"@playwright/(?:test|experimental)|playwright/test", entry.module):
            return True
        if hops and entry.module.startswith(".") and (entry.name in ("test", "*", "") or hops < MAX_IMPORT_HOPS):
            stem = _SOURCE.sub("", joined(file.folder, entry.module))
            paths = (stem + index + ending for index in ("", "/index") for ending in (".ts", ".js", ".mjs", ".tsx"))
            target = next(filter(None, map(snapshot.file_at, paths)), None)
            if target and snapshot.cached(_imports_playwright, target, hops - 1):
                return True
    return False


def _adjusted(snapshot: Snapshot, home: Home) -> Home:
    suite = home.suite
    home = home._replace(takes_names=not _has_filter(suite.call))
    if suite.runner.name == "mocha":
        settings = snapshot.cached(settings_of, suite)[1]
        if _matches(home.path, settings, ("spec",)):  # Mocha adds those to the files that it is given
            return home._replace(name="", is_part=True)
        is_recursive = (suite.call and suite.call.paths) or "--recursive" in (suite.call.flags if suite.call else ())
        return home._replace(is_found=home.is_found and bool(is_recursive or settings or home.path.count("/") == 1))
    projects = value_at(snapshot.cached(data_of, posixpath.join(suite.folder, "angular.json")), "projects")
    if suite.runner.name == "angular" and isinstance(projects, dict) and len(projects) > 1:
        roots = {str(value_at(each, "root") or ""): name for name, each in projects.items()}
        if owners := [root for root in roots if is_under(home.path, root.rstrip("/"))]:
            return home._replace(suite=suite._replace(options=shlex.quote(f"--project={roots[max(owners)]}")))
    return home


def _has_filter(call: Call | None) -> bool:
    """A second one would replace it, or be refused."""
    return bool(flag_values(call, "-[fg]|--(?:f?grep|filter|match|testNamePattern|test-name-pattern)")) or any(
        not value[0].isdigit() for value in flag_values(call, "-t")
    )
