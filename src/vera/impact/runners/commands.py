"""The shortest commands that run some tests, and all that each of them runs."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from vera.impact.runners.cases import Case, all_of, cases_in, chosen
from vera.impact.runners.folders import files_in, holds, is_under
from vera.impact.runners.projects import home_of, members
from vera.impact.runners.records import Command, Home, Selected, Suite
from vera.impact.runners.spelling import Pick, command_text, filter_regex, targets
from vera.impact.runners.table import Runner, runners
from vera.manifests.imports import folder_and_above
from vera.store.protocols import Snapshot

MAX_CHARS_WITH_NAMES = 700
MAX_TARGET_CHARS = 3000
MAX_FILES_WITH_NAMES = 30  # more would not fit, and each must be parsed
MAX_COMMANDS_OF_A_SUITE = 12


def commands_for(snapshot: Snapshot, selected: Sequence[Selected]) -> list[Command]:
    """In the order of the files. Those that no runner takes are left out."""
    suites: dict[Suite, dict[Home, list[int]]] = defaultdict(dict)
    for file, lines in selected:
        if home := home_of(snapshot, file):
            earlier = suites[home.suite].get(home)
            suites[home.suite][home] = [*(earlier or ()), *lines] if lines and earlier != [] else []
    return distinct(command for suite, files in suites.items() for command in _commands(snapshot, suite, files))


def distinct(commands: Iterable[Command]) -> list[Command]:
    """One script may call several runners."""
    found: dict[str, Command] = {}
    for command in commands:
        found[command.text] = command._replace(tests={**found.get(command.text, command).tests, **command.tests})
    return list(found.values())


def whole_suite(snapshot: Snapshot, suite: Suite) -> Command:
    tests = {home.file.path: () for home in members(snapshot, suite) if home.is_found}
    return Command(command_text(snapshot, suite, suite.runner, []), tests, True)


def _commands(snapshot: Snapshot, suite: Suite, files: dict[Home, list[int]]) -> Iterator[Command]:
    runner = suite.runner
    picks = [
        Pick(home, _cases(snapshot, home, lines if rank < MAX_FILES_WITH_NAMES else (), files))
        for rank, (home, lines) in enumerate(files.items())
    ]
    picks = _with_fewer_names(snapshot, suite, picks)
    is_apart = bool(runner.filter or runner.alone)
    named, rest = [each for each in picks if each.cases and is_apart], [p for p in picks if not (p.cases and is_apart)]
    if not _fits(runner, rest):
        runner = runners().get(runner.merged, runner)
        rest = _merged(snapshot, suite, runner, rest)
    commands = []
    if not _fits(runner, rest) or any(not any(targets(runner, pick)) for pick in rest):
        commands.append(whole_suite(snapshot, suite))
        rest = [pick for pick in rest if not pick.folder and not pick.home.is_found]
    commands += [_command(snapshot, suite, runner, each) for each in _batches(rest, runner.alone == "files")]
    named = [pick for pick in named if not any(pick.home.file.path in each.tests for each in commands)]
    yield from (_command(snapshot, suite, suite.runner, each) for each in _batches(named, bool(runner.alone)))
    yield from commands


def _batches(picks: list[Pick], is_alone: bool) -> list[list[Pick]]:
    return [[pick] for pick in picks] if is_alone or not picks else [picks]


def _cases(snapshot: Snapshot, home: Home, lines: Sequence[int], files: dict[Home, list[int]]) -> Sequence[Case]:
    """Those to name for a file."""
    runner = home.suite.runner
    if not runner.cases or not home.takes_names or not (lines or home.is_part or runner.by_class):
        return ()
    cases = snapshot.cached(cases_in, home)
    is_barred = bool(runner.never) and holds(snapshot.text(home.file), runner.never)
    if lines and not is_barred and (found := chosen(cases, lines)):
        return found
    if runner.by_class:
        return _classes(home, cases)
    if not home.is_part or is_barred:
        return ()
    if home.module:
        return [Case(home.module, 0, range(0), True, cases)]
    sharing = (each for each in _members_near(snapshot, home.suite, [home]) if each.name == home.name)
    return () if all(each == home or files.get(each) == [] for each in sharing) else all_of(cases)


def _classes(home: Home, cases: Sequence[Case]) -> Sequence[Case]:
    """Its classes, where the file's name does not stand for them. A subclass may have no test of its own."""
    stem = posixpath.basename(home.name)
    classes = [case for case in cases if case.can_be_named]
    if [case.names for case in classes] in ([], [(stem,)]):
        return ()
    is_partial = len(classes) < len(cases) and all(case.names != (stem,) for case in classes)
    return [*classes, *[Case((stem,), 0, range(0), True, cases)] * is_partial]


def _with_fewer_names(snapshot: Snapshot, suite: Suite, picks: list[Pick]) -> list[Pick]:
    """Until their command is short, the file with the longest names is run whole."""
    runner = suite.runner

    def whole(pick: Pick) -> Pick:
        is_named = pick.cases and (runner.by_class or pick.home.module)
        return pick._replace(cases=_cases(snapshot, pick.home, (), {}) if is_named else ())

    def size(some: Sequence[Pick]) -> int:
        return len(command_text(snapshot, suite, runner, some))

    shorter = {index: whole(pick) for index, pick in enumerate(picks) if pick.cases}
    savings = {index: size([picks[index]]) - size([pick]) for index, pick in shorter.items() if pick != picks[index]}
    picks = list(picks)
    for index in sorted(savings, key=savings.__getitem__, reverse=True):
        sharing = [picks[index]] if runner.alone else [pick for pick in picks if pick.cases or not runner.filter]
        is_many = runner.alone and sum(bool(pick.cases) for pick in picks) > MAX_COMMANDS_OF_A_SUITE // 2
        if size(sharing) <= MAX_CHARS_WITH_NAMES and not is_many:
            break
        picks[index] = shorter[index]
    if runner.filter and size([pick for pick in picks if pick.cases]) > MAX_TARGET_CHARS:
        return [pick._replace(cases=()) for pick in picks]
    return picks


def _fits(runner: Runner, picks: Sequence[Pick]) -> bool:
    groups = {words for pick in picks for words in targets(runner, pick)}
    is_many = runner.alone == "files" and len(groups) > MAX_COMMANDS_OF_A_SUITE
    return not is_many and sum(len(word) + 1 for words in groups for word in words) <= MAX_TARGET_CHARS


def _merged(snapshot: Snapshot, suite: Suite, runner: Runner, picks: list[Pick]) -> list[Pick]:
    """With folders in the place of their files: first those in which the largest share of the files is wanted."""
    held: dict[str, list[Home]] = defaultdict(list)
    for home in members(snapshot, suite) if runner.folder else ():
        for folder in list(folder_and_above(home.name))[runner.family != "go" : -1] if home.is_found else ():
            held[folder].append(home)
    wanted = {pick.home for pick in picks}
    counts = {folder: count for folder, homes in held.items() if (count := len(wanted.intersection(homes))) > 1}
    while counts and not _fits(runner, picks):
        folder = max(counts, key=lambda each: (counts[each] / len(held[each]), counts[each], each))
        counts = {each: count for each, count in counts.items() if not is_under(each, folder)}
        ending = _ending(snapshot, suite, folder, held[folder]) if "{ending}" in runner.folder[-1] else "-"
        if ending:
            inside = set(held[folder])
            picks = [*(pick for pick in picks if pick.home not in inside), Pick(held[folder][0], (), folder, ending)]
    return picks


def _ending(snapshot: Snapshot, suite: Suite, folder: str, homes: Sequence[Home]) -> str:
    """What the names of a folder's tests end in, and those of its other files do not."""
    name = posixpath.basename(homes[0].name)
    endings = (name[cut:] for cut in range(len(name) + 1))
    ending = next(each for each in endings if all(home.name.endswith(each) for home in homes))
    start, paths = posixpath.join(suite.folder, folder), {home.file.path for home in homes}
    others = (file.path for file in snapshot.files() if is_under(file.path, start) and file.path not in paths)
    return "" if re.search(r"[^\w.-]", ending) or any(path.endswith(ending) for path in others) else ending


def _command(snapshot: Snapshot, suite: Suite, runner: Runner, picks: list[Pick]) -> Command:
    own = {pick.home: pick for pick in picks if not pick.folder}
    regex = filter_regex(runner, cases) if runner.filter and (cases := [c for p in picks for c in p.cases]) else ""
    tests: dict[str, Sequence[str]] = {}
    for home, covering in _covered(snapshot, suite, runner, picks).items():
        if not all(pick.cases for pick in covering):
            tests[home.file.path] = ()
            continue
        named = [case for pick in (covering if not regex else picks) for case in pick.cases]
        if home not in own and not _may_hold(snapshot, home, named):
            continue
        every = [test for case in snapshot.cached(cases_in, home) for test in case.tests()]
        if regex:
            run = [
                test for test in every if holds(runner.nesting.join(test.names), regex) or _is_top(runner, test, regex)
            ]
        else:
            run = [test for test in every if any(_selects(runner, case, test) for case in named)]
        if run or home in own:
            label = (lambda names: names[-1]) if runner.cases == "blocks" else ".".join
            names = [label(test.names[len(home.module) :]) for test in run]
            tests[home.file.path] = list(dict.fromkeys(names)) if len(run) < len(every) else ()
    return Command(command_text(snapshot, suite, runner, picks), tests, False)


def _is_top(runner: Runner, test: Case, regex: str) -> bool:
    """An anchored filter is for one name: that of the method, or of the outermost group."""
    return runner.regex.startswith("^") and holds(test.names[0 if runner.depth == 1 else -1], regex)


def _selects(runner: Runner, case: Case, test: Case) -> bool:
    if runner.cases == "blocks":
        return test.line in case.lines
    if runner.loose:
        return runner.nesting.join(case.names) in runner.nesting.join(test.names)
    return test.names[: len(case.names)] == case.names


def _may_hold(snapshot: Snapshot, home: Home, cases: Iterable[Case]) -> bool:
    """Quicker than to find its tests."""
    text = snapshot.text(home.file) + home.file.path.encode(errors="replace")
    return any(case.names[-1].encode() in text for case in cases)


def _covered(snapshot: Snapshot, suite: Suite, runner: Runner, picks: list[Pick]) -> dict[Home, list[Pick]]:
    """The files that some targets name, each with the picks that name it."""
    covered: dict[Home, list[Pick]] = {pick.home: [pick] for pick in picks if not pick.folder}
    is_by_path = all(pick.home.name == pick.home.path and not pick.folder for pick in picks)
    if is_by_path and not runner.loose:
        return covered
    key = posixpath.basename if runner.by_class else str
    by_name: dict[str, list[Pick]] = defaultdict(list)
    for pick in picks:
        by_name[f"{pick.folder}/" if pick.folder else key(pick.home.name)].append(pick)
    has_folders = any(pick.folder for pick in picks)
    for home in members(snapshot, suite) if has_folders else _members_near(snapshot, suite, list(covered)):
        name = key(home.name)
        # Django and pytest are given the folder of a file whose own name they cannot read.
        holders = [] if runner.family != "python" else list(folder_and_above(name))[1:]
        folders = [f"{each}/" for each in folder_and_above(home.name)] + holders if home.is_found else []
        names = [each for each in by_name if each.lower() in name.lower()] if runner.loose else [name]
        if found := [pick for each in {*names, *folders} for pick in by_name.get(each, ())]:
            covered[home] = found
    return covered


def _members_near(snapshot: Snapshot, suite: Suite, homes: Sequence[Home]) -> Iterator[Home]:
    """At least those that share a name with these. A Go package is one folder."""
    if suite.runner.family != "go":
        return members(snapshot, suite)
    folders = dict.fromkeys(home.file.folder for home in homes)
    return (each for folder in folders for each in members(snapshot, suite, files_in(snapshot, folder, ".*")))
