"""Which of a repository's files a call's filters let through."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from posixpath import splitext

from vera.arguments import Filters, GitScope
from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.explain import relative_path
from vera.files.git import Git
from vera.files.globs import glob_matcher
from vera.files.roles import is_generated, scope_of
from vera.records import FileEntry
from vera.store.filters import FileFilter
from vera.store.protocols import Snapshot
from vera.store.view import Skipped, View
from vera.syntax.languages import detect_language, language_named, languages


def filtered_view(
    name: str | None,
    snapshot: Snapshot,
    filters: Filters,
    waiting: list[FileEntry],
    skipped: Sequence[tuple[FileEntry, str]],
    deadline: Deadline,
) -> View:
    """`waiting` are files that the snapshot still lacks, and `skipped` those that it will never have, with reasons."""
    dialects = dialects_of(filters.lang) if filters.lang else ()
    among = FileFilter(languages=dialects, scope="" if filters.scope == "all" else filters.scope)
    if filters.path or has_git_scope(filters):
        paths = [file.path for file in (*snapshot.files(), *waiting, *(file for file, _ in skipped))]
        among = among._replace(paths=frozenset(_passing(snapshot.root, name, paths, filters, deadline)))
    gaps = [Skipped(file, why, among.admits(file) or file.path[-1] == "/") for file, why in skipped]
    among = among._replace(include_generated=filters.include_generated)
    return View(name, snapshot, among, tuple(filter(among.admits, waiting)), gaps)


def skipped_files(
    snapshot: Snapshot, gaps: Mapping[str, str], extensions: Mapping[str, str]
) -> list[tuple[FileEntry, str]]:
    """`gaps` are those of the selection. Of binaries and secrets, only code can be missed."""
    known = {**gaps, **snapshot.cached(_skipped_for_content)}
    unread = zip(unindexed_entries(list(known), extensions), known.values(), strict=True)
    return [*unread, *((file, "fallback") for file in snapshot.fallback_files())]


def _skipped_for_content(snapshot: Snapshot) -> dict[str, str]:
    is_code = cache(lambda extension: detect_language(f"a{extension}", b"", {}).category == "code")
    return {
        path: reason
        for path, reason in snapshot.skipped().items()
        if reason in ("unreadable", "too_large", "not_fetched")
        or (reason in ("binary", "secret") and is_code(splitext(path)[1]))
    }


def unindexed_entries(paths: Sequence[str], extensions: Mapping[str, str]) -> list[FileEntry]:
    """What their names tell of files that have not been read."""
    rows = ((path, detect_language(path, b"", extensions)) for path in paths)
    return [
        FileEntry(
            0, path, row.name, scope_of(path, row.category), is_generated(path, b"", row.category), 0, 0, 0, "", ""
        )
        for path, row in rows
    ]


def _passing(root: Path, name: str | None, paths: list[str], filters: Filters, deadline: Deadline) -> list[str]:
    if filters.path:
        paths = [path for given in deadline.checked(filters.path) for path in _paths_matching(root, name, given, paths)]
    if has_git_scope(filters):
        revision = filters.since or filters.base or None
        changed = Git.around(root).changed_files(revision, from_merge_base=bool(filters.base))
        nested = tuple(path for path in changed if path.endswith("/"))
        paths = [path for path in paths if path in changed or path.startswith(nested)]
    return paths


def has_git_scope(scope: GitScope) -> bool:
    return bool(scope.changed or scope.since or scope.base)


def _paths_matching(root: Path, name: str | None, given: str, paths: Sequence[str]) -> list[str]:
    """By the first reading that matches anything, so that `app/[id].tsx` is a name before it is a glob."""
    wanted = relative_path(root, given)
    if wanted is None and name is None:
        raise VeraError(f"The path {given!r} is outside {root}.", "Give a path inside it, or pass its folder as repo.")
    if wanted is None:
        return []
    if name and f"{wanted}/".startswith(f"{name}/") and not (root / wanted).exists():
        wanted = wanted[len(name) + 1 :]
    readings: list[Callable[[str], object]] = [
        lambda path: not wanted or f"{path}/".startswith(f"{wanted}/"),
        lambda path: f"/{wanted}/" in f"/{path}/",
        lambda path: path.lower().startswith(wanted.lower()),
    ]
    if re.search(r"[*?\[{]", wanted):
        readings.append(glob_matcher(wanted, paths))
    return next((found for reading in readings if (found := list(filter(reading, paths)))), [])


def dialects_of(given: str) -> frozenset[str]:
    """A language includes those that are built on its own query, as TSX is on TypeScript's."""
    wanted = language_named(given).name
    return frozenset(name for name, language in languages().items() if wanted in (name, *language.queries))
