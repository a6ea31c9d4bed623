"""The keys of events, jobs and procedures that changed for their senders alone, or for their receivers alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vera.graph.frameworks.channels import Key, rows
from vera.graph.frameworks.requests import SENDING_SCOPES
from vera.impact.breaks.sides import Break, Side, Sides, edge_at
from vera.impact.records import ChangedFile, Contract
from vera.records import VALUE_KINDS, FileEntry
from vera.syntax.languages import languages

MAX_USERS_OF_A_CONSTANT = 20
_KEY = re.compile(rb"""["'`][\w./:@ -]+["'`]|(?<![\w:]):\w+""")


class End(NamedTuple):
    key: Key
    file: FileEntry
    offset: int
    is_sender: bool


def one_sided_keys(sides: Sides) -> Iterator[Break]:
    for old_path, path in dict.fromkeys(pair for file in sides.files for pair in _files_to_compare(sides, file)):
        was, now = _ends_in(sides.before, old_path), _ends_in(sides.after, path)
        lost, gained = _without(was, now), _without(now, was)
        for end in {(each.key.identity, each.is_sender): each for each in lost}.values():
            alike = (each for each in gained if (each.key.channel, each.is_sender) == (end.key.channel, end.is_sender))
            yield from _left_behind(
                sides, end, min(alike, key=lambda each: abs(each.offset - end.offset), default=None)
            )


def _left_behind(sides: Sides, end: End, heir: End | None) -> Iterator[Break]:
    """Nobody has to send an event or to listen for one, so one that is dropped breaks less than one that is renamed."""
    after, key = sides.after, end.key
    if heir and _others(after, heir, not heir.is_sender):
        heir = None  # it has its own other side, so it is no new name for this one
    is_alone = not any(each.file.scope == "source" for each in _others(after, end, end.is_sender))
    if not heir and (end.is_sender or not is_alone):
        return
    place, side = (heir, after) if heir else (end, sides.before)
    line = side.table.code(place.file).line(place.offset)
    contract = Contract(key.channel.via, place.file.path, line, key.text, heir.key.text if heir else "")
    is_certain = is_alone and key.is_telling and (bool(heir) or key.channel.via != "event")
    problem = (
        f"listens for `{key.text}`, which is sent as `{contract.new}` now"
        if end.is_sender
        else f"sends `{key.text}`, which {'nothing' if is_alone else 'one fewer'} receives now"
    )
    for other in _others(after, end, not end.is_sender):
        code = after.table.code(other.file)
        yield Break.of(contract, edge_at(code, other.offset, is_certain, "call" if other.is_sender else "use"), problem)


def _files_to_compare(sides: Sides, file: ChangedFile) -> Iterator[tuple[str, str]]:
    """One that lost a string or a name and sends or receives something, and the users of a constant that did."""
    if file.status == "added" or not file.language or languages()[file.language].category != "code":
        return
    if file.entry and file.entry.scope != "source":
        return
    lines, text = file.old_text.split(b"\n"), sides.after.view.snapshot.text(file.entry) if file.entry else b""
    quoted = (each for line in file.comparison.removed_lines for each in _KEY.findall(lines[line - 1]))
    has_lost_a_key = any(text.count(each) < file.old_text.count(each) for each in quoted)
    if has_lost_a_key or any(edit.gone for edit in file.comparison.edits):
        yield from [(file.old_path, file.path)] * _has_ends(file.old_text)
    for edit in file.comparison.edits if has_lost_a_key else ():
        users = (
            sides.after.table.using(edit.symbol.name)
            if edit.kind == "modified" and edit.symbol.kind in VALUE_KINDS
            else []
        )
        for user in users[:MAX_USERS_OF_A_CONSTANT]:
            if user.scope == "source" and _has_ends(sides.after.view.snapshot.text(user)):
                yield user.path, user.path


def _has_ends(text: bytes) -> bool:
    fields = (
        ("send", "calls"),
        ("receive", "calls"),
        ("receive", "entries"),
        ("receive", "under"),
        ("receive", "methods"),
    )
    words = {each.decode() for each in re.findall(rb"\w+", text)}
    return b"rocedure" in text or any(not words.isdisjoint(rows(*each)) for each in fields)


def _ends_in(side: Side, path: str) -> list[End]:
    """Those whose keys are text. A key that is a definition breaks as any name does."""
    if (file := side.table.file_at(path)) is None:
        return []
    hops, code = side.graph.hops, side.table.code(file)
    ends = [End(key, file, offset, True) for key, _, offset in hops.senders_in(file, 0, file.size)]
    ends += [End(key, file, code.line_start(place.symbol.line), False) for place, key in hops.receivers_in(file)]
    return [each for each in ends if not each.key.home]


def _without(ends: list[End], others: list[End]) -> list[End]:
    """Those whose key the others have less often."""

    def count(among: list[End], end: End) -> int:
        return sum((each.key.identity, each.is_sender) == (end.key.identity, end.is_sender) for each in among)

    return [each for each in ends if count(ends, each) > count(others, each)]


def _others(side: Side, end: End, are_senders: bool) -> list[End]:
    """The senders of an end's key, or its receivers."""
    if are_senders:
        return [End(*each, True) for each in side.graph.hops.senders_of([end.key], SENDING_SCOPES)]
    places = side.graph.hops.receivers_of(end.key, end.file)
    return [End(end.key, file, _registration(side, file, symbol.line, end.key), False) for file, symbol in places]


def _registration(side: Side, file: FileEntry, line: int, key: Key) -> int:
    """Where a receiver's file spells the key, nearest to its line, or else that line."""
    code, start = side.table.code(file), side.table.code(file).line_start(line)
    spelt = [at for at in code.occurrences(key.text.encode()) if code.at(at).kind in ("text", "string", "symbol")]
    return min(spelt, key=lambda at: abs(at - start), default=start)
