"""A folder's map as text."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

from vera.render.answer import Answer
from vera.render.outline import render_outline
from vera.render.text import counted, label

MIN_LANGUAGE_SHARE = 0.01
MAX_LANGUAGES = 6
MAX_CHANGED_FILES = 40
MAX_DEPENDENCIES = 9
MAX_TOP_FILES = 8
MAX_ENTRY_POINTS = 8
MAX_ENTRIES_OF_MANIFEST = 2
MAX_ENTRY_CHARS = 70
MAX_ROUTE_FILES = 5
MAX_ENV_VARIABLES = 10
MAX_CENTRAL_SYMBOLS = 3


def answer_with_overview(data: dict[str, Any]) -> Answer:
    if "symbols" in data:
        return Answer(data, lambda budget: render_outline(data, budget))
    return Answer(data, lambda _: "\n".join(map(label, _map(data))))


def _map(data: dict[str, Any]) -> Iterator[str]:
    name = data["path"] or PurePath(data["root"]).name
    yield f"{name}: {data['file_count']:,} files, {data['line_count']:,} lines. {data['description']}".strip()
    shares = [
        f"{row['language']} {row['share']:.0%}" for row in data["languages"] if row["share"] >= MIN_LANGUAGE_SHARE
    ]
    yield from _listing("Languages", shares, MAX_LANGUAGES)
    yield from _listing("Changed files", data.get("changed_files", ()), MAX_CHANGED_FILES)
    yield from _section("Built with", map(_manifest, data["manifests"]))
    top_files = _some([path.removeprefix(data["path"]) for path in data["top_files"]], MAX_TOP_FILES)
    top_row = [f"./  {top_files}"] if top_files else []
    yield from _section("Folders", [*top_row, *_folders(data["folders"], data["path"])])
    yield from _listing("Entry points", list(_entry_points(data)), MAX_ENTRY_POINTS)
    routes = [f"{path} ({count})" for path, count in data["routes"].items()]
    yield from _listing(f"HTTP routes, {sum(data['routes'].values())}", routes, MAX_ROUTE_FILES)
    yield from _listing("Env variables", data["env_variables"], MAX_ENV_VARIABLES)
    if data["sql_statements"]:
        yield f"SQL statements: {data['sql_statements']}"
    sample = f" among the {data['ranked_files']:,} largest" if data["ranked_files"] else ""
    yield from _section(f"Central files{sample} (symbol:line, files using it)", map(_central, data["central_files"]))


def _manifest(manifest: dict[str, Any]) -> str:
    parts = [_some(manifest["dependencies"], MAX_DEPENDENCIES)]
    parts += [f"{verb}: {', '.join(manifest[verb])}" for verb in ("run", "test") if manifest[verb]]
    return "; ".join(filter(None, [f"{manifest['tool']} ({manifest['path']})", *parts]))


def _folders(rows: list[dict[str, Any]], top: str) -> Iterator[str]:
    parents = [top]
    for row in rows:
        while not row["path"].startswith(parents[-1]):
            parents.pop()
        contents = ", ".join(row["largest"]) if row["scope"] == "source" else row["scope"]
        size = counted(row["files"], "file")
        name = "  " * (len(parents) - 1) + row["path"][len(parents[-1]) :]
        yield f"{name}  {size}: {contents}".removesuffix(": ")
        parents.append(row["path"])


def _entry_points(data: dict[str, Any]) -> Iterator[str]:
    for each in data["entry_points"]:
        yield f"{each['file_path']}:{each['line']}".removesuffix(":1")
    for manifest in data["manifests"]:
        for entry in manifest["entries"][:MAX_ENTRIES_OF_MANIFEST]:
            yield f"{entry[:MAX_ENTRY_CHARS]} ({manifest['path']})"


def _central(file: dict[str, Any]) -> str:
    symbols = (
        f"{each['name']}:{each['line']} ({each['used_by_files']})" for each in file["symbols"][:MAX_CENTRAL_SYMBOLS]
    )
    return f"{file['file_path']}  {', '.join(symbols)}"


def _section(title: str, rows: Iterable[str]) -> list[str]:
    indented = [f"  {row}" for row in rows]
    return [f"{title}:", *indented] if indented else []


def _listing(title: str, items: list[str], most: int) -> list[str]:
    return [f"{title}: {_some(items, most)}"] if items else []


def _some(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (f", +{len(items) - most}" if len(items) > most else "")
