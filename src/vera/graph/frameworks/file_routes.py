"""Routes whose path is that of their file, or is stated in a file that no query reads."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from vera.graph.code import Code
from vera.graph.evaluator.definitions import default_export
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.graph.evaluator.variables import FRAME_KINDS
from vera.graph.frameworks.records import INLINE, Handler, Route, written
from vera.graph.frameworks.rows import FileRoutes, rules
from vera.manifests.data import dependencies_of
from vera.records import FileEntry

_MANIFEST = "package.json"


class FileRouting:
    def __init__(self, table: SymbolTable) -> None:
        self._table = table
        self._needs: dict[tuple[str, str], bool] = {}

    @staticmethod
    def families() -> set[str]:
        return {row.family for row in rules().file_routes}

    def path_of(self, file: FileEntry) -> str | None:
        """For a file whose exports are named after HTTP methods."""
        rows = (row for row in rules().file_routes if not (row.exports or row.scan or row.is_a_page))
        return next((self._path(row, found) for row in rows if (found := self._fit(row, file.path))), None)

    def routes(self, family: str) -> Iterator[Route]:
        rows = (row for row in rules().file_routes if row.family == family)
        for row in (row for row in rows if row.exports or row.scan or row.is_a_page):
            for path in self._table.deadline.checked(self._table.paths()):
                if (found := self._fit(row, path)) and (file := self._table.file_at(path)):
                    yield from self._declared_in(self._table.code(file), row, found)

    def _declared_in(self, code: Code, row: FileRoutes, in_path: re.Match[str]) -> Iterator[Route]:
        file, path = code.file, self._path(row, in_path)
        if row.calls and not any(re.search(row.calls, name) for name in code.names.calls):
            return
        method = (in_path.groupdict().get("method") or row.method).upper()
        stem = posixpath.basename(file.path).partition(".")[0]
        page = Handler(stem, type_name=row.handler_type.format(stem))
        if row.is_a_page:
            yield Route(file, 1, method, path, page)
        if exported := next(filter(None, (_exported(code, name) for name in row.exports.split())), None):
            yield Route(file, code.line(exported[0]), method, path, exported[1])
        for found in re.finditer(row.scan.encode(), code.source, re.MULTILINE) if row.scan else ():
            stated = {name: text.decode(errors="replace") for name, text in found.groupdict().items() if text}
            own = stated.get("path", "")
            own = own if own.startswith("/") else posixpath.join(path, own).rstrip("/") or "/"
            type_name, member = stated.get("type", ""), stated.get("member", "")
            handler = Handler(f"{type_name}.{member}", None, type_name, member) if member else page
            yield Route(file, code.line(found.start()), stated.get("method", method), own, handler)

    def _fit(self, row: FileRoutes, path: str) -> re.Match[str] | None:
        if not (anywhere := _pattern(row.files).fullmatch(path)):
            return None
        # A folder above the application may have the name of its routes' folder.
        packages = [each for each in _folders_of(path) if self._table.file_at(each + _MANIFEST)]
        found = _pattern(row.files).fullmatch(path, len(packages[-1]) if packages else 0) or anywhere
        if re.search(row.skipped, "/" + (found.groupdict().get("path") or "")):
            return None
        folder, _, name = path.rpartition("/")
        own = (f"{folder}/{row.colocated}.{kind}" for kind in ("tsx", "ts", "jsx", "js"))
        if row.colocated and not name.startswith(f"{row.colocated}.") and any(map(self._table.file_at, own)):
            return None
        return found if not row.needs or self._is_used(row, path[: found.end("root")]) else None

    def _path(self, row: FileRoutes, found: re.Match[str]) -> str:
        steps = re.split(row.separator, found.groupdict().get("path") or "")
        path = "/" + "/".join(step for step in steps if step and not re.fullmatch(row.hidden_steps, step))
        for old, new in row.spellings:
            path = re.sub(old, new, path)
        return path

    def _is_used(self, row: FileRoutes, root: str) -> bool:
        """Whether the application's folder has the framework's config file, or a manifest above depends on it."""
        if (row.name, root) not in self._needs:
            file_at = self._table.file_at
            manifests = filter(None, (file_at(folder + _MANIFEST) for folder in _folders_of(root)))
            listed = (name for each in manifests for name in dependencies_of(each.path, self._table.code(each).source))
            configs = (f"{root}{name}.config.{kind}" for name in row.needs for kind in ("js", "mjs", "ts"))
            is_listed = any(re.fullmatch("|".join(row.needs), name) for name in listed)
            self._needs[row.name, root] = is_listed or any(map(file_at, configs))
        return self._needs[row.name, root]


def _exported(code: Code, name: str) -> tuple[int, Handler] | None:
    """Where a module exports something under a name, and that as a handler."""
    value = default_export(code.root) if name == "default" else None
    if value:
        own = value.part("name") if value.kind in ("function", "type") else value
        is_named = own and own.chain and written(own).text != INLINE
        handler = written(own) if is_named else Handler(INLINE, span=(code.file, *value.span))
        return (value.parent or value).start, handler
    for export in (each for each in code.root.parts if each.kind == "export"):
        names = (
            each for each in export.walk(skipping=FRAME_KINDS) if each.kind == "name" and each.role in ("", "target")
        )
        function = export.part("value")
        for each in (function and function.part("name"), *names):
            if each and each.text == name:
                whole = Handler(INLINE, span=(code.file, *export.span))
                return export.start, whole if name == "default" else written(each)
    return None


def _folders_of(path: str) -> list[str]:
    """Outermost first, each with its slash."""
    return [path[: end.end()] for end in re.finditer("^|/", path)]


@cache
def _pattern(files: str) -> re.Pattern[str]:
    return re.compile(files)
