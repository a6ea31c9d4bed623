"""One question about a change, from its diff to its commands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.graph.links import Link
from vera.history import History
from vera.impact.breaks import Break, Sides, find_breaks
from vera.impact.listing import list_related
from vera.impact.measures import Evidence, gather
from vera.impact.overlay import overlaid
from vera.impact.reach import Reach
from vera.impact.records import MOST_URGENT_FIRST, Caller, Change, ChangedSymbol, Edit, Impact, Subject
from vera.impact.selection import Selection
from vera.impact.versions import Versions
from vera.records import CALLABLE_KINDS
from vera.store.filters import FileFilter
from vera.store.protocols import Snapshot
from vera.store.view import View


class Findings(NamedTuple):
    breaks: list[Break]
    reach: Reach
    evidence: Evidence
    is_partial: bool


def impact(
    view: View,
    change: Change,
    versions: Versions,
    read_history: Callable[[str], History],
    arguments: ReferenceArguments,
    deadline: Deadline,
) -> Impact:
    """`view`'s filter applies to the files that are listed. The walk passes through any."""
    if all(each.is_cosmetic for each in change.files):
        return Impact(change, notices=change.notices, is_partial=change.is_partial)
    history = read_history(change.commit)
    # The next page asks the same again.
    latest = view.snapshot.cached(_latest_answer)
    question = (change, history, view.filter, arguments.depth, arguments.symbol_type)
    if found := next((answer for asked, answer in latest if asked == question), None):
        return found
    view = replace(view, snapshot=overlaid(view.snapshot, change.layer, "after"))
    findings = investigate(view.snapshot, change, versions, history, arguments.depth, deadline)
    found = _impact(view, change, findings, history, arguments)
    latest[:] = [] if deadline.has_passed() or deadline.is_partial else [(question, found)]
    return found


def _latest_answer(snapshot: Snapshot) -> list[tuple[object, Impact]]:
    return []


def investigate(
    snapshot: Snapshot, change: Change, versions: Versions, history: History, depth: int, deadline: Deadline
) -> Findings:
    sides = Sides(snapshot, change, versions, deadline)
    breaks = find_breaks(sides)
    is_partial = sides.is_partial or deadline.is_partial
    reach = Reach(View(None, snapshot, FileFilter()), depth, deadline)
    reach.walk(change, breaks)
    return Findings(breaks, reach, gather(change, breaks, reach, history), is_partial)


def _impact(view: View, change: Change, findings: Findings, history: History, arguments: ReferenceArguments) -> Impact:
    breaks, reach, evidence, is_partial = findings
    selection = Selection(view, evidence, reach)
    callers = [each for each in _callers(view, change, breaks, reach) if arguments.wants_symbol(each.symbol)]
    hidden = [each for each in callers if view.hides_as_generated(each.file)]
    broken = {each.edge.file.path for each in breaks if each.edge.is_certain}
    notices = ["Partial answer: some breaks were not searched for. Narrow the change with path."] * is_partial
    return Impact(
        change=change,
        symbols=sorted(
            _symbols(view, change, breaks, selection), key=lambda each: MOST_URGENT_FIRST.index(each.edit.kind)
        ),
        contracts=list(dict.fromkeys(each.contract for each in breaks if each.contract)),
        callers=[each for each in callers if view.admits(each.file) or (each.problem and each in hidden)],
        routes=list(reach.routes.values()),
        tests=selection.tests(),
        related=list_related(view, evidence, reach, broken),
        generated_callers=list(
            dict.fromkeys(each.file.path for each in hidden if not each.problem and each.depth == 1)
        ),
        notices=[*change.notices, *notices, *_about_the_walk(reach, arguments.depth), *_about_history(history)],
        is_partial=is_partial or change.is_partial,
    )


def _about_the_walk(reach: Reach, wanted: int) -> list[str]:
    depth = min((each.depth for each in reach.unfollowed if not each.is_implied), default=None)
    if depth is not None and depth < wanted:
        return ["Partial answer: some callers were not searched for. Narrow the change with path."]
    return [f"Callers, routes and tests are complete to depth {depth}. Raise depth for more."] if depth else []


def _about_history(history: History) -> list[str]:
    count = len(history.commits)
    if history.is_shallow:
        used = f"with only {count:,} commit{'s' * (count > 1)} of history" if count else "without history"
        return [f"This is a shallow clone, so files are ranked {used}. `git fetch --unshallow` gets the rest."]
    return [] if count else ["There are no earlier commits to learn from, so files are ranked without history."]


def _symbols(view: View, change: Change, breaks: Sequence[Break], selection: Selection) -> Iterator[ChangedSymbol]:
    """A symbol that moved with its file is listed only if a use still points at the old place."""
    edits = [(file, edit) for file in change.files for edit in file.comparison.edits]
    homes = {edit.symbol.qualified_name: file.path for file, edit in edits if edit.kind == "added"}
    in_doubt = selection.reached | selection.unfinished
    for file, edit in edits:
        name = edit.symbol.qualified_name
        if edit.kind == "removed":
            yield ChangedSymbol(file.old_path, edit, homes.get(name, ""))
            continue
        subject, is_asked = Subject(file.path, name), file.entry and file.entry.scope == "source"
        is_asked = is_asked and edit.symbol.role != "test"
        is_tested = subject in selection.tested
        is_known = is_tested or (subject not in in_doubt and edit.symbol.kind in CALLABLE_KINDS)
        yield ChangedSymbol(file.path, edit, is_tested=is_tested if is_asked and is_known else None)
    left = {each.subject for each in breaks}
    for file in (each for each in change.files if each.status == "renamed"):
        removed = {edit.symbol.qualified_name for edit in file.comparison.edits if edit.kind == "removed"}
        for symbol in view.snapshot.outline(file.entry).symbols if file.entry else ():
            if Subject(file.old_path, symbol.qualified_name) in left and symbol.qualified_name not in removed:
                yield ChangedSymbol(file.old_path, Edit(symbol, "removed", symbol), file.path)


def _callers(view: View, change: Change, breaks: Sequence[Break], reach: Reach) -> Iterator[Caller]:
    """One for each line, and a line with several breaks once for each."""
    edits = ((file.path, edit) for file in change.files for edit in file.comparison.edits)
    old_names = {
        Subject(path, edit.symbol.qualified_name): edit.gone.qualified_name for path, edit in edits if edit.gone
    }
    broken = [
        Caller(
            edge.file,
            edge.line,
            Link(view, edge).symbol,
            edge.kind,
            old_names.get(subject, subject.name),
            subject,
            1,
            edge.is_certain,
            edge.route,
            problem,
        )
        for edge, subject, problem, _ in breaks
    ]
    taken = {(each.file.path, each.line) for each in broken}
    others = {(each.file.path, each.line): each for each in sorted(reach.callers, key=_urgency, reverse=True)}
    for caller in sorted([*broken, *(each for place, each in others.items() if place not in taken)], key=_urgency):
        line = reach.evaluator.table.code(caller.file).lines[caller.line - 1]
        yield caller._replace(content=line.decode(errors="replace"))


def _urgency(caller: Caller) -> tuple[object, ...]:
    is_test = caller.file.scope == "tests"
    return not caller.problem, caller.depth, not caller.is_certain, is_test, caller.file.path, caller.line
