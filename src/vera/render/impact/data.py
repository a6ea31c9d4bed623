"""An impact as JSON."""

from typing import Any

from vera.arguments import ReferenceArguments
from vera.impact.records import Caller, ChangedFile, ChangedSymbol, Contract, Impact, RankedFile, ReachedRoute
from vera.records import Hit
from vera.render.answer import as_json


def as_data(found: Impact, arguments: ReferenceArguments) -> dict[str, list[Any]]:
    """Unless a page was asked for, `tests` has every file that the commands name."""
    page = slice(arguments.offset, arguments.offset + arguments.limit)
    is_paged = "limit" in arguments.stated or arguments.offset
    further = [] if is_paged else [each for each in found.tests.listed[page.stop :] if each.is_run]
    by_line: dict[tuple[str, int], Caller] = {}
    for each in found.callers:
        by_line.setdefault((each.file.path, each.line), each)
    return {
        "files": list(map(_file_json, found.change.files)),
        "symbols": list(map(_symbol_json, found.symbols)),
        "contracts": list(map(_contract_json, found.contracts)),
        "callers": list(map(_caller_json, by_line.values())),
        "routes": list(map(_route_json, found.routes)),
        "tests": [_ranked_json(each) | {"runs": each.is_run} for each in (*found.tests.listed[page], *further)],
        "related": list(map(_ranked_json, found.related[page])),
        "commands": list(found.tests.commands),
        "suites": list(found.tests.suites),
    }


def as_hit(caller: Caller) -> Hit:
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
    symbol, kind, before, (old_head, head) = changed.edit
    place = {"file_path": changed.file_path, "line": symbol.line, "line_start": symbol.start, "line_end": symbol.end}
    optional = {
        "symbol_owner": symbol.owner,
        "moved_to": changed.moved_to,
        "old_signature": old_head,
        "signature": head,
    }
    optional["old_name"] = before.name if before and kind == "renamed" else ""
    tested = {} if changed.is_tested is None else {"tested": changed.is_tested}
    return place | {"symbol_name": symbol.name, "symbol_type": symbol.kind, "change": kind} | _stated(optional) | tested


def _contract_json(contract: Contract) -> dict[str, object]:
    return _stated(contract._asdict())


def _caller_json(caller: Caller) -> dict[str, object]:
    own = {
        "via": caller.target,
        "reaches": caller.origin.name,
        "depth": caller.depth,
        "likely_break": bool(caller.problem),
    }
    return as_json(as_hit(caller)) | own | _stated({"route": caller.route, "problem": caller.problem})


def _route_json(route: ReachedRoute) -> dict[str, object]:
    place = {"file_path": route.file_path, "line": route.line, "method": route.method, "route": route.path}
    return place | {
        "handler": route.handler,
        "reaches": route.origin.name,
        "depth": route.depth,
        "certain": route.is_certain,
    }


def _ranked_json(file: RankedFile) -> dict[str, object]:
    always = {"file_path": file.path, "score": round(file.score, 4), "reasons": list(file.reasons)}
    return always | _stated({"test_names": list(file.test_names)})


def _stated(fields: dict[str, Any]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
