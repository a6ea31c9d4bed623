"""One question about a change, from its diff to its commands."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.history import History
from vera.impact.breaks import Break, Breaks
from vera.impact.commands import commands_for, is_runnable
from vera.impact.measures import Evidence, gather
from vera.impact.ranking import Question, scores
from vera.impact.reach import Reach
from vera.impact.records import MOST_URGENT_FIRST, Caller, Change, ChangedSymbol, Impact, RankedFile
from vera.records import FileEntry
from vera.store.protocols import FileFilter, Snapshot
from vera.store.view import View
from vera.syntax.languages import languages

MIN_LISTED = 10
MAX_REASONS = 3
MAX_OTHER_FILES = 5  # docs and configuration
# A file whose chance of being the one is below this is listed only to make up the ten.
MIN_CHANCE = 0.01
# Beside those that reach the change, the likeliest tests are run until their chances add up to this.
COVERED_CHANCE = 0.9
MAX_GUESSES_RUN = 3
NOT_ALL_SEARCHED = "Partial answer: some callers were not searched for. Narrow the change with path."


class Findings(NamedTuple):
    breaks: list[Break]
    reach: Reach
    evidence: Evidence
    is_partial: bool


def impact(
    view: View, change: Change, read_history: Callable[[], History], arguments: ReferenceArguments, deadline: Deadline
) -> Impact:
    """`view`'s filter applies to the files that are listed. The walk passes through any."""
    if all(each.is_cosmetic for each in change.files):
        return Impact(change, notices=change.notices)
    history = read_history()
    breaks, reach, evidence, is_partial = investigate(view.snapshot, change, history, arguments.depth, deadline)
    tests, to_run = _tests(view, evidence, reach)
    callers = _callers(breaks, reach)
    return Impact(
        change=change,
        symbols=_symbols(change, breaks),
        callers=[each for each in callers if view.admits(each.file) and arguments.wants_symbol(each.symbol)],
        routes=reach.routes,
        tests=tests,
        related=_related(view, evidence, reach),
        commands=commands_for(view.snapshot, to_run),
        notices=[*change.notices, *[NOT_ALL_SEARCHED] * is_partial, *_about_history(history)],
    )


def investigate(snapshot: Snapshot, change: Change, history: History, depth: int, deadline: Deadline) -> Findings:
    whole = View(None, snapshot, FileFilter())
    finder, reach = Breaks(whole, change, deadline), Reach(whole, depth, deadline)
    breaks = finder.find()
    reach.walk(change, breaks)
    is_partial = finder.is_partial or any(each.depth < depth and not each.is_implied for each in reach.unfollowed)
    return Findings(breaks, reach, gather(change, reach, history), is_partial)


def _about_history(history: History) -> list[str]:
    count = len(history.commits)
    if history.is_shallow:
        used = f"with only {count:,} commit{'s' * (count > 1)} of history" if count else "without history"
        return [f"This is a shallow clone, so files are ranked {used}. `git fetch --unshallow` gets the rest."]
    return [] if count else ["There are no earlier commits to learn from, so files are ranked without history."]


def candidates(question: Question, evidence: Evidence, reach: Reach) -> list[FileEntry]:
    """A source file counts among the tests too, if a test inside it reaches the change."""
    changed = {each.path for each in evidence.changed}
    if question == "related":
        return [file for file in evidence.candidates() if file.scope != "tests" and file.path not in changed]
    inline = {path for path, touches in reach.touches.items() if any(touch.test for touch in touches)}
    tests = (file for file in evidence.candidates() if file.scope == "tests" and file.path not in changed)
    return [file for file in tests if is_code(file)] + [
        file for file in evidence.candidates() if file.scope != "tests" and file.path in inline
    ]


def is_code(file: FileEntry) -> bool:
    return file.scope != "docs" and languages()[file.language].category == "code"


def _symbols(change: Change, breaks: Sequence[Break]) -> list[ChangedSymbol]:
    """A symbol that moved with its file is listed only if a use still points at the old place."""
    edits = [(file, edit) for file in change.files for edit in file.comparison.edits]
    homes = {edit.symbol.qualified_name: file.path for file, edit in edits if edit.kind == "added"}
    found = [
        ChangedSymbol(file.old_path, symbol, kind, homes.get(symbol.qualified_name, ""))
        if kind == "removed"
        else ChangedSymbol(file.path, symbol, kind)
        for file, (symbol, kind) in edits
    ]
    moved = (each for each in breaks if each.caller.breaks == "was moved")
    found += dict.fromkeys(ChangedSymbol(each.file.old_path, each.symbol, "removed", each.file.path) for each in moved)
    return sorted(found, key=lambda each: MOST_URGENT_FIRST.index(each.kind))


def _callers(breaks: Sequence[Break], reach: Reach) -> Iterator[Caller]:
    first: dict[tuple[str, int], Caller] = {}
    for caller in sorted([*(each.caller for each in breaks), *reach.callers], key=_urgency):
        first.setdefault((caller.file.path, caller.line), caller)
    for caller in first.values():
        line = reach.resolver.table.code(caller.file).lines[caller.line - 1]
        yield caller._replace(content=line.decode(errors="replace"))


def _urgency(caller: Caller) -> tuple[object, ...]:
    is_test = caller.file.scope == "tests"
    return not caller.breaks, caller.depth, not caller.is_certain, is_test, caller.file.path, caller.line


def _tests(view: View, evidence: Evidence, reach: Reach) -> tuple[list[RankedFile], list[FileEntry]]:
    """Those to list, and those to run. A test that the change itself edited comes first."""
    edited = [each for each in evidence.changed if each.entry and view.admits(each.entry)]
    own = [each.entry for each in edited if each.entry and each.entry.scope == "tests" and is_runnable(each.entry)]
    found = [RankedFile(file.path, 1.0, ["is part of the change"], is_guess=False) for file in own]
    own += [
        each.entry
        for each in edited
        if each.entry and any(edit.symbol.role == "test" for edit in each.comparison.edits)
    ]
    to_run, covered = list(own), 0.0
    for file, chance in _by_chance("tests", evidence, list(filter(view.admits, candidates("tests", evidence, reach)))):
        is_linked = "reach" in evidence.reasons[file.path]
        if is_linked or len(found) < MIN_LISTED or chance >= MIN_CHANCE:
            names = [touch.test for touch in reach.touches.get(file.path, ()) if touch.test]
            found.append(ranked := _ranked(evidence, file, chance)._replace(test_names=list(dict.fromkeys(names))))
            if is_linked or (covered < COVERED_CHANCE and not ranked.is_guess):
                to_run.append(file)
        covered += chance
    guesses = [evidence.files[each.path] for each in found[:MAX_GUESSES_RUN]]
    return found, list(dict.fromkeys(to_run if any(map(is_runnable, to_run)) else guesses))


def _related(view: View, evidence: Evidence, reach: Reach) -> list[RankedFile]:
    """Code first. The weights were fitted on code, so another file is listed only for a firm reason."""
    files = list(filter(view.admits, candidates("related", evidence, reach)))
    code = _by_chance("related", evidence, list(filter(is_code, files)))
    likely = [each for position, each in enumerate(code) if position < MIN_LISTED or each[1] >= MIN_CHANCE]
    others = _by_chance("related", evidence, [file for file in files if not is_code(file)])
    firm = (_ranked(evidence, file, 0.0) for file, _ in others[:MIN_LISTED])
    return [
        *(_ranked(evidence, *each) for each in likely),
        *[each for each in firm if not each.is_guess][:MAX_OTHER_FILES],
    ]


def _by_chance(question: Question, evidence: Evidence, files: Sequence[FileEntry]) -> list[tuple[FileEntry, float]]:
    found = scores(question, (evidence.measures[file.path] for file in files))
    best = max(found, default=0.0)
    odds = [math.exp(score - best) for score in found]
    total = math.fsum(odds)
    chances = zip(files, (each / total for each in odds), strict=True)
    return sorted(chances, key=lambda pair: (-round(pair[1], 9), pair[0].path))


def _ranked(evidence: Evidence, file: FileEntry, chance: float) -> RankedFile:
    reasons = evidence.reasons[file.path].values()
    text = evidence.snapshot.text(file) if any(each.quote for each in reasons) else b""
    true = sorted((each for each in reasons if each.quote in text), key=lambda each: each.is_guess)
    firm = [each for each in true if not each.is_guess]
    shown = list(dict.fromkeys(each.text for each in (firm or true)[:MAX_REASONS]))
    return RankedFile(file.path, chance, shown or [f"one of the larger {file.scope} files"], is_guess=not firm)
