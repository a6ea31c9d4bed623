"""One question about a change, from its diff to its commands."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.history import History
from vera.impact.breaks import NEW_SIGNATURE, Break, Breaks
from vera.impact.commands import commands_for
from vera.impact.listing import list_related, list_tests
from vera.impact.measures import Evidence, gather
from vera.impact.overlay import staged_view
from vera.impact.reach import Reach
from vera.impact.records import MOST_URGENT_FIRST, Caller, Change, ChangedSymbol, Impact
from vera.store.filters import FileFilter
from vera.store.protocols import Snapshot
from vera.store.view import View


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
    view, history = staged_view(view, change.staged), read_history()
    # The next page asks the same again.
    latest = view.snapshot.cached(_latest_answer)
    question = (change, history, view.filter, arguments.depth, arguments.symbol_type)
    if found := next((answer for asked, answer in latest if asked == question), None):
        return found
    found = _impact(view, change, history, arguments, deadline)
    latest[:] = [] if deadline.has_passed() or deadline.is_partial else [(question, found)]
    return found


def _latest_answer(snapshot: Snapshot) -> list[tuple[object, Impact]]:
    return []


def _impact(view: View, change: Change, history: History, arguments: ReferenceArguments, deadline: Deadline) -> Impact:
    breaks, reach, evidence, is_partial = investigate(view.snapshot, change, history, arguments.depth, deadline)
    tests, to_run, untested = list_tests(view, evidence, reach)
    callers = [each for each in _callers(breaks, reach) if arguments.wants_symbol(each.symbol)]
    hidden = [each for each in callers if view.hides_as_generated(each.file)]
    left_behind = (each.caller for each in breaks if each.caller.breaks != NEW_SIGNATURE)
    broken = {each.file.path for each in left_behind if each.is_certain}
    return Impact(
        change=change,
        symbols=_symbols(change, breaks),
        callers=[
            each for each in callers if view.admits(each.file) or (each.breaks and view.hides_as_generated(each.file))
        ],
        routes=list(reach.routes.values()),
        tests=tests,
        related=list_related(view, evidence, reach, broken),
        commands=commands_for(view.snapshot, to_run),
        untested=untested,
        generated_callers=list(dict.fromkeys(each.file.path for each in hidden if not each.breaks and each.depth == 1)),
        notices=[*change.notices, *_about_the_walk(reach, is_partial), *_about_history(history)],
    )


def investigate(snapshot: Snapshot, change: Change, history: History, depth: int, deadline: Deadline) -> Findings:
    whole = View(None, snapshot, FileFilter())
    finder, reach = Breaks(whole, change, deadline), Reach(whole, depth, deadline)
    breaks = finder.find()
    reach.walk(change, breaks)
    is_partial = finder.is_partial or any(each.depth < depth and not each.is_implied for each in reach.unfollowed)
    return Findings(breaks, reach, gather(change, reach, history), is_partial)


def _about_the_walk(reach: Reach, is_partial: bool) -> list[str]:
    if is_partial:
        return ["Partial answer: some callers were not searched for. Narrow the change with path."]
    if depth := min((each.depth for each in reach.unfollowed if not each.is_implied), default=0):
        return [f"Callers and routes are complete to depth {depth}, and partial beyond. Raise depth for more."]
    return []


def _about_history(history: History) -> list[str]:
    count = len(history.commits)
    if history.is_shallow:
        used = f"with only {count:,} commit{'s' * (count > 1)} of history" if count else "without history"
        return [f"This is a shallow clone, so files are ranked {used}. `git fetch --unshallow` gets the rest."]
    return [] if count else ["There are no earlier commits to learn from, so files are ranked without history."]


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
        line = reach.evaluator.table.code(caller.file).lines[caller.line - 1]
        yield caller._replace(content=line.decode(errors="replace"))


def _urgency(caller: Caller) -> tuple[object, ...]:
    is_test = caller.file.scope == "tests"
    return not caller.breaks, caller.depth, not caller.is_certain, is_test, caller.file.path, caller.line
