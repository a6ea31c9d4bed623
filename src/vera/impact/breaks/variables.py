"""Environment variables that changed in the code that reads them alone, or in the files that set them alone."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from vera.graph.frameworks.records import EnvRead
from vera.impact.breaks.sides import Break, Sides, edge_at
from vera.impact.records import ChangedFile, Contract
from vera.records import FileEntry
from vera.syntax.languages import languages

KIND = "environment variable"
_UPPER_CASE = re.compile(rb"\b[A-Z][A-Z\d_]{2,}\b")
# As in an env file, a Dockerfile, a script, a compose file, a workflow or a pod
_SETTING = re.compile(
    rb"""^[ \t]*(?:(?:export|ENV|-)[ \t]+|Environment=)?["']?([A-Z][A-Z\d_]{2,})["']?[ \t]*(?:=|:(?:\s|$))"""
    rb"""|^[ \t]*(?:ENV|-?[ \t]*name:)[ \t]+["']?([A-Z][A-Z\d_]{2,})\b"""
)


def one_sided_variables(sides: Sides) -> Iterator[Break]:
    for file in (each for each in sides.files if each.status in ("modified", "renamed") and each.entry):
        assert file.entry
        text = sides.after.view.snapshot.text(file.entry)
        if _may_set(file.entry):
            yield from _no_longer_set(sides, file, _settings(file.old_text), _settings(text))
        lost = set(_UPPER_CASE.findall(file.old_text)).difference(_UPPER_CASE.findall(text))
        has_lost_a_field = any(edit.gone and edit.symbol.kind == "field" for edit in file.comparison.edits)
        if file.entry.scope == "source" and (lost or has_lost_a_field) and sides.after.table.marked("env"):
            yield from _no_longer_read(sides, file, lost)


def _no_longer_read(sides: Sides, file: ChangedFile, lost: set[bytes]) -> Iterator[Break]:
    """A setting that is left over does no harm, unless the code now asks for another in its place."""
    if file.entry not in sides.after.table.marked("env") and not any(_setters(sides, each.decode()) for each in lost):
        return
    was, now = (
        {each.site.value: each for each in side.graph.env_reads() if each.file.scope == "source"}
        for side in (sides.before, sides.after)
    )
    lost_reads, gained = (
        {name: ours[name] for name in ours.keys() - theirs} for ours, theirs in ((was, now), (now, was))
    )
    for name, new in _renamed(
        *({name: each.site.line for name, each in reads.items()} for reads in (lost_reads, gained))
    ):
        updated = {home for home, _ in _setters(sides, new)}
        contract = Contract(KIND, gained[new].file.path, gained[new].site.line, name, new)
        for code, line in (
            (sides.after.table.code(home), line) for home, line in _setters(sides, name) if home not in updated
        ):
            # Another program may read the old one, if the file spells it again.
            is_certain = not updated and sum(name.encode() in each for each in code.lines) == 1
            edge = edge_at(
                code, code.line_start(line), is_certain and gained[new].file.path == lost_reads[name].file.path
            )
            yield Break.of(contract, edge, f"sets `{name}`, which is read as `{new}` now")


def _no_longer_set(sides: Sides, file: ChangedFile, was: dict[str, int], now: dict[str, int]) -> Iterator[Break]:
    lost = {name: line for name, line in was.items() if name not in now and _reads(sides, name)}
    unread = {name: line for name, line in now.items() if lost and name not in was and not _reads(sides, name)}
    renamed = dict(_renamed(lost, unread))
    for name in sorted(lost):
        new, is_set_elsewhere = renamed.get(name, ""), bool(_setters(sides, name))
        contract = Contract(KIND, file.path, unread[new] if new else lost[name], name, new)
        problem = f"reads `{name}`, which is " + (f"set as `{new}` now" if new else "no longer set")
        for read in _reads(sides, name):
            if new or (read.default is None and not is_set_elsewhere):
                code = sides.after.table.code(read.file)
                edge = edge_at(code, code.line_start(read.site.line), bool(new) and not is_set_elsewhere)
                yield Break.of(contract, edge, problem)


def _renamed(lost: Mapping[str, int], gained: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Each old name with the new one that is on its line, or else spelt much like it."""
    for name, line in sorted(lost.items()):
        in_place = sorted(new for new in gained if gained[new] == line)
        yield from (
            (name, new) for new in get_close_matches(name, in_place, 1, 0) or get_close_matches(name, gained, 1)
        )


def _reads(sides: Sides, name: str) -> list[EnvRead]:
    return [each for each in sides.after.graph.env_reads() if each.site.value == name and not _may_set(each.file)]


def _setters(sides: Sides, name: str) -> list[tuple[FileEntry, int]]:
    files = filter(_may_set, sides.after.table.holding(name.encode()))
    settings = ((file, _settings(sides.after.view.snapshot.text(file))) for file in files)
    return [(file, found[name]) for file, found in settings if name in found]


def _settings(text: bytes) -> dict[str, int]:
    """The line on which a text first sets each variable."""
    lines = reversed(list(enumerate(map(_SETTING.match, text.split(b"\n")), 1)))
    return {(found[1] or found[2]).decode(): number for number, found in lines if found}


def _may_set(file: FileEntry) -> bool:
    language = languages()[file.language]
    is_config = language.category == "data" or language.name in ("bash", "zsh", "dockerfile", "makefile")
    return is_config and file.scope in ("source", "tests") and not file.generated
