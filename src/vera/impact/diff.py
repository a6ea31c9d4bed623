"""The files that differ from a commit, each with its earlier text. What the user excluded stays out of both sides."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from posixpath import basename

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.git import Difference, Git, GitFailed
from vera.files.ignore_files import committed_vera_rules
from vera.files.roles import scope_of
from vera.files.selection import BY_THE_USER, Selection, folders_of
from vera.files.source import read_bytes, to_source
from vera.files.stamps import is_too_large
from vera.files.unwanted import content_exclusion, name_exclusion
from vera.impact.ranges import Range
from vera.impact.records import ChangedFile, Comparison
from vera.impact.renames import find_renames
from vera.store.protocols import Snapshot
from vera.syntax.languages import detect_language, languages
from vera.system.encoding import detect_encoding

MAX_UNINDEXED_FILES = 20
MAX_OLD_FILES = 5000


class Diff:
    """`snapshot` holds the files as they are at the range's end."""

    def __init__(
        self, git: Git, snapshot: Snapshot, selection: Selection, extensions: Mapping[str, str], deadline: Deadline
    ) -> None:
        self.differences: dict[str, Difference] = {}
        self.old_texts: dict[str, bytes] = {}
        self.excluded_count = 0
        self.lacking: list[str] = []  # whose earlier text git does not have
        self._git, self._snapshot, self._selection = git, snapshot, selection
        self._extensions, self._deadline = extensions, deadline

    def files(self, commits: Range) -> list[ChangedFile]:
        commit, end, changed = commits
        if nested := tuple(path for path in changed if path.endswith("/")):
            inside = (file.path for file in self._snapshot.files() if file.path.startswith(nested))
            changed = dict.fromkeys(inside, Difference(is_new=True)) | {
                p: d for p, d in changed.items() if p[-1] != "/"
            }
        if not changed:
            return []
        try:
            self.differences = {path: changed[path] for path in self._not_excluded(changed, commits)}
            readable = [path for path, each in self.differences.items() if not each.is_new and self._may_read(path)]
            readable.sort(key=self.source_first)
            held = self._git.contents(commit, readable[:MAX_OLD_FILES]) if commit else {}
        except GitFailed as failure:
            raise VeraError(f"git cannot read the earlier files: {failure}.", "Fetch them first.") from None
        self.excluded_count = len(changed) - len(self.differences)
        self.lacking = [path for path in readable[:MAX_OLD_FILES] if path not in held and self._snapshot.file_at(path)]
        self.old_texts = {path: text for path, data in held.items() if (text := _text(path, data)) is not None}
        files = self._with_renames(list(map(self._file, self.differences)), held, end)
        # A folder of dependencies or build output that git does not ignore would crowd out the change.
        crowd = {each.path for each in files if each.status == "added" and not each.entry}
        crowd = set(sorted(crowd)[MAX_UNINDEXED_FILES:])
        return [each for each in files if each.path not in crowd]

    def source_first(self, path: str) -> tuple[bool, bool, str]:
        return not self.is_code(path), scope_of(path, "code") != "source", path

    def is_code(self, path: str) -> bool:
        return detect_language(path, b"", self._extensions).category == "code"

    def staged_text(self, path: str) -> bytes | None:
        """None if its deletion is staged, and nothing if the text may not be read."""
        data = self._git.contents("", [path]).get(path)
        return None if data is None else (self._may_read(path) and _text(path, data)) or b""

    def _not_excluded(self, paths: Collection[str], commits: Range) -> list[str]:
        """A deleted file's rule may have gone with it."""
        unindexed = {path for path in paths if not self._snapshot.file_at(path)}
        exclusions = ((path, self._selection.rule_exclusion(path)) for path in unindexed)
        excluded = {path for path, exclusion in exclusions if exclusion and exclusion.reason in BY_THE_USER}
        gone = [path for path in unindexed - excluded if not self._snapshot.exists(path)]
        for commit, some in zip(commits[:2], (gone, sorted(unindexed - excluded)), strict=True):
            if commit and some:
                excluded.update(filter(committed_vera_rules(self._git, commit, folders_of(some)).excluding, some))
        return sorted(path for path in paths if path not in excluded)

    def _may_read(self, path: str) -> bool:
        """What is kept out of the index stays unread in its other versions too."""
        if self._snapshot.file_at(path):
            return True
        exclusion = name_exclusion(path, self._snapshot.root.name)
        return not self._snapshot.exists(path) and not (exclusion and exclusion.reason == "secret")

    def _file(self, path: str) -> ChangedFile:
        entry, old_text, is_new = (
            self._snapshot.file_at(path),
            self.old_texts.get(path, b""),
            self.differences[path].is_new,
        )
        is_known = is_new or path in self.old_texts
        if entry or self._snapshot.exists(path):
            file = ChangedFile(
                path, "added" if is_new else "modified", path, entry, entry.language if entry else "", old_text
            )
            return file if is_known else file._replace(comparison=Comparison(runs_differently=True))
        language = detect_language(path, old_text, self._extensions).name if is_known else ""
        return ChangedFile(path, "added" if is_new else "deleted", path, None, language, old_text)

    def _with_renames(self, files: list[ChangedFile], held: Mapping[str, bytes], end: str) -> list[ChangedFile]:
        """A file that is no longer in its language, as `calc.py.bak` is not, is gone for the code that used it."""
        deleted = {each.path: each for each in files if each.status == "deleted" and each.path in held}
        names = set(map(basename, deleted))
        added = {}
        for each in (each for each in files if each.status == "added" and deleted):
            if each.entry:
                added[each.path] = self._snapshot.text(each.entry)
            elif basename(each.path) in names and end:  # such as an image
                added |= self._git.contents(end, [each.path])
            elif basename(each.path) in names:
                with suppress(OSError):
                    added[each.path] = read_bytes(self._snapshot.root, each.path)[0]
        old_paths = find_renames(
            {path: self.old_texts.get(path, held[path]) for path in deleted}, added, self._deadline
        )
        renamed = {
            each.path: each._replace(status="renamed", old_path=old.path, old_text=old.old_text)
            for each in files
            if (old := deleted.get(old_paths.get(each.path, ""))) and _family(old) in (_family(each), "")
        }
        moved = {each.old_path for each in renamed.values()}
        return [renamed.get(each.path, each) for each in files if each.path not in moved]


def _text(path: str, data: bytes) -> bytes | None:
    if is_too_large(path, len(data)):
        return None
    return None if content_exclusion(text := to_source(data, detect_encoding(data))) else text


def _family(file: ChangedFile) -> str:
    """Of code."""
    language = languages().get(file.language)
    return language.family if language and language.category == "code" else ""
