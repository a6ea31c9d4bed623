"""Orientation: the map of a repository or folder, or the outline of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from vera.arguments import OverviewArguments
from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.explain import relative_path
from vera.graph.graph import Graph
from vera.manifests.builds import read_manifests
from vera.overview.centrality import central_files
from vera.overview.entry_points import entry_points
from vera.overview.folders import file_weight, folder_map
from vera.overview.readme import description
from vera.records import FileEntry, Symbol
from vera.store.protocols import Snapshot
from vera.store.view import View
from vera.syntax.languages import languages

MAX_GRAPH_FILES = 3000
MAX_CENTRAL_FILES = 8
MAX_CENTRAL_SYMBOLS = 4
MAX_NAMED_FILES = 8
MAX_SIGNATURE_BYTES = 600

_NOT_THE_PRODUCT = re.compile(
    r"^(?:[^/]+/)?(?:examples?|samples?|bench(?:es|marks?)?|demos?|scripts)/|(?:^|/)(?:\.|migrations/|alembic/)"
)
_LINE_SUFFIX = re.compile(r":\d+(?:[-:]\d+)?$")
_ENV_VARIABLE = re.compile(r"[A-Z][A-Z\d_]+")


def overview(view: View, arguments: OverviewArguments, deadline: Deadline) -> dict[str, Any]:
    snapshot = view.snapshot
    path = relative_path(snapshot.root, arguments.path)
    if path is None:
        raise VeraError(f"{arguments.path!r} is outside {snapshot.root}.", "Pass that repository's folder as repo.")
    # Answers show a path with its lines, and after its repository's name when there are several.
    bare = _LINE_SUFFIX.sub("", path)
    for reading in dict.fromkeys([path, bare, f"{bare}/".removeprefix(f"{snapshot.root.name}/")[:-1]]):
        folder = f"{reading}/" if reading else ""
        if not folder or any(file.path.startswith(folder) for file in snapshot.files()):
            break
        if file := snapshot.file_at(reading) or _only_file_ending_in(snapshot, reading):
            return _outline(view, file)
    else:
        remedy = "Check the path, or pass repo if it is in another repository; explain_path says why."
        raise VeraError(f"Nothing is indexed at {arguments.path!r}.", remedy)
    files = sorted((file for file in view.files() if file.path.startswith(folder)), key=lambda file: file.path)
    is_scoped = arguments.changed or arguments.since or arguments.base
    changed = {"changed_files": [file.path for file in files]} if is_scoped else {}
    return _map(snapshot, folder, files, deadline) | changed


def _only_file_ending_in(snapshot: Snapshot, path: str) -> FileEntry | None:
    files = [file for file in snapshot.files() if file.path.endswith(f"/{path}")]
    if len(files) > 1:
        some = ", ".join(sorted(file.path for file in files)[:MAX_NAMED_FILES])
        raise VeraError(f"{len(files)} files end in {path!r}.", f"Name one, such as: {some}.")
    return files[0] if files else None


def _outline(view: View, file: FileEntry) -> dict[str, Any]:
    lines = view.lines(file)
    symbols = [
        {
            "name": symbol.name,
            "kind": symbol.kind,
            "owner": symbol.owner,
            "line": symbol.line,
            "line_start": symbol.start,
            "line_end": symbol.end,
            "signature": _signature(symbol, lines),
        }
        for symbol in view.snapshot.outline(file).symbols
    ]
    return {"file_path": file.path, "language": file.language, "lines": file.lines, "symbols": symbols}


def _signature(symbol: Symbol, lines: list[bytes]) -> str:
    joined = b" ".join(lines[symbol.line - 1 : symbol.signature_end])
    return " ".join(joined[:MAX_SIGNATURE_BYTES].decode(errors="ignore").split())


def _map(snapshot: Snapshot, folder: str, files: Sequence[FileEntry], deadline: Deadline) -> dict[str, Any]:
    code = [file for file in files if languages()[file.language].category == "code"]
    source = [file for file in code if file.scope == "source" and not _NOT_THE_PRODUCT.search(file.path[len(folder) :])]
    source = sorted(source or code, key=lambda file: -file.lines)
    graphed = source[:MAX_GRAPH_FILES]
    imported = Counter(each.module for file in deadline.checked(graphed) for each in snapshot.names(file).imports)
    paths = {file.path for file in source}
    graph = Graph(snapshot, deadline)
    route_counts = Counter(sorted(each.file.path for each in graph.routes.all() if each.file.path in paths))
    variables = {site.value for file, site, _ in graph.env_reads() if file.path in paths}
    return {
        "root": str(snapshot.root),
        "path": folder,
        "description": description(snapshot, folder, files),
        "file_count": len(files),
        "line_count": sum(file.lines for file in files),
        "languages": _language_shares(code or files),
        "manifests": [manifest._asdict() for manifest in read_manifests(snapshot, files, folder, imported)],
        "folders": [row._asdict() for row in folder_map(files, folder, paths)],
        "top_files": [file.path for file in source if "/" not in file.path[len(folder) :]],
        "entry_points": entry_points(snapshot, folder, source),
        "routes": dict(route_counts.most_common()),
        "env_variables": sorted(filter(_ENV_VARIABLE.fullmatch, variables)),
        "sql_statements": sum(file.path in paths for file, _ in graph.statements()),
        "ranked_files": len(graphed) if len(graphed) < len(source) else None,
        "central_files": _central_files(snapshot, graphed, deadline),
    }


def _language_shares(files: Sequence[FileEntry]) -> list[dict[str, Any]]:
    counts = Counter(file.language for file in files)
    lines: Counter[str] = Counter()
    weights: Counter[str] = Counter()
    for file in files:
        lines[file.language] += file.lines
        weights[file.language] += file_weight(file)
    total = weights.total() or 1
    return [
        {"language": name, "files": counts[name], "lines": lines[name], "share": round(weight / total, 3)}
        for name, weight in weights.most_common()
    ]


def _central_files(snapshot: Snapshot, files: Sequence[FileEntry], deadline: Deadline) -> list[dict[str, Any]]:
    return [
        {
            "file_path": file.path,
            "symbols": [
                {"name": symbol.name, "kind": symbol.kind, "line": symbol.line, "used_by_files": users}
                for symbol, users in symbols[:MAX_CENTRAL_SYMBOLS]
            ],
        }
        for file, symbols in central_files(snapshot, files, deadline)[:MAX_CENTRAL_FILES]
    ]
