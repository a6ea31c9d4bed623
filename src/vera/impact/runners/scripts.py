"""The calls of a runner in a package's scripts."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from vera.impact.runners.folders import data_of, is_folder, is_near, value_at
from vera.impact.runners.records import Call
from vera.impact.runners.table import Runner
from vera.manifests.data import dependencies_of
from vera.manifests.imports import folder_and_above, joined
from vera.store.protocols import Snapshot

MAX_SCRIPT_CHARS = 2000
MAX_SCRIPTS_FOLLOWED = 20
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_LAUNCHERS = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx", "deno": ""}
_ALIASES = {"node": "node|tsx", "react-scripts": "react-scripts|craco|react-app-rewired", "mocha": "(?:_|ts-)?mocha"}
_RUNTIMES = ("node", "bun", "deno")
_TOKEN = re.compile(r"""(?:\$\([^()]*\)|`[^`]*`|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|[^\s'"\\;&|<>()`])++|&&|\|\||[^ \t]""")
_SIGN = re.compile(r"&&|\|\||[\n'\"\\;&|<>()`]|#.*", re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_CHECK = re.compile(r"lint|test|check|format|prettier|noEmit|audit|\b(?:xo|standard|tsd|biome|jest|mocha|ava|echo)\b")
_PREPARATION = re.compile(r"^export |build|compile|generate|migrat|prepare|set-?up")
_UNFIT_SCRIPT = re.compile(r"watch|debug|dev|update|snap|\bui\b|^p(?:re|ost)")
# Flags that wait for a person, rewrite snapshots, or measure coverage, whose thresholds a few files would miss.
_WAITING = re.compile(r"--(?:watch(?:All)?|open|inspect-brk)(?:=true)?|watch|dev")
_UNWANTED = re.compile(
    r"--(?:(?:collectC|(?:code-)?c)overage(?:\.enabled)?|onlyChanged|changed|updateSnapshot|update)(?:=true)?"
)
_NAMING_PATHS = re.compile(r"--(?:testPathPatterns?|spec|include)")
_VARIADIC = re.compile(
    r"--(?:projects?|(?:select|ignore)Projects|reporters|roots|setupFiles\w*|testMatch|\w+IgnorePatterns|silent)"
)
_VALUED = re.compile(
    r"-[cfgrRst]|--(?:config|require|import|(?:experimental-)?loader|file|preload|ignore|exclude|root|rootDir|dir"
    r"|reporter|env-file|f?grep|filter|extension|watch-files|test-reporter\S*|import-map|collectCoverageFrom|opts)"
)


class Package(NamedTuple):
    folder: str
    manager: str
    scripts: Mapping[str, str]

    def running(self, script: str) -> str:
        """`bun test` is Bun's own runner, and `pnpm test` takes the flags after it for its own."""
        verb = "task " if self.manager == "deno" else "run " * (script != "test" or self.manager in ("bun", "pnpm"))
        return f"{self.manager} {verb}{shlex.quote(script)}"


class _Found(NamedTuple):
    script: str  # "" if what delegates to it adds words
    words: list[str]  # as they are written
    before: list[str]  # the steps that prepare it within its script
    is_alone: bool  # its script ends in it, and checks nothing else
    outer: Sequence[str] = ()  # the steps that prepare it in the scripts that delegate


def package_at(snapshot: Snapshot, folder: str, is_deno: bool = False) -> Package:
    names, key = (("deno.json", "deno.jsonc"), "tasks") if is_deno else (("package.json",), "scripts")
    tables = (snapshot.cached(data_of, posixpath.join(folder, name)).get(key) for name in names)
    scripts = {
        name: text
        for table in tables
        if isinstance(table, dict)
        for name, value in table.items()
        if isinstance(text := value_at(value, "command") or value, str) and re.fullmatch(r"\w[\w:.-]*", name)
    }
    return Package(folder, "deno" if is_deno else _manager(snapshot, folder), scripts)


def calls_of(snapshot: Snapshot, folder: str, runner: Runner) -> list[Call]:
    """Those of the `test` script first, and then those of the scripts that are most like it."""
    package = snapshot.cached(package_at, folder, runner.name == "deno")
    if not any(re.search(_names_of(runner), text) for text in package.scripts.values()):
        return []
    names = [name for name in package.scripts if not _UNFIT_SCRIPT.search(name)]
    names.sort(key=lambda name: (name != "test", "unit" not in name, not name.startswith("test"), len(name)))
    return [
        _call(snapshot, package, runner, name, found)
        for name in names
        for found in _search(snapshot, package, runner, name, {name})
    ]


def bare_call(snapshot: Snapshot, folder: str, runner: Runner) -> Call:
    launcher = _LAUNCHERS[snapshot.cached(_manager, folder)] * (runner.calls.split()[0] not in _RUNTIMES)
    return Call("", "", False, f"{launcher} {runner.calls}".strip())


def unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word)) if re.search(r"['\"\\]", word) else word
    except ValueError:
        return word


def _manager(snapshot: Snapshot, folder: str) -> str:
    for each in folder_and_above(folder):
        named = str(snapshot.cached(data_of, posixpath.join(each, "package.json")).get("packageManager")).split("@")[0]
        locks = (*_LOCKS.items(), ("package-lock.json", "npm"))
        locked = (manager for lock, manager in locks if snapshot.exists(posixpath.join(each, lock)))
        if manager := named if named in _LAUNCHERS else next(locked, ""):
            return manager
    return "npm"


def _search(snapshot: Snapshot, package: Package, runner: Runner, name: str, seen: set[str]) -> Iterator[_Found]:
    """In a script, and in those that it delegates to."""
    steps = _steps(package.scripts[name])
    before: list[str] = []
    for index, step in enumerate(steps):
        if step[:1] == ["cd"]:
            return
        if delegations := _delegations(package, step):
            for start, script, extra in delegations:
                if script not in seen and len(seen) < MAX_SCRIPTS_FOLLOWED:
                    seen.add(script)
                    for found in _search(snapshot, package, runner, script, seen):
                        found = found._replace(words=[*start, *found.words, *extra], outer=[*before, *found.outer])
                        yield found._replace(script="") if start or extra else found
                if _prepares(script):
                    before = [*before, package.running(script)]
        elif _program_end(runner, step):
            yield _Found(name, step, before, index == len(before) == len(steps) - 1)
        elif step and _prepares(" ".join(step)) and all(map(_is_plain, step)):
            before = [*before, _launched(snapshot, package, step)]


def _steps(script: str) -> list[list[str]]:
    """Its simple commands. What follows a redirection or a comment is no command, and leaves an empty one."""
    steps: list[list[str]] = [[]]
    is_command = True
    for token in _TOKEN.findall(script.strip()) if len(script) <= MAX_SCRIPT_CHARS else ():
        if _SIGN.fullmatch(token):
            if token == ">" and steps[-1][-1:] in (["1"], ["2"]):
                steps[-1].pop()
            steps.append([])
            is_command = token in ("&&", "||", ";", "\n", "(")
            if token.startswith("#"):
                break
        elif is_command:
            steps[-1].append(token)
    return steps


def _prepares(step: str) -> bool:
    return bool(_PREPARATION.search(step) or not _CHECK.search(step))


def _delegations(package: Package, step: list[str]) -> list[tuple[list[str], str, list[str]]]:
    """The scripts that a step runs, each with the words before it and those that it is given."""
    for index, word in enumerate(step):
        rest = [each for each in step[index + 1 :] if each not in ("run", "run-script", "task", "--", "-s", "--silent")]
        if word in ("run-s", "run-p", "npm-run-all"):
            globs = [unquoted(each) for each in rest]
            return [(step[:index], name, []) for glob in globs for name in package.scripts if fnmatchcase(name, glob)]
        is_own_runner = word in _RUNTIMES and step[index + 1 : index + 2] not in (["run"], ["task"])
        if word in _LAUNCHERS and not is_own_runner and rest and rest[0] in package.scripts:
            is_elsewhere = any(re.match(r"--(?:workspace|filter|prefix|recursive)|-ws?$", each) for each in rest)
            return [] if is_elsewhere else [(step[:index], rest[0], rest[1:])]
    return []


def _names_of(runner: Runner) -> str:
    program = runner.calls.split()[0]
    return _ALIASES.get(program, program)


def _program_end(runner: Runner, step: list[str]) -> int:
    """The number of words up to the end of the runner's name, or 0 if the step does not call it."""
    verb = runner.calls.split()[1:]
    for index, word in enumerate(step):
        if re.fullmatch(rf"(?:.*/)?(?:{_names_of(runner)})(?:\.[cm]?js)?", unquoted(word)):
            rest = step[index + 1 :]
            is_a_value = index and step[index - 1] not in ("--", "--bun") and _VALUED.fullmatch(step[index - 1])
            if is_a_value or _ASSIGNMENT.match(word) or word.startswith("-") or step[0] in ("echo", "rm", "rimraf"):
                continue
            if verb == ["--test"] and "--test" in rest:
                return index + 2 + rest.index("--test")
            if rest[: len(verb)] == verb and rest[:1] not in (["bench"], ["typecheck"], ["--clearCache"]):
                return index + 1 + len(verb)
    return 0


def _call(snapshot: Snapshot, package: Package, runner: Runner, origin: str, found: _Found) -> Call:
    end = _program_end(runner, found.words)
    head, arguments = found.words[:end], found.words[end:]
    flags: list[str] = []
    paths: list[str] = []
    waits = is_changed = False
    flag = ""  # the one that the next word may be a value of
    for word in arguments:
        name, _, value = unquoted(word).partition("=")
        is_value = not word.startswith("-") and _is_value(snapshot, package, flag, unquoted(word))
        if not is_value and _waits(runner, word):
            waits = True
        elif not is_value and (_UNWANTED.fullmatch(word) or (word, runner.name) == ("run", "vitest")):
            is_changed |= word != "run"
        elif _NAMING_PATHS.fullmatch(name):
            paths += [value] * bool(value)
        elif runner.target and not word.startswith("-") and not is_value:
            paths.append(unquoted(word))
        elif _is_plain(word):
            flags.append(_quoted(word))
            flag = (word if "=" not in word else "") if not is_value else flag * bool(_VARIADIC.fullmatch(flag))
            continue
        elif is_value and flags[-1:] == [flag]:
            flags.pop()
        flag = ""
    if measuring := next((index for index, word in enumerate(head) if word in ("nyc", "c8")), -1) + 1:
        inner = next((at for at in range(measuring, end) if head[at] in ("node", "cross-env")), None)
        head, is_changed = head[: measuring - 1] + head[inner or end - len(runner.calls.split()) :], True
    hook = f"pre{found.script}"
    hooks = [package.running(hook)] if hook in package.scripts and _prepares(package.scripts[hook]) else []
    program = _launched(snapshot, package, list(filter(_is_plain, head)), runner)
    script = " && ".join([*found.outer, package.running(found.script)]) if found.script and not waits else ""
    takes_files = bool(script) and found.is_alone and not paths and not is_changed
    program = " && ".join([*found.outer, *hooks, *found.before, program])
    is_open = bool(_VARIADIC.fullmatch(flag))
    return Call(origin, script, takes_files, program, tuple(flags), tuple(paths), is_open, arguments[:1] == ["run"])


def _waits(runner: Runner, word: str) -> bool:
    """Mocha's `--ui` is its style of tests, and Jest's `-w` its number of workers."""
    if word in ("--ui", "-w"):
        return runner.name != ("mocha" if word == "--ui" else "jest")
    return bool(_WAITING.fullmatch(word))


def _is_value(snapshot: Snapshot, package: Package, flag: str, word: str) -> bool:
    """After a flag that may be a switch, a word is its value unless it looks like tests."""
    if not flag or _VALUED.fullmatch(flag) or (_VARIADIC.fullmatch(flag) and flag != "--silent"):
        return bool(flag)
    is_like_tests = re.search(r"[*$]|(?:^|[./_-])(?:tests?|specs?)(?:[./_]|$)", word) and word != "spec"
    return not is_like_tests and not is_folder(snapshot, joined(package.folder, word))


def _launched(snapshot: Snapshot, package: Package, step: list[str], runner: Runner | None = None) -> str:
    """Outside its script, a package's program needs a launcher. `npx` would download any other, so it gets none."""
    words = [word for word in step if word != "cross-env"]
    start = next((index for index, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    program = "".join(words[start : start + 1])
    manifest = snapshot.file_at(posixpath.join(package.folder, "package.json"))
    installed = dependencies_of(manifest.path, snapshot.text(manifest)) if manifest else {}
    is_local = (
        (runner and re.fullmatch(_names_of(runner), program))
        or not installed.keys().isdisjoint((program, f"{program}-cli", "typescript" * (program == "tsc")))
        or (re.fullmatch(r"\w[\w-]*", program) and is_near(snapshot, package.folder, f"node_modules/.bin/{program}"))
    )
    launcher = _LAUNCHERS[package.manager].split() if is_local and program not in (*_RUNTIMES, *_LAUNCHERS) else []
    return " ".join([*map(_quoted, words[:start]), *launcher, *map(_quoted, words[start:])])


def _is_plain(word: str) -> bool:
    """Whether it runs no command of its own, and prints on one line."""
    return "$(" not in word and "`" not in word and word.isprintable()


def _quoted(word: str) -> str:
    """A variable is still expanded, as in `NODE_OPTIONS="$NODE_OPTIONS --import tsx"`."""
    if re.search(r"\$\{?\w", word):
        return word
    name = assignment[0] if (assignment := _ASSIGNMENT.match(word)) else ""
    return name + shlex.quote(unquoted(word[len(name) :]))
