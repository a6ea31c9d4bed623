"""Which files and symbols a question is about: a diff against a commit, or those that it names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.errors import VeraError, some_of
from vera.files.explain import relative_path
from vera.files.git import Git
from vera.files.globs import glob_matcher
from vera.files.selection import Selection
from vera.graph.subject import definitions_meant
from vera.impact.comparison import compare
from vera.impact.diff import Diff
from vera.impact.overlay import Layer, overlaid
from vera.impact.ranges import Range, layer_at
from vera.impact.records import BREAKING, Change, ChangedFile, Comparison, Edit
from vera.impact.versions import Version, Versions
from vera.indexing.pool import WorkerPool
from vera.lookup.definitions import Definition, similar_names
from vera.records import NAMESPACE_KINDS, FileEntry, Symbol
from vera.store.view import View
from vera.system.process import WorkerDied

MAX_READ_FILES = 300
MAX_REMEMBERED_COMPARISONS = 64
MAX_REMEMBERED_BYTES = 1 << 20
_CONFLICT = re.compile(rb"^<{7} .*\n(?:(?!<{7} ).*\n)*?={7}\n(?:(?!<{7} ).*\n)*?>{7} ", re.MULTILINE)


class ChangeReader:
    def __init__(
        self, view: View, selection: Selection, pool: WorkerPool, extensions: Mapping[str, str], deadline: Deadline
    ) -> None:
        self.versions = Versions(view.snapshot, pool, extensions, deadline)
        self._notices: list[str] = []
        self._staged: dict[str, Version | None] = {}
        self._view = view
        self._snapshot = view.snapshot
        self._selection = selection
        self._pool = pool
        self._extensions = extensions
        self._deadline = deadline

    def read(self, arguments: ReferenceArguments, commits: Range) -> Change:
        """A named file counts by its uncommitted edits, or whole if it has none."""
        revision, git = arguments.since or arguments.base, Git.around(self._snapshot.root)
        wants_diff = bool(arguments.changed or revision or not arguments.path)
        if wants_diff and not git.top:
            remedy = "Name what changed, as in `vera impact src/app.py` or path=[...], without changed, since and base."
            raise VeraError(f"{self._snapshot.root} is not in a git repository, so there is no diff.", remedy)
        layer, lacking = Layer(), list[str]()
        if commits.end:
            layer, lacking = layer_at(git, commits.end, self._snapshot, self._selection, self.versions)
        self._snapshot = overlaid(self._snapshot, layer, "after")
        self._view = replace(self._view, snapshot=self._snapshot)
        diff = Diff(git, self._snapshot, self._selection, self._extensions, self._deadline)
        # All are read: one may be a named file's old name, or a caller that was kept in step.
        files = diff.files(commits)
        differing = {path for each in files for path in (each.path, each.old_path)}
        named, definitions = self._named(arguments.path, differing) if arguments.path else (differing, [])
        files = [each for each in files if each.path in named or each.old_path in named]
        files.sort(key=lambda each: diff.source_first(each.path))
        unedited = [] if wants_diff else sorted(named - differing, key=diff.source_first)
        if (count := max(len(files), len(unedited))) > MAX_READ_FILES:
            self._notices.append(f"Partial answer: {MAX_READ_FILES} of {count:,} files were read. Narrow it with path.")
        if lacking := [path for path in (*lacking, *diff.lacking) if diff.is_code(path)]:
            self._notices.append(f"Partial answer: git lacks a version of {some_of(lacking, 3)}. Use a whole clone.")
        if diff.excluded_count and not arguments.path:
            self._notices.append(f"Changed files that your exclusions leave out: {diff.excluded_count:,}.")
        self._note_conflicts(files[:MAX_READ_FILES])
        compared = [self._compared(each, diff) for each in self._deadline.in_time(files[:MAX_READ_FILES])]
        files = [*compared, *files[len(compared) :]]
        files += map(self._as_named, filter(None, map(self._snapshot.file_at, unedited[:MAX_READ_FILES])))
        for home in dict.fromkeys(each.file for each in definitions if each.file.path not in named):
            files.append(self._as_named(home, [each.symbol for each in definitions if each.file == home]))
        if self._staged:
            self._notices.append(
                f"Read as staged, since the working tree lacks the change: {some_of(list(self._staged))}."
            )
            staged = {path: each for path, each in self._staged.items() if each}
            layer = Layer(staged, dict.fromkeys(self._staged.keys() - staged.keys(), False))
        title = _title(arguments) or ("uncommitted" if wants_diff else "as named")
        is_partial = any(each.startswith("Partial") for each in self._notices)
        return Change(title, files, diff.old_texts, self._notices, layer, commits.end, is_partial)

    def _note_conflicts(self, files: Sequence[ChangedFile]) -> None:
        texts = ((each.path, self._snapshot.text(each.entry)) for each in files if each.entry)
        marked = ((path, text, _CONFLICT.search(text)) for path, text in texts if b"<<<<<<< " in text)
        if places := [f"{path}:{text.count(10, 0, found.start()) + 1}" for path, text, found in marked if found]:
            self._notices.append(f"Unresolved merge conflict markers at {some_of(places)}.")

    def _compared(self, file: ChangedFile, diff: Diff) -> ChangedFile:
        """As it is on disk, or as it is staged where only that changes anything."""
        text = self._snapshot.text(file.entry) if file.entry else b""
        found = self._with_comparison(file, text) if file.entry or file.status == "deleted" else file
        difference = diff.differences[file.path]
        is_unchanged = found.is_cosmetic or (file.status == "modified" and file.entry and text == file.old_text)
        is_gone_again = file.status == "added" and not self._snapshot.exists(file.path)
        if difference.is_staged and (is_unchanged or is_gone_again):
            found = self._as_staged(file, text, diff.staged_text(file.path)) or found
        if difference.has_new_mode:
            return found._replace(comparison=found.comparison._replace(is_cosmetic=False, runs_differently=True))
        return found

    def _as_staged(self, file: ChangedFile, on_disk: bytes, text: bytes | None) -> ChangedFile | None:
        if text is None:
            self._staged[file.path] = None
            return self._with_comparison(file._replace(status="deleted", entry=None), b"")
        if text == on_disk or not (version := self.versions.of({file.path: text}).get(file.path) if text else None):
            return None
        self._staged[file.path] = version
        return self._with_comparison(file._replace(entry=version.entry, language=version.entry.language), text)

    def _with_comparison(self, file: ChangedFile, text: bytes) -> ChangedFile:
        entry, size = file.entry, len(file.old_text) + len(text)
        is_bundle = entry and entry.generated and (entry.scope == "runtime" or size > MAX_REMEMBERED_BYTES)
        if is_bundle or not file.language:
            return file
        if file.comparison.runs_differently or (entry and entry.problem == "fallback"):  # its symbols are unknown
            return file._replace(comparison=Comparison(runs_differently=True))
        question = _Question(self._pool, file.old_text, text, file.language, self._deadline.remaining / 2)
        try:
            found = (_remembered if size < MAX_REMEMBERED_BYTES else _Question.answer)(question)
        except WorkerDied:
            self._notices.append(
                f"Partial answer: {file.path} could not be parsed in time, so its symbols are missing."
            )
            found = Comparison(runs_differently=True)
        if entry and entry.generated:  # only what can break its callers
            found = found._replace(edits=[each for each in found.edits if each.kind in BREAKING])
        return file._replace(comparison=found)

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


@dataclass(frozen=True)
class _Question:
    pool: WorkerPool
    before: bytes
    after: bytes
    language: str
    seconds: float = field(compare=False)

    def answer(self) -> Comparison:
        size = 2 * (len(self.before) + len(self.after))  # walking a tree takes as long as parsing it
        return self.pool.call(partial(compare, self.before, self.after, self.language), size, self.seconds)


# Most of a change is the same from one call to the next.
_remembered = lru_cache(MAX_REMEMBERED_COMPARISONS)(_Question.answer)


def _title(arguments: ReferenceArguments) -> str:
    if arguments.base:
        return f"since the merge base {'of' if '..' in arguments.base else 'with'} {arguments.base}"
    return f"since {arguments.since}" if arguments.since and ".." not in arguments.since else arguments.since


def _loosely_matching(wanted: str, paths: Sequence[str]) -> Iterator[str]:
    is_glob = any(sign in wanted for sign in "*?[{")
    return filter(glob_matcher(wanted, paths) if is_glob else lambda path: f"/{path}".endswith(f"/{wanted}"), paths)
