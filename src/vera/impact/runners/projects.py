"""Which runner takes a test file, in which folder, and what else it takes there."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from vera.impact.runners.folders import files_in, holds, is_under, without_comments
from vera.impact.runners.readers import cargo, go, jvm, layouts, node, python
from vera.impact.runners.records import Home, Suite
from vera.impact.runners.scripts import bare_call, calls_of
from vera.impact.runners.table import Rule, families, rules
from vera.manifests.imports import folder_and_above
from vera.records import FileEntry
from vera.store.protocols import Snapshot
from vera.syntax.nesting import grouped

_READERS: dict[str, Callable[[Snapshot, Home], Home | None]] = {
    reader.__name__: reader
    for reader in (
        *(python.pytest, python.unittest, node.node, node.script, go.go, cargo.cargo),
        *(jvm.classes, jvm.maven, jvm.gradle, layouts.rails, layouts.flutter, layouts.phpunit),
    )
}
_JAVASCRIPT = r".*\.[cm]?[jt]sx?"
_MAY_BE_A_TEST = re.compile(r"[tT]est|[sS]pec|e2e|\.cy\.|IT\.|Facts|Fixture|Should")


def is_runnable(snapshot: Snapshot, file: FileEntry) -> bool:
    """Whether some runner would take it for a test, as it would not a fixture, a helper or a script."""
    return home_of(snapshot, file) is not None


def home_of(snapshot: Snapshot, file: FileEntry) -> Home | None:
    return snapshot.cached(_home, file)


def homes_under(snapshot: Snapshot, folder: str, family: str) -> Iterator[Home]:
    files = (file for file in snapshot.cached(_by_family).get(family, ()) if is_under(file.path, folder))
    return filter(None, (home_of(snapshot, file) for file in files))


def members(snapshot: Snapshot, suite: Suite, among: Sequence[FileEntry] = ()) -> Iterator[Home]:
    """The files that a suite's commands can run. With build tags or features, those that need none run too."""
    homes = (home_of(snapshot, file) for file in among)
    for home in filter(None, homes) if among else homes_under(snapshot, suite.folder, suite.runner.family):
        needs_less = suite.runner.family in ("go", "rust") and home.suite == suite._replace(options="")
        if home.suite == suite or needs_less:
            yield home


def suites_above(snapshot: Snapshot, folder: str) -> list[Suite]:
    """Those that a folder's manifests and scripts, and those above it, define. They may have no tests."""
    return [suite for each in folder_and_above(folder) for suite in snapshot.cached(_suites_in, each)]


def _suites_in(snapshot: Snapshot, folder: str) -> list[Suite]:
    named = (rule.runner for family in families() for rule in snapshot.cached(_rules_in, folder, family))
    return [
        Suite(runner, folder, "", call)
        for runner in dict.fromkeys(named)
        for call in (
            [*snapshot.cached(calls_of, folder, runner), snapshot.cached(bare_call, folder, runner)]
            if runner.calls
            else [None]
        )
    ]


def _home(snapshot: Snapshot, file: FileEntry) -> Home | None:
    if not (family := _family_of_test(file)):
        return None
    if (
        family == "python"
        and "test" not in file.path.rpartition("/")[2]
        and not snapshot.cached(_names_tests_otherwise)
    ):
        return None
    for rule, folder in snapshot.cached(_rules_above, file.folder, family):
        runner, path = rule.runner, file.path[len(folder) :].removeprefix("/")
        # A configuration may name other files than the usual ones.
        found = re.fullmatch(_JAVASCRIPT if runner.calls else runner.files, path, re.DOTALL)
        if not found or (rule.imports and not holds(snapshot.text(file), rule.imports)):
            continue
        home: Home | None = Home(file, Suite(runner, folder), (found.groups("") or [path])[0])
        if home and runner.reader:
            home = _READERS[runner.reader](snapshot, home)
        if home and (not runner.content or holds(snapshot.text(file), runner.content)):
            return home
    return None


def _names_tests_otherwise(snapshot: Snapshot) -> bool:
    """Unless pytest's settings do, the many Python files that are tests' data need no closer look."""
    files = snapshot.files_that_may_hold([[b"python_files"]])
    return any(
        b"python_files" in snapshot.text(each) for each in files if each.path.endswith((".toml", ".ini", ".cfg"))
    )


def _rules_above(snapshot: Snapshot, folder: str, family: str) -> list[tuple[Rule, str]]:
    """Those that may take the files of a folder, each with the folder to run it in, in the order of precedence."""
    found = [(rule, each) for each in folder_and_above(folder) for rule in snapshot.cached(_rules_in, each, family)]
    outermost = dict(found)
    found = [(rule, outermost[rule] if rule.outermost else each) for rule, each in found]
    return sorted(found, key=lambda pair: pair[0].fallback)


def _rules_in(snapshot: Snapshot, folder: str, family: str) -> list[Rule]:
    def has(name: str, content: str) -> bool:
        files = files_in(snapshot, folder, name)
        return any(not content or holds(snapshot.cached(without_comments, file), content) for file in files)

    def has_script(rule: Rule) -> bool:
        return any(re.fullmatch(rule.script, call.origin) for call in snapshot.cached(calls_of, folder, rule.runner))

    return [
        rule
        for rule in rules()
        if rule.runner.family == family
        and (all(has(*each) for each in rule.manifest.items()) if rule.manifest else not folder)
        and (not rule.script or has_script(rule))
    ]


def _by_family(snapshot: Snapshot) -> dict[str, list[FileEntry]]:
    return grouped(snapshot.files(), _family_of_test)


def _family_of_test(file: FileEntry) -> str:
    """Empty if its path shows that it is no test."""
    family = _family(file.path.rpartition(".")[2]) if file.scope != "runtime" else ""
    return family if family == "rust" or file.scope == "tests" or _MAY_BE_A_TEST.search(file.path) else ""


@cache
def _family(extension: str) -> str:
    return next((name for name, (sources, _) in families().items() if re.fullmatch(sources, f".{extension}")), "")
