"""Routes whose path is that of their file, or is stated in a file that no query reads."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from vera.records import FileEntry
from vera.references.frameworks.records import INLINE, Handler, Route
from vera.references.frameworks.rows import FileRoutes, rules
from vera.references.resolve.symbol_table import SymbolTable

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
        rows = (row for row in rules().file_routes if not row.declared)
        return next((self._path(row, found) for row in rows if (found := self._fit(row, file))), None)

    def routes(self, family: str) -> Iterator[Route]:
        for row in (row for row in rules().file_routes if row.declared and row.family == family):
            for file in self._table.deadline.checked(self._table.snapshot.files()):
                if found := self._fit(row, file):
                    yield from self._declared_in(file, row, found)

    def _declared_in(self, file: FileEntry, row: FileRoutes, in_path: re.Match[str]) -> Iterator[Route]:
        code = self._table.code(file)
        for found in re.finditer(row.declared.encode(), code.source, re.MULTILINE):
            stated = {name: text.decode(errors="replace") for name, text in found.groupdict().items() if text}
            method = stated.get("method") or in_path.groupdict().get("method") or row.method
            path = stated.get("path", "")
            path = path if path.startswith("/") else posixpath.join(self._path(row, in_path), path).rstrip("/") or "/"
            if "handler" in stated:
                handler = Handler(stated["handler"], span=(file, *found.span("handler")))
            elif "member" in stated:
                handler = Handler("{type}.{member}".format(**stated), None, stated["type"], stated["member"])
            elif found[0] and row.family == "javascript":
                handler = Handler(INLINE, span=(file, found.start(), len(code.source)))
            else:
                handler = Handler(
                    stem := posixpath.basename(file.path).partition(".")[0], type_name=row.handler_type.format(stem)
                )
            yield Route(file, code.line(found.start()), method.upper(), path, handler)

    def _fit(self, row: FileRoutes, file: FileEntry) -> re.Match[str] | None:
        if not (anywhere := _pattern(row.files).fullmatch(file.path)):
            return None
        # A folder above the application may have the name of its routes' folder.
        packages = [each for each in _folders_of(file.path) if self._table.snapshot.file_at(each + _MANIFEST)]
        found = _pattern(row.files).fullmatch(file.path, len(packages[-1]) if packages else 0) or anywhere
        if re.search(row.skipped, "/" + (found.groupdict().get("path") or "")):
            return None
        return found if not row.needs or self._is_used(row, file.path[: found.end("root")]) else None

    def _path(self, row: FileRoutes, found: re.Match[str]) -> str:
        steps = re.split(row.separator, found.groupdict().get("path") or "")
        path = "/" + "/".join(step for step in steps if step and not re.fullmatch(row.hidden_steps, step))
        for old, new in row.spellings:
            path = re.sub(old, new, path)
        return path

    def _is_used(self, row: FileRoutes, root: str) -> bool:
        """Whether the application's folder has the framework's config file, or a manifest above depends on it."""
        if (row.name, root) not in self._needs:
            snapshot = self._table.snapshot
            manifests = filter(None, (snapshot.file_at(folder + _MANIFEST) for folder in _folders_of(root)))
            packages = re.compile(b'"(?:%b)"\\s*:' % "|".join(row.needs).encode())
            configs = (f"{root}{name}.config.{kind}" for name in row.needs for kind in ("js", "mjs", "ts"))
            is_listed = any(packages.search(snapshot.text(each)) for each in manifests)
            self._needs[row.name, root] = is_listed or any(map(snapshot.file_at, configs))
        return self._needs[row.name, root]


def _folders_of(path: str) -> list[str]:
    """Outermost first, each with its slash."""
    return [path[: end.end()] for end in re.finditer("^|/", path)]


@cache
def _pattern(files: str) -> re.Pattern[str]:
    return re.compile(files)
