"""A folder's map and a file's outline as text."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

from vera.records import VALUE_KINDS
from vera.render.answer import Answer
from vera.render.text import fenced, label

MAX_SIGNATURE_CHARS = 160


def answer_with_overview(data: dict[str, Any]) -> Answer:
    if "symbols" in data:
        return Answer(data, lambda budget: _outline(data, budget))
    return Answer(data, lambda _: "\n".join(map(label, _map(data))))


def _map(data: dict[str, Any]) -> Iterator[str]:
    name = data["path"] or PurePath(data["root"]).name
    yield f"{name}: {data['file_count']:,} files, {data['line_count']:,} lines. {data['description']}".strip()
    shares = [f"{row['language']} {row['share']:.0%}" for row in data["languages"] if row["share"] >= 0.01]
    yield from _listing("Languages", shares, 6)
    yield from _listing("Changed files", data.get("changed_files", ()), 40)
    yield from _section("Built with", map(_manifest, data["manifests"]))
    top = [f"./  {_some([path[len(data['path']) :] for path in data['top_files']], 8)}"] if data["top_files"] else []
    yield from _section("Folders", [*top, *_folders(data["folders"], data["path"])])
    entries = [f"{each['file_path']}:{each['line']}".removesuffix(":1") for each in data["entry_points"]]
    entries += [f"{entry[:70]} ({each['path']})" for each in data["manifests"] for entry in each["entries"][:2]]
    yield from _listing("Entry points", entries, 8)
    routes = [f"{path} ({count})" for path, count in data["routes"].items()]
    yield from _listing(f"HTTP routes, {sum(data['routes'].values())}", routes, 5)
    yield from _listing("Env variables", data["env_variables"], 10)
    yield from _listing("SQL statements", [str(data["sql_statements"])] if data["sql_statements"] else [], 1)
    sample = f" among the {data['ranked_files']:,} largest" if data["ranked_files"] else ""
    yield from _section(f"Central files{sample} (symbol:line, files using it)", map(_central, data["central_files"]))


def _manifest(manifest: dict[str, Any]) -> str:
    parts = [_some(manifest["dependencies"], 9)]
    parts += [f"{verb}: {', '.join(manifest[verb])}" for verb in ("run", "test") if manifest[verb]]
    return "; ".join(filter(None, [f"{manifest['tool']} ({manifest['path']})", *parts]))


def _folders(rows: list[dict[str, Any]], top: str) -> Iterator[str]:
    parents = [top]
    for row in rows:
        while not row["path"].startswith(parents[-1]):
            parents.pop()
        contents = ", ".join(row["largest"]) if row["scope"] == "source" else row["scope"]
        size = f"{row['files']:,} file{'s' * (row['files'] != 1)}"
        name = "  " * (len(parents) - 1) + row["path"][len(parents[-1]) :]
        yield f"{name}  {size}: {contents}".removesuffix(": ")
        parents.append(row["path"])


def _central(file: dict[str, Any]) -> str:
    symbols = (f"{each['name']}:{each['line']} ({each['used_by_files']})" for each in file["symbols"][:3])
    return f"{file['file_path']}  {', '.join(symbols)}"


def _section(title: str, rows: Iterable[str]) -> list[str]:
    indented = [f"  {row}" for row in rows]
    return [f"{title}:", *indented] if indented else []


def _listing(title: str, items: list[str], most: int) -> list[str]:
    return [f"{title}: {_some(items, most)}"] if items else []


def _some(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (f", +{len(items) - most}" if len(items) > most else "")


def _outline(data: dict[str, Any], budget: int) -> str:
    """To fit, signatures give way to names, then variables go, then what is nested."""
    symbols = data["symbols"]
    if not symbols:
        return f"{label(data['file_path'])}: {data['lines']:,} lines of {data['language']}, no definitions. Read it."
    without_values = [each for each in symbols if each["kind"] not in VALUE_KINDS]
    outermost = [each for each in without_values if not each["owner"]]
    attempts = [(symbols, True, ""), (without_values, True, "Variables are left out. ")]
    attempts += [(without_values, False, "Names only, without variables. "), (outermost, False, "Top level only. ")]
    for chosen, with_signatures, note in attempts:
        text = _outline_text(data, chosen, with_signatures, note)
        if chosen and len(text) <= budget:
            return text
    chosen = outermost or symbols
    while len(text := _outline_text(data, chosen, False, "The first ones only. ")) > budget and len(chosen) > 1:
        chosen = chosen[: len(chosen) * 9 // 10]
    return text


def _outline_text(data: dict[str, Any], symbols: list[dict[str, Any]], with_signatures: bool, note: str) -> str:
    rows = []
    enclosing: list[dict[str, Any]] = []
    for symbol in symbols:
        while enclosing and enclosing[-1]["line_end"] <= symbol["line"]:
            enclosing.pop()
        signature = re.sub(r"(?<=[(\[]) |,? (?=[)\]])|\s*[{:]$", "", symbol["signature"])
        if len(signature) > MAX_SIGNATURE_CHARS:
            signature = signature[:MAX_SIGNATURE_CHARS] + "…"
        owner = symbol["owner"].rpartition(".")[2]
        is_unclear = owner and not enclosing and not (with_signatures and owner in signature)
        text = (signature if with_signatures else symbol["name"]) + (f"  [{owner}]" if is_unclear else "")
        span = f"{symbol['line']}-{symbol['line_end']}" if symbol["line_end"] > symbol["line"] else symbol["line"]
        rows.append(f"{'  ' * len(enclosing)}{span} {text}")
        enclosing.append(symbol)
    footer = f"{note}{len(data['symbols']):,} definitions in {data['lines']:,} lines of {data['language']}."
    return fenced(data["file_path"], "\n".join(rows)) + "\n" + footer
