"""The text of one command."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from vera.impact.runners.cases import Case
from vera.impact.runners.records import Call, Home, Suite
from vera.impact.runners.table import Runner
from vera.manifests.imports import folder_and_above
from vera.store.protocols import Snapshot

# What `cross-env` drops from its arguments, or a package manager quotes wrongly.
_LOST_IN_A_SCRIPT = re.compile(r"""['"`\\]|\$[\w({]""")


class Pick(NamedTuple):
    """A test file, or with `folder` all those in a folder."""

    home: Home
    cases: Sequence[Case] = ()  # none for all that its name runs
    folder: str = ""
    ending: str = ""


def command_text(snapshot: Snapshot, suite: Suite, runner: Runner, picks: Sequence[Pick]) -> str:
    """Without picks, that of the suite."""
    groups = dict.fromkeys(words for pick in picks for words in targets(runner, pick))
    words = [word for group in groups for word in group]
    words = [runner.prefix + runner.join.join(words)] if runner.join and words else words
    selection = _filter(runner, [case for pick in picks for case in pick.cases])
    template = (runner.several if len(picks) > 1 else "" if picks else runner.whole) or runner.command
    fields = {"options": suite.options, "targets": shlex.join(words), "filter": shlex.join(selection)}
    fields["program"] = "" if suite.call else _program(snapshot, suite)
    given = suite.call.flags if suite.call else ()
    text = " ".join(filter(None, (word.format(**fields) for word in template.split() if word not in given)))
    if suite.call:
        text = _called(suite.call, text, [*words, *selection], is_whole=not picks)
    return f"(cd {shlex.quote(_as_path(suite.folder))} && {text})" if suite.folder else text


def targets(runner: Runner, pick: Pick) -> list[tuple[str, ...]]:
    name = _escaped(runner, pick.folder or pick.home.name).replace("/", runner.slash)
    templates = runner.folder if pick.folder else runner.case if pick.cases and runner.case else runner.target
    if name and templates and templates[0].startswith("{name}") and runner.family not in ("rust", "jvm", "swift"):
        name = _as_path(name) if not runner.loose or name.startswith("-") else name
    last = posixpath.basename(pick.home.name).partition(".")[0]
    lines = ":".join(str(case.line) for case in pick.cases)
    cases = [{"id": runner.nesting.join(each.names), "line": each.line} for each in pick.cases if runner.case] or [{}]
    fields = {"name": name, "last": last, "lines": lines, "ending": pick.ending}
    return [tuple(filter(None, (word.format(**fields, **case) for word in templates))) for case in cases]


def filter_regex(runner: Runner, cases: Sequence[Case]) -> str:
    """What a runner's filter matches in the full names of tests."""
    is_literal = "{each}" in "".join(runner.filter)
    patterns = _patterns(runner, cases, is_literal=is_literal)
    regex = runner.regex.format("|".join(map(re.escape, patterns) if is_literal else patterns))
    return f"({regex})" if regex[0] in "-/" else regex


def _filter(runner: Runner, cases: Sequence[Case]) -> list[str]:
    if not cases or not runner.filter:
        return []
    *flags, last = runner.filter
    if "{each}" in last:
        return [*flags, *(last.format(each=each) for each in _patterns(runner, cases, is_literal=True))]
    return [*flags, last.format(regex=filter_regex(runner, cases))]


def _patterns(runner: Runner, cases: Sequence[Case], *, is_literal: bool) -> list[str]:
    patterns = (
        (runner.test if case.inner is None else runner.group).format(
            name=case.names[-1] if is_literal else _as_regex(case.names[-1]), id=runner.nesting.join(case.names)
        )
        for case in cases
    )
    return list(dict.fromkeys(patterns))


def _as_regex(text: str) -> str:
    """A dot stands for each sign. A backslash before it would be doubled by `pnpm run`, and dropped by `deno task`."""
    return re.sub(r"""['"`$\\^*+?()\[\]{}|]""", ".", text)


def _escaped(runner: Runner, name: str) -> str:
    if runner.escape == "glob":
        return re.sub(r"[()\[\]{}*!,\\]", "?", name)
    return re.sub("^-", "[-]", _as_regex(name)) if runner.escape == "regex" else name


def _as_path(path: str) -> str:
    """A program would read a leading `-` as an option, and some read `@` or `+` so too."""
    return path if path[0].isalnum() or path[0] in "_." else f"./{path}"


def _program(snapshot: Snapshot, suite: Suite) -> str:
    for marker, program in suite.runner.program:
        for steps, folder in enumerate(folder_and_above(suite.folder)):
            if not marker or snapshot.exists(posixpath.join(folder, marker)):
                return program.format(up="../" * steps or "./")
    return ""


def _called(call: Call, arguments: str, words: Sequence[str], *, is_whole: bool) -> str:
    """Through the package's script if that can be, and else as the script would call it."""
    is_swallowed = call.is_open and not arguments.startswith("--")
    is_lost = any(map(_LOST_IN_A_SCRIPT.search, words))
    if call.script and is_whole and (not arguments or call.is_single_run):
        return call.script
    if call.takes_files and not is_swallowed and not is_lost:
        return f"{call.script}{' --' * call.script.rpartition('&& ')[2].startswith('npm ')} {arguments}".strip()
    flags = " ".join(call.flags)
    paths = shlex.join(call.paths) if is_whole else ""
    parts = (arguments, paths, flags) if call.is_open else (flags, arguments, paths)
    return " ".join(filter(None, (call.program, *parts)))
