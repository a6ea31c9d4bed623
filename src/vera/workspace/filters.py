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
from vera.store.protocols import FileFilter, Snapshot
from vera.store.view import Skipped, View
from vera.syntax.languages import Language, detect_language, language_named, languages


def filtered_view(
    name: str | None,
    snapshot: Snapshot,
    filters: Filters,
    waiting: list[FileEntry],
    skipped: Sequence[tuple[FileEntry, str]],
    deadline: Deadline,
) -> View:
    """`waiting` are files that the snapshot still lacks, and `skipped` those that it will never have, with reasons."""
    among = FileFilter(filters.include_generated)
    paths = admitted = None
    if filters.lang or filters.path or has_git_scope(filters) or filters.scope not in ("", "all"):
        files = [*snapshot.files(), *waiting, *(file for file, _ in skipped)]
        passing = _passing(snapshot.root, name, files, filters, deadline)
        admitted = {file.path for file in passing}
        waiting = [file for file in waiting if file.path in admitted]
        paths = frozenset(file.path for file in passing if file.encoding)
    gaps = [
        Skipped(file, why, admitted is None or file.path in admitted or file.path[-1] == "/") for file, why in skipped
    ]
    return View(name, snapshot, among._replace(paths=paths), tuple(filter(among.admits, waiting)), gaps)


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


def _passing(
    root: Path, name: str | None, files: list[FileEntry], filters: Filters, deadline: Deadline
) -> list[FileEntry]:
    if filters.path:
        paths = [file.path for file in files]
        wanted = {
            path for given in deadline.checked(filters.path) for path in _paths_matching(root, name, given, paths)
        }
        files = [file for file in files if file.path in wanted]
    if filters.lang:
        language = language_named(filters.lang)
        files = [file for file in files if is_dialect(file.language, language)]
    if filters.scope not in ("", "all"):
        files = [file for file in files if file.scope == filters.scope]
    if has_git_scope(filters):
        revision = filters.since or filters.base or None
        changed = Git.around(root).changed_files(revision, from_merge_base=bool(filters.base))
        nested = tuple(path for path in changed if path.endswith("/"))
        files = [file for file in files if file.path in changed or file.path.startswith(nested)]
    return files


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


def is_dialect(name: str, language: Language) -> bool:
    """A language includes those that are built on its own query, as TSX is on TypeScript's."""
    return name == language.name or language.name in languages()[name].queries
