"""Environment variables that changed in the code that reads them alone, or in the files that set them alone."""

import re
from collections.abc import Iterator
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
    rb"""(?m)^[ \t]*(?:(?:export|ENV|-)[ \t]+|Environment=)?["']?([A-Z][A-Z\d_]{2,})["']?[ \t]*(?:=|:(?:\s|$))"""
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
    gained = {name: read for name, read in now.items() if name not in was}
    for name in sorted(was.keys() - now.keys()):
        in_place = [
            new
            for new, read in gained.items()
            if (read.file.path, read.site.line) == (was[name].file.path, was[name].site.line)
        ]
        for new in (in_place or get_close_matches(name, gained, 1))[:1]:
            updated = {home for home, _ in _setters(sides, new)}
            contract = Contract(KIND, gained[new].file.path, gained[new].site.line, name, new)
            for home, offset in _setters(sides, name):
                if home not in updated:  # another program may read the old one, if the file spells it again
                    code = sides.after.table.code(home)
                    is_certain = (
                        not updated
                        and len(list(code.occurrences(name.encode())))
                        <= len(code.lines[code.line(offset) - 1].split(name.encode())) - 1
                    )
                    yield Break.of(
                        contract, edge_at(code, offset, is_certain), f"sets `{name}`, which is read as `{new}` now"
                    )


def _no_longer_set(sides: Sides, file: ChangedFile, was: dict[str, int], now: dict[str, int]) -> Iterator[Break]:
    assert file.entry
    gained = {name: offset for name, offset in now.items() if name not in was}
    for name in sorted(was.keys() - now.keys()):
        if not (reads := _reads(sides, name)):
            continue
        unread = [each for each in gained if not _reads(sides, each)]
        in_place = [each for each in unread if gained[each] == was[name]]
        new = next(iter(in_place or get_close_matches(name, unread, 1)), "")
        is_set_elsewhere = bool(_setters(sides, name))
        line = (
            sides.after.table.code(file.entry).line(gained[new])
            if new
            else file.old_text.count(b"\n", 0, was[name]) + 1
        )
        problem = f"reads `{name}`, which is " + (f"set as `{new}` now" if new else "no longer set")
        for read in reads:
            if new or (read.default is None and not is_set_elsewhere):
                code = sides.after.table.code(read.file)
                edge = edge_at(code, code.line_start(read.site.line), bool(new) and not is_set_elsewhere)
                yield Break.of(Contract(KIND, file.path, line, name, new), edge, problem)


def _reads(sides: Sides, name: str) -> list[EnvRead]:
    return [each for each in sides.after.graph.env_reads() if each.site.value == name and not _may_set(each.file)]


def _setters(sides: Sides, name: str) -> list[tuple[FileEntry, int]]:
    files = filter(_may_set, sides.after.table.holding(name.encode()))
    settings = ((file, _settings(sides.after.view.snapshot.text(file))) for file in files)
    return [(file, found[name]) for file, found in settings if name in found]


def _settings(text: bytes) -> dict[str, int]:
    """Where a text first sets each variable."""
    return {
        found[found.lastindex or 0].decode(): found.start(found.lastindex or 0)
        for found in reversed([*_SETTING.finditer(text)])
    }


def _may_set(file: FileEntry) -> bool:
    language = languages()[file.language]
    is_config = language.category == "data" or language.name in ("bash", "zsh", "dockerfile", "makefile")
    return is_config and file.scope in ("source", "tests") and not file.generated
