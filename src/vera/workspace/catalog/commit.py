"""A checkout's last commit as files to index. They are read from git, so uncommitted work is never published."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_64_intdigest

from vera.errors import VeraError
from vera.files.git import Git, TreeEntry
from vera.files.selection import BY_THE_USER, Selection
from vera.files.stamps import is_too_large
from vera.indexing.pool import WorkerPool
from vera.records import IndexOptions
from vera.store.parsed_file import ParsedFile
from vera.workspace.catalog.texts import batches, leads_outside, parse_texts, write_out

NOT_FETCHED = "not_fetched"

_REASON_BY_MODE = {"120000": "symlink", "160000": "submodule"}


class HeadCommit:
    """`stamps` stand for each file's content and for why it is left out, if it is."""

    def __init__(self, on_disk: Selection) -> None:
        self._git = Git.around(root := on_disk.root)
        self.id = self._git.head()
        if not self.id:
            raise VeraError(f"{root} has no git commit to publish.", "Commit its files first.")
        self._tree = {each.path: each for each in self._git.tree(self.id)}
        self._reasons = self._exclusions(on_disk)
        self.not_fetched = [_printable(path) for path, reason in self._reasons.items() if reason == NOT_FETCHED]
        self.stamps = {
            _printable(path): xxh3_64_intdigest(f"{each.object} {self._reasons[path]}".encode())
            for path, each in self._tree.items()
        }

    def parse(self, paths: Iterable[str], pool: WorkerPool, extensions: Mapping[str, str]) -> Iterator[ParsedFile]:
        wanted = []
        for path in sorted(paths):
            if reason := self._reasons.get(path, "undecodable_name"):
                yield ParsedFile(path, self.stamps[path], 0, None, reason)
            else:
                wanted.append(self._tree[path])
        for batch in batches(wanted):
            for file in parse_texts(self._texts([each.path for each in batch]), pool, extensions):
                yield file._replace(stamp=self.stamps[file.path])

    def _exclusions(self, on_disk: Selection) -> dict[str, str]:
        """Both the commit's rules and the working tree's count, so that nothing hidden locally gets out."""
        options = IndexOptions(no_default_excludes=True)
        rule_files = [each.path for each in self._tree.values() if each.path.endswith(".veraignore")]
        with TemporaryDirectory(prefix="vera-publish-") as name:
            folder = Path(name).resolve()
            empty = Selection(folder, options)
            # Rules that git lacks fail the publish, since they might hide something.
            readable = [each for each in rule_files if _reason(self._tree[each], empty) in ("", NOT_FETCHED)]
            write_out(self._texts(readable), folder)
            committed = Selection(folder, options)
            return {path: _reason(each, committed) or _ruled_out(path, on_disk) for path, each in self._tree.items()}

    def _texts(self, paths: Sequence[str]) -> dict[str, bytes]:
        objects = {self._tree[path].object for path in paths}
        contents = self._git.blobs(objects)
        if len(contents) < len(objects):
            raise VeraError(f"Git lacks some files of {self.id[:10]}.", "Fetch them, or publish from a whole clone.")
        return {path: contents[self._tree[path].object] for path in paths}


def _reason(entry: TreeEntry, selection: Selection) -> str:
    if entry.mode in _REASON_BY_MODE:
        return _REASON_BY_MODE[entry.mode]
    if leads_outside(entry.path):
        return "internal"
    if exclusion := selection.path_exclusion(entry.path):
        return exclusion.reason
    if entry.size < 0:
        return NOT_FETCHED
    return "too_large" if is_too_large(entry.path, entry.size) else ""


def _ruled_out(path: str, selection: Selection) -> str:
    exclusion = selection.rule_exclusion(path)
    return exclusion.reason if exclusion and exclusion.reason in BY_THE_USER else ""


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")
