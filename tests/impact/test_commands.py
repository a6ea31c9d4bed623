"""The commands that run tests: their text, and with `make test-runners` what they really run."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from vera import Vera
from vera.arguments import Filters
from vera.impact.runners import Selected, commands_for, set_up_by, suites_for
from vera.indexing.parsing import parse_file
from vera.store.fact_cache import FactCache
from vera.store.parsed_file import unpack_names, unpack_outline
from vera.workspace.call import Call

_PARTS = re.split(r"(?m)^# (.*)\n", Path(__file__).with_name("runners.txt").read_text(encoding="utf-8"))
CASES = {title: re.split(r"\n(?!  )", body.strip()) for title, body in zip(_PARTS[1::2], _PARTS[2::2], strict=True)}
EXECUTED = [title for title, entries in CASES.items() if entries[-1].startswith("! ")]
NODE_PACKAGES = os.environ.get("TEST_RUNNER_PACKAGES")
MARKERS = {
    "mark.cjs": 'module.exports = (name) => require("fs").writeFileSync(process.env.MARKS + name, "")',
    "mark.mjs": 'import fs from "node:fs"; export default (name) => fs.writeFileSync(process.env.MARKS + name, "")',
}


class InMemory:
    """A snapshot of files that are not on disk. Indexing each case would take ten times as long."""

    def __init__(self, files):
        self.facts, self.cached = FactCache(), cache(lambda compute, *keys: compute(self, *keys))
        self.exists = files.__contains__
        parsed = (parse_file(path, text.encode(), Path(), {}, True, False, False) for path, text in files.items())
        self._contents = {each.path: each.contents for each in sorted(parsed) if each.contents}

    def files(self):
        return [each.entry for each in self._contents.values()]

    def files_that_may_hold(self, clauses):
        return self.files()

    def file_at(self, path):
        return self._contents[path].entry if path in self._contents else None

    def text(self, file):
        return self._contents[file.path].text

    def outline(self, file):
        return unpack_outline(self._contents[file.path].outline)

    def names(self, file):
        return unpack_names(self._contents[file.path].names)


@pytest.fixture
def indexed(project, isolated):
    """The snapshot of a project with these files."""
    with ExitStack() as stack:

        def indexed(files):
            for path, text in files.items():
                project.write(path, text)
            vera = Vera(project.root)
            stack.callback(vera.close)
            return stack.enter_context(vera.workspace.views(Filters(), Call()))[0].snapshot

        yield indexed


def after(sign, entries):
    return [entry[2:] for entry in entries if entry.startswith(sign)]


def files_of(entries):
    pairs = (entry.removeprefix("> ").partition(":") for entry in entries if entry[0] not in "$=!")
    return {path: text.strip().replace("\n  ", "\n") + "\n" for path, _, text in pairs}


def commands_of(snapshot_of, entries, written=lambda text: text):
    files = files_of(entries)
    snapshot = snapshot_of({path: written(text.replace("«", "")) for path, text in files.items()})
    paths = [entry.partition(":")[0] for entry in after(">", entries)]
    lines = {path: [number for number, line in enumerate(files[path].split("\n"), 1) if "«" in line] for path in paths}
    return commands_for(snapshot, [Selected(snapshot.file_at(path), lines[path]) for path in paths])


@pytest.mark.parametrize("title", CASES)
def test_the_commands_and_what_they_claim_to_run(title):
    entries = CASES[title]
    commands = commands_of(InMemory, entries)
    assert [command.text for command in commands] == after("$", entries)
    claimed = [
        f"{path}: {', '.join(names)}".removesuffix(": ") for each in commands for path, names in each.tests.items()
    ]
    expected = after("=", entries) or [entry.partition(":")[0] for entry in after(">", entries)]
    assert sorted(claimed) == sorted(filter(None, expected))


@pytest.mark.parametrize("title", ["Deno", "Cargo finds a file's target, module and features"])
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(title):
    commands = commands_of(InMemory, CASES[title], lambda text: "\ufeff" + text.replace("\n", "\r\n"))
    assert [command.text for command in commands] == after("$", CASES[title])


def execute(project, commands, needs):
    """The marks that the tests leave."""
    path = os.pathsep.join([os.environ["PATH"], f"{NODE_PACKAGES}/.bin"])
    if missing := [each for each in needs if not shutil.which(each, path=path) and not os.path.exists(each)]:
        pytest.skip(f"needs {missing[0]}")
    marks = project.root.parent / "marks"
    marks.mkdir()
    (project.root / "node_modules").symlink_to(NODE_PACKAGES)
    project.write(".mvn/maven.config", "--offline -Dmaven.repo.local=/usr/share/maven-repo")
    project.write("gradle.properties", "org.gradle.daemon=false")
    for program in project.root.glob("bin/*"):
        program.chmod(0o755)
    python = Path(shutil.which("django-admin") if "django-admin" in needs else sys.executable).parent
    env = os.environ | {"MARKS": f"{marks}/", "PATH": f"{python}{os.pathsep}{path}", "npm_config_offline": "true"}
    for command in commands:
        options = {"cwd": project.root, "env": env, "stdin": subprocess.DEVNULL, "timeout": 120}
        done = subprocess.run(["sh", "-c", command.text], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
    return {mark.name for mark in marks.iterdir()}


executes = pytest.mark.skipif(not NODE_PACKAGES, reason="run by `make test-runners`")


@executes
@pytest.mark.parametrize("title", EXECUTED)
def test_executed_they_run_the_intended_tests_and_no_other(project, indexed, title):
    entries = [*CASES[title], *(f"{path}: {text}" for path, text in MARKERS.items())]
    needs, marks = (part.split() for part in after("!", entries)[0].split(":"))
    commands = commands_of(indexed, entries)
    assert execute(project, commands, needs) == set(marks)
    marked = {path: re.findall(r'(?:mark|cjs"\))\("(\w+)"', text) for path, text in files_of(entries).items()}
    assert {path for path in marked if set(marks) & set(marked[path])} == {path for c in commands for path in c.tests}


JEST = {"package.json": '{"scripts": {"test": "jest"}}'}
MOCHA = {"package.json": '{"scripts": {"test": "mocha --recursive"}}'}
JS_TEST = ".test.js", 'it("x", () => require("../../mark.cjs")("NAME"))'
PY_TEST = "_test.py", 'import os\ndef test_x(): open(os.environ["MARKS"] + "NAME", "w").close()'
GO_TEST = (
    "/a_test.go",
    'package a\nimport ("os"; "testing")\nfunc TestX(*testing.T) { os.Create(os.Getenv("MARKS") + "NAME") }',
)
MANY = {
    "pytest": ({"pytest.ini": "[pytest]"}, PY_TEST, "python -m pytest {one} test/full"),
    "jest": (JEST, JS_TEST, "npm test -- {one} test/full/"),
    "mocha": (MOCHA, JS_TEST, "npm test -- {one} 'test/full/**/*.test.js'"),
    "go": ({"go.mod": "module m"}, GO_TEST, "go test ./{one} ./test/full/..."),
}


def many(snapshot_of, manifests, ending, text):
    """All of one folder's tests, whose paths are too long together, and one of another's."""
    names = {f"test/full/{'long' * 25}{number}": f"full{number}" for number in range(28)}
    names |= {"test/half/a": "a", "test/half/b": "b"}
    snapshot = snapshot_of(
        manifests | MARKERS | {path + ending: text.replace("NAME", name) for path, name in names.items()}
    )
    return commands_for(snapshot, [Selected(snapshot.file_at(path + ending)) for path in list(names)[:-1]])


@pytest.mark.parametrize("runner", MANY)
def test_too_many_files_are_merged_into_their_fullest_folder(runner):
    manifests, (ending, text), expected = MANY[runner]
    [command] = many(InMemory, manifests, ending, text)
    assert command.text == expected.format(one="test/half/a" + ending * (runner != "go"))
    assert (len(command.tests), command.is_suite) == (29, False)


@executes
@pytest.mark.parametrize("runner", MANY)
def test_executed_a_folder_runs_its_files(project, indexed, runner):
    marks = execute(project, many(indexed, MANY[runner][0], *MANY[runner][1]), [runner])
    assert marks == {"a", *(f"full{number}" for number in range(28))}


@pytest.mark.parametrize("is_executed", [False, pytest.param(True, marks=executes)], ids=["text", "executed"])
def test_phpunit_takes_many_files_by_their_classes(project, indexed, is_executed):
    body = 'function test() { $this->assertTrue(touch(getenv("MARKS") . static::class)); }'
    names = [f"T{number}Test" for number in range(14)]
    files = {
        f"tests/{name}.php": f"<?php\nclass {name} extends PHPUnit\\Framework\\TestCase {{{body}}}" for name in names
    }
    snapshot = (indexed if is_executed else InMemory)(
        files | {"composer.json": '{"require": {"phpunit/phpunit": "9"}}'}
    )
    [command] = commands_for(snapshot, [Selected(snapshot.file_at(path)) for path in list(files)[1:]])
    assert command.text == f"./vendor/bin/phpunit ./tests '--filter={'::|'.join(names[1:])}::'"
    assert list(command.tests) == list(files)[1:]
    if is_executed:
        assert execute(
            project, [command._replace(text=command.text.removeprefix("./vendor/bin/"))], ["phpunit"]
        ) == set(names[1:])


def test_a_runner_that_takes_no_folders_falls_to_its_suite():
    [command] = many(InMemory, {"package.json": '{"scripts": {"test": "node --test"}}'}, *JS_TEST)
    assert (command.text, len(command.tests), command.is_suite) == ("npm test", 30, True)


def test_the_longest_names_are_dropped_first():
    long = "".join(f"def test_{'long' * 20}{number}(): pass\n" for number in range(20))
    snapshot = InMemory({"test_a.py": "def test_a(): pass\ndef test_b(): pass", "test_long.py": long})
    selected = [Selected(snapshot.file_at("test_a.py"), [1]), Selected(snapshot.file_at("test_long.py"), range(1, 10))]
    [command] = commands_for(snapshot, selected)
    assert command.text == "python -m pytest test_a.py::test_a test_long.py"


MONOREPO = """
api/pyproject.toml: [tool.pytest.ini_options]
api/conftest.py: pytest_plugins = ["support.db"]
api/support/db.py: pass
api/tests/test_a.py: def test_a(): pass
api/tests/unit/__init__.py: pass
api/tests/unit/conftest.py: pass
api/tests/unit/test_b.py: def test_b(): pass
web/package.json: {"scripts": {"test": "vitest"}}
web/vite.config.ts: export default { test: { setupFiles: ["./src/boot"] } }
web/src/boot.ts: export {}
web/src/cart.ts: export {}
web/src/cart.test.ts: it("a", () => {})
kit/package.json: {"scripts": {"test": "mocha -r ./env.js spec/"}}
kit/env.js: 1
kit/spec/a.js: it("a", () => {})
app/package.json: {"jest": {"setupFilesAfterEnv": ["<rootDir>/boot.js"]}}
app/boot.js: 1
app/a.test.js: it("a", () => {})
go.mod: module m
store/main_test.go: func TestMain(m *testing.M) {}
store/a_test.go: func TestA(t *testing.T) {}
cart/a_test.go: func TestA(t *testing.T) {}
Shop/Shop.csproj: <Project/>
Shop.Tests/Shop.Tests.csproj: <Project/>
Shop.Tests/CartTests.cs: class CartTests { [Fact] void A() {} }
php/phpunit.xml: <phpunit bootstrap="boot.php"/>
php/boot.php: <?php
php/tests/ATest.php: <?php
  class ATest {}
gem/.rspec: --require boot
gem/spec/boot.rb: 1
gem/spec/a_spec.rb: 1
"""


@pytest.fixture(scope="module")
def monorepo():
    return InMemory(files_of(re.split(r"\n(?!  )", MONOREPO.strip())))


def test_a_path_has_the_suites_of_its_nearest_project(monorepo):
    def suites(*paths):
        return [command.text for command in suites_for(monorepo, paths)]

    assert suites("api/deleted.py") == suites("api/uv.lock") == suites("api/a.sql") == ["(cd api && python -m pytest)"]
    assert suites("web/src/cart.ts", "go.sum") == ["(cd web && npm test -- --run)", "go test ./..."]
    assert suites("Shop/Cart.cs") == ["(cd Shop.Tests && dotnet test)"]
    assert suites("yarn.lock") == ["(cd app && npx jest)", "(cd kit && npm test)", "(cd web && npm test -- --run)"]
    assert len(suites("Dockerfile")) == 8
    assert list(suites_for(monorepo, ["a.go"])[0].tests) == ["cart/a_test.go", "store/a_test.go"]


def test_a_file_that_is_loaded_unasked_sets_up_the_tests_that_run_with_it(monorepo):
    found = {file.path: [test.path for test in set_up_by(monorepo, file)] for file in monorepo.files()}
    assert {path: tests for path, tests in found.items() if tests} == {
        "api/conftest.py": ["api/tests/test_a.py", "api/tests/unit/test_b.py"],
        "api/support/db.py": ["api/tests/test_a.py", "api/tests/unit/test_b.py"],
        "api/tests/unit/__init__.py": ["api/tests/unit/test_b.py"],
        "api/tests/unit/conftest.py": ["api/tests/unit/test_b.py"],
        "web/vite.config.ts": ["web/src/cart.test.ts"],
        "web/src/boot.ts": ["web/src/cart.test.ts"],
        "kit/env.js": ["kit/spec/a.js"],
        "app/boot.js": ["app/a.test.js"],
        "store/main_test.go": ["store/a_test.go"],
        "php/phpunit.xml": ["php/tests/ATest.php"],
        "php/boot.php": ["php/tests/ATest.php"],
        "gem/.rspec": ["gem/spec/a_spec.rb"],
        "gem/spec/boot.rb": ["gem/spec/a_spec.rb"],
    }
