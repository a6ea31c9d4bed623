"""Which files and symbols a question is about: a diff against a commit, or those that it names."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.explain import relative_path
from vera.files.git import Git, GitFailed
from vera.files.globs import glob_matcher
from vera.files.roles import scope_of
from vera.files.source import MAX_FILE_BYTES, to_source
from vera.files.unwanted import content_exclusion, name_exclusion
from vera.impact.comparison import compare
from vera.impact.records import Change, ChangedFile, Comparison, Edit
from vera.indexing.pool import WorkerPool
from vera.lookup.definitions import Definition, similar_names
from vera.records import NAMESPACE_KINDS, FileEntry, Symbol
from vera.references import definitions_meant
from vera.store.view import View
from vera.syntax.languages import detect_language
from vera.system.encoding import detect_encoding
from vera.system.process import WorkerDied

MAX_READ_FILES = 300
MAX_UNINDEXED_FILES = 20
MAX_REMEMBERED_COMPARISONS = 64
MIN_SHARED_LINES = 0.5  # of a renamed file, as in git


class ChangeReader:
    def __init__(self, view: View, pool: WorkerPool, extensions: Mapping[str, str], deadline: Deadline) -> None:
        self._notices: list[str] = []
        self._view = view
        self._snapshot = view.snapshot
        self._git = Git.around(view.snapshot.root)
        self._pool = pool
        self._extensions = extensions
        self._deadline = deadline

    def read(self, arguments: ReferenceArguments) -> Change:
        """A named file counts by its uncommitted edits, or whole if it has none."""
        revision = arguments.since or arguments.base
        wants_diff = bool(arguments.changed or revision or not arguments.path)
        if wants_diff and not self._git.top:
            remedy = "Name what changed, as in `vera impact src/app.py` or path=[...], without changed, since and base."
            raise VeraError(f"{self._snapshot.root} is not in a git repository, so there is no diff.", remedy)
        differing = self._differing(revision, bool(arguments.base)) if self._git.top else set()
        named, definitions = self._named(arguments.path, differing) if arguments.path else (differing, [])
        # The others are read too: one may be a named file's old name, or a caller that was kept in step.
        paths = sorted(differing, key=lambda path: (path not in named, *self._source_first(path)))
        old_texts = self._old_texts(paths[:MAX_READ_FILES], revision, bool(arguments.base))
        files = self._with_renames([self._file(path, old_texts) for path in paths[:MAX_READ_FILES]])
        files = [each for each in files if each.path in named or each.old_path in named]
        files = list(map(self._with_comparison, self._deadline.checked(files)))
        unedited = [] if wants_diff else sorted(named - differing, key=self._source_first)
        files += map(self._as_named, filter(None, map(self._snapshot.file_at, unedited[:MAX_READ_FILES])))
        for home in dict.fromkeys(each.file for each in definitions if each.file.path not in named):
            files.append(self._as_named(home, [each.symbol for each in definitions if each.file == home]))
        if (count := max(len(named & differing), len(unedited))) > MAX_READ_FILES:
            self._notices.append(f"Partial answer: {MAX_READ_FILES} of {count:,} files were read. Narrow it with path.")
        title = f"since {revision}" if arguments.since else f"since the merge base with {revision}"
        title = title if revision else "uncommitted" if wants_diff else "as named"
        return Change(title, files, old_texts, self._notices)

    def _differing(self, revision: str, from_merge_base: bool) -> set[str]:
        changed = self._git.changed_files(revision or None, from_merge_base=from_merge_base)
        nested = tuple(path for path in changed if path.endswith("/"))
        inside = (file.path for file in (self._snapshot.files() if nested else ()) if file.path.startswith(nested))
        changed = changed.difference(nested).union(inside)
        # A folder of dependencies or build output that git does not ignore would crowd out the change.
        unindexed = sorted(path for path in changed if not self._snapshot.file_at(path) and not self._is_gone(path))
        return changed.difference(unindexed[MAX_UNINDEXED_FILES:])

    def _old_texts(self, paths: Sequence[str], revision: str, from_merge_base: bool) -> dict[str, bytes]:
        git = self._git
        if not paths:
            return {}
        commit = git.base_commit(revision, from_merge_base=from_merge_base) if revision else git.head()
        try:
            held = git.contents(commit, filter(self._may_read, paths)) if commit else {}
        except GitFailed as failure:
            raise VeraError(f"git cannot read the earlier files: {failure}.", "Fetch them first.") from None
        small = {path: data for path, data in held.items() if len(data) <= MAX_FILE_BYTES}
        texts = {path: to_source(data, detect_encoding(data)) for path, data in small.items()}
        return {path: text for path, text in texts.items() if not content_exclusion(text)}

    def _source_first(self, path: str) -> tuple[bool, bool, str]:
        return not self._is_code(path), scope_of(path, "code") != "source", path

    def _is_code(self, path: str) -> bool:
        return detect_language(path, b"", self._extensions).category == "code"

    def _is_gone(self, path: str) -> bool:
        return not os.path.lexists(self._snapshot.root / path)

    def _may_read(self, path: str) -> bool:
        """What is kept out of the index stays unread in its earlier version too."""
        is_wanted = self._is_code(path) and not name_exclusion(path.rpartition("/")[2])
        return bool(self._snapshot.file_at(path)) or (is_wanted and self._is_gone(path))

    def _file(self, path: str, old_texts: Mapping[str, bytes]) -> ChangedFile:
        old_text = old_texts.get(path, b"")
        if entry := self._snapshot.file_at(path):
            return ChangedFile(
                path, "modified" if path in old_texts else "added", path, entry, entry.language, old_text
            )
        language = detect_language(path, old_text, self._extensions).name if old_text else ""
        return ChangedFile(path, "deleted" if self._is_gone(path) else "modified", path, None, language, old_text)

    def _with_renames(self, files: list[ChangedFile]) -> list[ChangedFile]:
        """Git finds no rename to an untracked file, so they are paired here, by the lines that they share."""
        deleted = {each.path: each for each in files if each.status == "deleted" and each.old_text}
        added = {each.path: each for each in files if each.status == "added" and deleted}
        old_lines = {path: _distinct_lines(each.old_text) for path, each in deleted.items()}
        renamed = {}
        for path, file in self._deadline.checked(added.items()):
            lines = _distinct_lines(self._snapshot.text(file.entry)) if file.entry else set()
            shares = [
                (len(lines & old) / max(len(lines), len(old), 1), old_path) for old_path, old in old_lines.items()
            ]
            share, old_path = max(shares, default=(0, ""))
            if share >= MIN_SHARED_LINES:
                del old_lines[old_path]
                renamed[path] = file._replace(status="renamed", old_path=old_path, old_text=deleted[old_path].old_text)
        return [renamed.get(each.path, each) for each in files if each.path in old_lines or each.path not in deleted]

    def _with_comparison(self, file: ChangedFile) -> ChangedFile:
        if not file.language or (file.entry and file.entry.generated):
            return file
        text = self._snapshot.text(file.entry) if file.entry else b""
        if file.entry and file.entry.problem == "fallback":
            return file._replace(comparison=Comparison(runs_differently=True))
        try:
            return file._replace(comparison=_comparison(self._pool, file.old_text, text, file.language))
        except WorkerDied:
            self._notices.append(f"{file.path} could not be parsed, so its symbols are missing.")
            return file._replace(comparison=Comparison(runs_differently=True))

    def _named(self, given: Sequence[str], changed: set[str]) -> tuple[set[str], list[Definition]]:
        """A file, folder or glob, or else a symbol, or else the end of a path."""
        known = sorted({*changed, *(file.path for file in self._snapshot.files())})
        paths: set[str] = set()
        definitions: list[Definition] = []
        for text in self._deadline.checked(given):
            wanted = relative_path(self._snapshot.root, text)
            if wanted is None:
                raise VeraError(f"{text!r} is outside {self._snapshot.root}.", "Pass its repository as repo.")
            if found := [path for path in known if not wanted or f"{path}/".startswith(f"{wanted}/")]:
                paths.update(found)
            elif meant := definitions_meant([self._view], text.strip().removesuffix("()"), self._deadline):
                # A bundle or a vendored copy repeats the source's names.
                own = [each for each in meant if each.file.scope != "runtime" and not each.file.generated]
                definitions += own or meant
            elif found := list(_loosely_matching(wanted, known)):
                paths.update(found)
            else:
                similar = similar_names([self._view], text) if "/" not in text else []
                hint = (
                    f"Similar names: {', '.join(similar)}." if similar else "explain_path says why a file is left out."
                )
                raise VeraError(f"{text!r} is no indexed file, folder or symbol.", hint)
        return paths, definitions

    def _as_named(self, file: FileEntry, named: Sequence[Symbol] = ()) -> ChangedFile:
        """With no symbols named, all of them. A type stands for its members too."""
        symbols = [each for each in self._snapshot.outline(file).symbols if each.kind != "block"]
        if named:
            types = tuple(f"{each.qualified_name}." for each in named if each.kind in NAMESPACE_KINDS)
            symbols = [*named, *(each for each in symbols if each.qualified_name.startswith(types))]
        edits = [Edit(symbol, "modified") for symbol in symbols if symbol.kind != "field" or symbol in named]
        comparison = Comparison(list(dict.fromkeys(edits)), runs_differently=not named)
        return ChangedFile(file.path, "named", file.path, file, file.language, comparison=comparison)


@lru_cache(MAX_REMEMBERED_COMPARISONS)
def _comparison(pool: WorkerPool, before: bytes, after: bytes, language: str) -> Comparison:
    """Remembered, since most of a change is the same from one call to the next."""
    return pool.call(partial(compare, before, after, language), len(before) + len(after))


def _distinct_lines(text: bytes) -> set[bytes]:
    return set(map(bytes.strip, text.split(b"\n"))) - {b""}


def _loosely_matching(wanted: str, paths: Sequence[str]) -> Iterator[str]:
    is_glob = any(sign in wanted for sign in "*?[{")
    return filter(glob_matcher(wanted, paths) if is_glob else lambda path: f"/{path}".endswith(f"/{wanted}"), paths)
