"""A change's impact, most urgent first. Every list shows the same run of entries, so one offset pages them all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from vera.arguments import ReferenceArguments
from vera.errors import some_of
from vera.impact.records import Caller, ChangedFile, ChangedSymbol, Impact, Kind, RankedFile, ReachedRoute, shown_name
from vera.records import Hit
from vera.render.answer import Answer, as_json, generated_notice
from vera.render.budget import largest_count
from vera.render.text import fenced, label, one_line, window

PREDICTION = "This is a prediction, and no proof that other tests pass."
COMMANDS_SHARE_OF_BUDGET = 0.4
MAX_GUESSES_SHOWN = 3
MAX_CHANGED_FILES_SHOWN = 8
MAX_UNTESTED_SHOWN = 3
_KINDS: Mapping[Kind, str] = {
    "removed": "removed",
    "signature": "new signature",
    "modified": "modified",
    "added": "added",
}


class _Section(NamedTuple):
    title: str
    entries: Sequence[Any]
    render: Callable[[Sequence[Any]], str]


def answer_with_impact(found: Impact, arguments: ReferenceArguments) -> Answer:
    page = slice(arguments.offset, arguments.offset + arguments.limit)
    data = {
        "files": list(map(_file_json, found.change.files)),
        "symbols": list(map(_symbol_json, found.symbols)),
        "callers": list(map(_caller_json, found.callers)),
        "routes": list(map(_route_json, found.routes)),
        "tests": list(map(_ranked_json, found.tests[page])),
        "related": list(map(_ranked_json, found.related[page])),
        "commands": list(found.commands),
    }
    return Answer(
        data,
        lambda budget: _text(found, arguments, budget),
        list(map(_hit, found.callers[page])),
        [*filter(None, [generated_notice(found.generated_callers)]), *found.notices],
    )


def _text(found: Impact, arguments: ReferenceArguments, budget: int) -> str:
    title = one_line(found.change.title)
    if not found.change.files:
        return f"Nothing changed ({title}). To ask about committed work give since or base, or name files or symbols."
    if all(each.is_cosmetic for each in found.change.files):
        return f"{_head(found)}\nOnly comments or format changed, so no symbol did."
    urgent, *rest = sections = _sections(found, arguments.depth)
    start, longest = arguments.offset, max(len(each.entries) for each in sections)
    if start and start >= longest:
        return f"Nothing at offset {start}: the longest list has {longest:,}."
    commands = "" if start else _commands(found, int(budget * COMMANDS_SHARE_OF_BUDGET))

    def text(count: int, kept: int) -> str:
        """So many entries of so many of the less urgent lists."""
        lists = (_section(each, start, count) for each in rest[:kept])
        left_out = ", ".join(f"{each.title.lower()} ({len(each.entries):,})" for each in rest[kept:] if each.entries)
        last = PREDICTION + (f" Next: offset={start + count}" if start + count < longest else "")
        parts = [_head(found), _section(urgent, start, count), commands, "" if start else _untested(found), *lists]
        return "\n".join(filter(None, [*parts, left_out and f"No room for {left_out}.", last]))

    kept = next((kept for kept in range(len(rest), 0, -1) if len(text(1, kept)) <= budget), 0)
    most = min(arguments.limit, max(1, longest - start))
    return text(largest_count(most, lambda count: len(text(count, kept)) <= budget), kept)


def _sections(found: Impact, depth: int) -> list[_Section]:
    others = (each for each in found.callers if not each.breaks)
    return [
        _Section("Likely breaks", [each for each in found.callers if each.breaks], _callers),
        _Section("Tests", _worth_reading(found.tests), _ranked),
        _Section("Files that may need to change too", _worth_reading(found.related), _ranked),
        _Section("Routes reached", _shortest_of_each(found.routes), _routes),
        # The list of tests already stands for their distant calls.
        _Section("Callers", [each for each in others if each.depth <= depth or each.file.scope != "tests"], _callers),
        _Section("Changed symbols", found.symbols, _symbols),
    ]


def _head(found: Impact) -> str:
    files, kinds = found.change.files, Counter(each.kind for each in found.symbols)
    names = some_of(list(map(_file, files)), MAX_CHANGED_FILES_SHOWN)
    symbols = ", ".join(f"{kinds[kind]:,} {words}" for kind, words in _KINDS.items() if kinds[kind]) or "none"
    return label(f"Change ({found.change.title}): {names}. Symbols: {symbols}.")


def _file(file: ChangedFile) -> str:
    notes = {"added": " (new)", "deleted": " (deleted)", "renamed": f" (was {file.old_path})"}
    return file.path + notes.get(file.status, "")


def _worth_reading(files: Sequence[RankedFile]) -> list[RankedFile]:
    """Mere guesses only where they rank near the top."""
    return [each for position, each in enumerate(files) if not each.is_guess or position < MAX_GUESSES_SHOWN]


def _shortest_of_each(routes: Sequence[ReachedRoute]) -> list[ReachedRoute]:
    """A route that is mounted again under a prefix is shown once."""
    paths = defaultdict(list)
    for each in routes:
        paths[each.file_path, each.line, each.method].append(each.path)
    return [
        each
        for each in routes
        if not any(
            each.path != other and each.path.endswith(other) for other in paths[each.file_path, each.line, each.method]
        )
    ]


def _section(section: _Section, start: int, count: int) -> str:
    if not (shown := section.entries[start : start + count]):
        return ""
    total = len(section.entries)
    span = f"{start + 1}-{start + len(shown)} of " if len(shown) < total else ""
    return f"{section.title} ({span}{total:,}):\n{section.render(shown)}"


def _commands(found: Impact, budget: int) -> str:
    if not found.commands:
        return "Found no runner for the tests below." if found.tests else "Found no tests."
    shown = largest_count(len(found.commands), lambda count: len("\n".join(found.commands[:count])) <= budget)
    if len(found.commands[0]) > budget:
        return f"Commands: {len(found.commands):,}, too long to show here. `vera impact --json` has them."
    more = (
        f"\nand {len(found.commands) - shown:,} more, which `vera impact --json` has"
        if shown < len(found.commands)
        else ""
    )
    return "Run, from the repository's top:\n" + fenced("sh", "\n".join(found.commands[:shown])) + more


def _untested(found: Impact) -> str:
    names = list(dict.fromkeys(map(shown_name, found.untested)))
    return label(f"Found no test that reaches {some_of(names, MAX_UNTESTED_SHOWN)}.") if names else ""


def _callers(callers: Sequence[Caller]) -> str:
    return "\n".join(
        fenced(path, "\n".join(map(_caller, group))) for path, group in groupby(callers, lambda each: each.file.path)
    )


def _caller(caller: Caller) -> str:
    notes = [f"in {shown_name(caller.symbol.qualified_name)}"] if caller.symbol else []
    if caller.breaks:
        notes.append(f"{shown_name(caller.target)} {caller.breaks}")
    if caller.route:
        notes.append(caller.route)
    if caller.depth > 1:
        notes.append(f"{caller.depth} steps from {shown_name(caller.origin)}")
    if not caller.is_certain:
        notes.append("not certain")
    return f"{caller.line}: {window(caller.content.strip())}" + (f"  [{one_line('; '.join(notes))}]" if notes else "")


def _ranked(files: Sequence[RankedFile]) -> str:
    rows = (f"{each.path}: {'a guess; ' * each.is_guess}{'; '.join(each.reasons)}" for each in files)
    return "\n".join(f"- {one_line(row)}" for row in rows)


def _routes(routes: Sequence[ReachedRoute]) -> str:
    def row(route: ReachedRoute) -> str:
        how = f"reaches {shown_name(route.origin)}" if route.depth else "its handler changed"
        doubt = "" if route.is_certain else "; not certain"
        return one_line(f"- {route.method} {route.path} at {route.file_path}:{route.line}: {how}{doubt}")

    return "\n".join(map(row, routes))


def _symbols(symbols: Sequence[ChangedSymbol]) -> str:
    def name(each: ChangedSymbol) -> str:
        return shown_name(each.symbol.qualified_name) + (f" (now in {each.moved_to})" if each.moved_to else "")

    return "\n".join(
        one_line(f"- {_KINDS[kind]} in {path}: {', '.join(map(name, group))}")
        for (kind, path), group in groupby(symbols, lambda each: (each.kind, each.file_path))
    )


def _hit(caller: Caller) -> Hit:
    symbol, line = caller.symbol, caller.line
    name, kind, owner = (symbol.name, symbol.kind, symbol.owner) if symbol else (None, None, "")
    return Hit(
        caller.file.path, line, line, caller.content, name, kind, line, None, caller.kind, caller.is_certain, owner
    )


def _file_json(file: ChangedFile) -> dict[str, object]:
    return {"file_path": file.path, "change": file.status} | (
        {"old_path": file.old_path} if file.status == "renamed" else {}
    )


def _symbol_json(changed: ChangedSymbol) -> dict[str, object]:
    symbol = changed.symbol
    place = {"file_path": changed.file_path, "line": symbol.line, "line_start": symbol.start, "line_end": symbol.end}
    optional = {"symbol_owner": symbol.owner, "moved_to": changed.moved_to}
    return place | {"symbol_name": symbol.name, "symbol_type": symbol.kind, "change": changed.kind} | _stated(optional)


def _caller_json(caller: Caller) -> dict[str, object]:
    own = {"via": caller.target, "reaches": caller.origin, "depth": caller.depth, "likely_break": bool(caller.breaks)}
    return as_json(_hit(caller)) | own | _stated({"route": caller.route})


def _route_json(route: ReachedRoute) -> dict[str, object]:
    place = {"file_path": route.file_path, "line": route.line, "method": route.method, "route": route.path}
    return place | {
        "handler": route.handler,
        "reaches": route.origin,
        "depth": route.depth,
        "certain": route.is_certain,
    }


def _ranked_json(file: RankedFile) -> dict[str, object]:
    always = {"file_path": file.path, "score": round(file.score, 4), "reasons": list(file.reasons)}
    return always | _stated({"test_names": list(file.test_names)})


def _stated(fields: dict[str, Any]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
