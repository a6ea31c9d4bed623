"""Which tests to run, and where Vera cannot tell."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property, partial

from vera.impact.listing import MIN_CHANCE, MIN_LISTED, by_chance, candidates, ranked
from vera.impact.measures import Evidence
from vera.impact.reach import IMPLIED, POSSIBLE, SURE, Reach, Touch
from vera.impact.records import RankedFile, Subject, Tests
from vera.impact.runners import Command, Selected, commands_for, is_runnable, suites_for
from vera.records import FileEntry
from vera.store.view import View

# A test that the walk did not come to is run if it ranks so high, and there is a firm reason for it.
MAX_RANK_TO_RUN = 3
# Where the walk came to no test from a part of the change, the likeliest are run until their chances add up to this.
COVERED_CHANCE = 0.9
MAX_RANK_IN_DOUBT = 5


class Selection:
    def __init__(self, view: View, evidence: Evidence, reach: Reach) -> None:
        self._view, self._evidence, self._reach = view, evidence, reach
        self._is_runnable = partial(is_runnable, evidence.snapshot)
        touches = [
            (file, touch)
            for path, touches in reach.touches.items()
            if (file := evidence.files.get(path)) and self._is_runnable(file)
            for touch in touches
            if touch.test or file.scope == "tests"
        ]
        strengths = reach.origins_of(
            (each.step, min(each.step.strength, SURE if each.is_certain else POSSIBLE)) for _, each in touches
        )
        self._sure, self.tested, self.reached = (
            {origin for origin, strength in strengths.items() if strength >= least}
            for least in (SURE, POSSIBLE, IMPLIED)
        )
        self.unfinished = set(reach.origins_of((step, IMPLIED) for step in reach.unfollowed))
        # For a part of the change that no test surely calls, those that may are run too.
        self._touches = [
            pair for pair in touches if not pair[1].step.is_implied or pair[1].step.origin not in self._sure
        ]

    def tests(self) -> Tests:
        snapshot, listed, untraced = self._evidence.snapshot, self._listed(), self._reach.untraced
        doubts, lines = list(dict.fromkeys(self._doubts())), self._lines_by_file()
        likely = _likely(listed, is_in_doubt=not self.reached.issuperset(doubts)) if lines else ()
        lines |= {file: [] for each in likely if (file := self._evidence.files[each.path]) not in lines}
        whole = suites_for(snapshot, untraced) if untraced else []
        order = {each.path: rank for rank, each in enumerate(listed)}
        rest = (file for file in lines if not any(file.path in each.tests for each in whole))
        selected = [Selected(file, lines[file]) for file in sorted(rest, key=lambda file: order.get(file.path, 0))]
        suites = suites_for(snapshot, [each.file_path for each in doubts]) if doubts else []
        commands = [*whole, *commands_for(snapshot, selected)] or suites
        return Tests(
            listed=_with_what_runs(listed, commands),
            commands=[each.text for each in commands],
            suites=[each.text for each in (suites or commands) if each.is_suite],
            doubts=[each.name for each in doubts],
        )

    def _listed(self) -> list[RankedFile]:
        """A test file that the change itself edited comes first."""
        evidence, reaching = self._evidence, {file.path for file, _ in self._touches}
        edited = (file for file in self._edited if file.scope == "tests")
        listed = [RankedFile(file.path, 1.0, ["is part of the change"], is_guess=False) for file in edited]
        files = list(filter(self._view.admits, candidates("tests", evidence, self._reach)))
        for file, chance in by_chance("tests", evidence, files):
            if file.path in reaching or len(listed) < MIN_LISTED or chance >= MIN_CHANCE:
                names = dict.fromkeys(touch.test for touch in self._reach.touches.get(file.path, ()) if touch.test)
                found = ranked(evidence, file, chance)
                listed.append(
                    found._replace(test_names=list(names), is_guess=found.is_guess and file.path not in reaching)
                )
        return listed

    @cached_property
    def _edited(self) -> list[FileEntry]:
        return [
            file
            for each in self._evidence.changed
            if (file := each.entry) and self._view.admits(file) and self._is_runnable(file)
            if file.scope == "tests" or any(edit.symbol.role == "test" for edit in each.comparison.edits)
        ]

    def _lines_by_file(self) -> dict[FileEntry, list[int]]:
        """At which each is reached, or none for all its tests. A helper's line counts through those that call it.

        Only a part of the change that some test surely calls is followed well enough to leave out the others.
        """
        lines: dict[FileEntry, set[int]] = defaultdict(set, {file: {0} for file in self._edited})
        for file, touch in self._touches:
            if self._view.admits(file) and not self._is_passed_on(file, touch):
                lines[file].add(touch.line if touch.step.origin in self._sure else 0)
        return {file: [] if 0 in own else sorted(own) for file, own in lines.items()}

    def _is_passed_on(self, file: FileEntry, touch: Touch) -> bool:
        return bool(touch.holder and (file.path, touch.holder.qualified_name) in self._reach.passed_on)

    def _doubts(self) -> Iterator[Subject]:
        """The parts of the change that no test is known to call."""
        yield from (Subject(path, path) for path in self._reach.untraced)
        for file in self._evidence.changed:
            if file.entry and (file.entry.scope == "docs" or file.entry in self._edited):
                continue
            edits = (each for each in file.comparison.edits if each.kind in ("signature", "modified"))
            edited = [Subject(file.path, each.symbol.qualified_name) for each in edits if each.symbol.role != "test"]
            if not any(each.file_path in (file.path, file.old_path) for each in self._sure):
                yield from edited if len(edited) == len(file.comparison.edits) == 1 else [Subject(file.path, file.path)]
            else:
                yield from (each for each in edited if each not in self._sure)


def _likely(listed: list[RankedFile], *, is_in_doubt: bool) -> Iterator[RankedFile]:
    covered = 0.0
    for rank, each in enumerate(listed):
        is_worth_a_guess = is_in_doubt and rank < MAX_RANK_IN_DOUBT and covered < COVERED_CHANCE
        if is_worth_a_guess or (rank < MAX_RANK_TO_RUN and not each.is_guess):
            yield each
        covered += each.score % 1  # an edited test's says nothing of the others


def _with_what_runs(listed: list[RankedFile], commands: Collection[Command]) -> list[RankedFile]:
    """A command may run more files than it was given, as one for a package does."""
    run = {path: None for each in commands for path in each.tests}
    named = {path: None for each in commands if not each.is_suite for path in each.tests}
    known = {each.path for each in listed}
    further = (RankedFile(path, 0.0, ["runs with the others"], is_guess=True) for path in named if path not in known)
    return [each._replace(is_run=each.path in run) for each in (*listed, *further)]
