"""Which tests and related files to list, and which tests to run."""

import math
from collections.abc import Collection, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from vera.impact.commands import is_runnable
from vera.impact.measures import Evidence
from vera.impact.ranking import Question, scores
from vera.impact.reach import Reach, Touch
from vera.impact.records import RankedFile
from vera.records import CALLABLE_KINDS, FileEntry
from vera.store.view import View
from vera.syntax.languages import languages

MIN_LISTED = 10
MAX_REASONS = 3
MAX_OTHER_FILES = 5  # docs and configuration
# A file whose chance of being the one is below this is listed only to make up the ten.
MIN_CHANCE = 0.01
# Beside those that reach the change, the likeliest tests are run until their chances add up to this.
COVERED_CHANCE = 0.9
# However likely the first test is, those just after it are run too, if there is a firm reason for them.
MIN_FIRM_RUN = 3
MAX_GUESSES_RUN = 3


class Tests(NamedTuple):
    listed: list[RankedFile]
    to_run: list[FileEntry]
    untested: list[str]  # the edited functions from which the walk came to no test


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


def list_tests(view: View, evidence: Evidence, reach: Reach) -> Tests:
    """A test file that the change itself edited comes first."""
    runs = partial(is_runnable, evidence.snapshot)
    to_run = [file for file in _edited_tests(evidence) if view.admits(file)]
    edited = [file for file in to_run if file.scope == "tests"]
    listed = [RankedFile(file.path, 1.0, ["is part of the change"], is_guess=False) for file in edited]
    files = list(filter(view.admits, candidates("tests", evidence, reach)))
    touches = _touches_of_tests(evidence, reach)
    tested = {touch.step.origin for _, touch in touches if touch.is_certain and not touch.step.is_implied}
    # For a part of the change that no test surely calls, those that may are run too.
    reaching = {path for path, touch in touches if not touch.step.is_implied or touch.step.origin not in tested}
    untested = _edited_functions(evidence, but={touch.step.origin for _, touch in touches})
    covered = 0.0
    for file, chance in _by_chance("tests", evidence, files):
        if file.path in reaching or len(listed) < MIN_LISTED or chance >= MIN_CHANCE:
            names = dict.fromkeys(touch.test for touch in reach.touches.get(file.path, ()) if touch.test)
            ranked = _ranked(evidence, file, chance)._replace(test_names=list(names))
            is_likely = covered < COVERED_CHANCE and (untested or not ranked.is_guess)
            if file.path in reaching or is_likely or (len(listed) < MIN_FIRM_RUN and not ranked.is_guess):
                to_run.append(file)
            listed.append(ranked._replace(is_guess=ranked.is_guess and file.path not in reaching))
        covered += chance
    if not any(map(runs, to_run)):
        to_run = list(islice(filter(runs, (evidence.files[each.path] for each in listed)), MAX_GUESSES_RUN))
    return Tests(listed, to_run, untested if listed else [])


def list_related(view: View, evidence: Evidence, reach: Reach, broken: Collection[str]) -> list[RankedFile]:
    """The `broken` files have to change, so they come first.

    The weights were fitted on code, so another file is listed only for a firm reason.
    """
    files = list(filter(view.admits, candidates("related", evidence, reach)))
    code = _by_chance("related", evidence, list(filter(is_code, files)))
    code = [(file, 1.0 if file.path in broken else chance) for file, chance in code]
    code.sort(key=lambda pair: pair[0].path not in broken)
    likely = code[:MIN_LISTED] + [(file, chance) for file, chance in code[MIN_LISTED:] if chance >= MIN_CHANCE]
    others = _by_chance("related", evidence, [file for file in files if not is_code(file)])
    firm = [each for file, _ in others[:MIN_LISTED] if not (each := _ranked(evidence, file, 0.0)).is_guess]
    return [_ranked(evidence, *each) for each in likely] + firm[:MAX_OTHER_FILES]


def _edited_tests(evidence: Evidence) -> list[FileEntry]:
    return [
        file
        for each in evidence.changed
        if (file := each.entry)
        and is_runnable(evidence.snapshot, file)
        and (file.scope == "tests" or any(edit.symbol.role == "test" for edit in each.comparison.edits))
    ]


def _touches_of_tests(evidence: Evidence, reach: Reach) -> list[tuple[str, Touch]]:
    return [
        (path, touch)
        for path, touches in reach.touches.items()
        if (file := evidence.files.get(path)) and is_runnable(evidence.snapshot, file)
        for touch in touches
        if touch.test or file.scope == "tests"
    ]


def _edited_functions(evidence: Evidence, but: set[str]) -> list[str]:
    return [
        symbol.qualified_name
        for file in evidence.changed
        if file.entry and file.entry.scope == "source"
        for symbol, kind in file.comparison.edits
        if kind != "removed" and symbol.kind in CALLABLE_KINDS and symbol.role != "test"
        if symbol.qualified_name not in but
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
    true = [each for each in reasons if each.quote in text]
    firm = [each for each in true if not each.is_guess]
    shown: list[str] = []
    for reason in firm or true:
        is_said = any(f"{reason.quote.decode(errors='replace')}`" in each for each in shown) and reason.quote
        shown += [] if is_said or reason.text in shown else [reason.text]
    fallback = f"one of the larger {'test' if file.scope == 'tests' else 'source'} files"
    return RankedFile(file.path, chance, shown[:MAX_REASONS] or [fallback], is_guess=not firm)
