"""Keeps what each edit replaced, whatever git knows of the file, and takes edits back."""

import difflib
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vera.agent.journal import Journal
from vera.agent.records import Edit, Undone
from vera.errors import VeraError
from vera.files.source import to_source
from vera.install import user_files
from vera.system.encoding import detect_encoding


class Undoing(NamedTuple):
    path: Path
    verb: str  # Restored, Deleted or Kept
    reason: str = ""


class Change(NamedTuple):
    """A text of None is no file."""

    path: Path
    before: str | None
    after: str | None
    is_all: bool  # whether nothing else has changed the file since its first edit


class Edits:
    """Of a conversation and its children. Each content is a file of the folder `edits`, named by its digest."""

    def __init__(self, journal: Journal) -> None:
        self._journal, self._folder = journal, journal.folder / "edits"

    def apply(self, turn: str, path: Path, before: bytes | None, after: bytes) -> Edit:
        """The file is written last, so that no kill leaves a change that cannot be taken back."""
        new_folders = sum(not folder.exists() for folder in path.parents)
        edit = Edit(
            turn=turn, path=str(path), before=self._keep(before), after=self._keep(after), new_folders=new_folders
        )
        self._journal.append(edit)
        user_files.replace(path, after, private=False)
        return edit

    def text(self, name: str) -> str | None:
        """Of a kept content."""
        return text_of(user_files.read(self._folder / name) if name else None)

    def changes(self) -> Iterator[Change]:
        """Edits that follow one another count as one, and what others changed between or after them does not count."""
        for path, edits in _by_file(self._in_force()).items():
            with suppress(OSError, ValueError):
                now, spans = _digest(user_files.read(path)), list[tuple[str, str]]()
                for edit in edits[: -1 if now == edits[-1].before else None]:  # it never landed, or is reverted
                    spans.append((spans.pop()[0] if spans and spans[-1][1] == edit.before else edit.before, edit.after))
                for before, after in spans:
                    if before != after:
                        yield Change(path, self.text(before), self.text(after), len(spans) == 1 and after == now)

    def undo(self) -> list[Undoing]:
        """Takes back the latest turn that has edits. After a kill, or for a file that was kept, it can be repeated."""
        edits, tried = self._in_force(), {record.turn for record in self._journal.all(Undone)}
        for turn in dict.fromkeys(edit.turn for edit in reversed(edits)):
            files = _by_file(edit for edit in edits if edit.turn == turn)
            undoings = [self._undo_file(path, edits) for path, edits in reversed(files.items())]
            kept = [str(each.path) for each in undoings if each.verb == "Kept"]
            if turn not in tried or len(kept) < len(undoings):
                self._journal.append(Undone(turn=turn, kept=kept))
                return undoings[::-1]
        raise VeraError("This conversation has no edits to take back.", "Resume the one that made them.")

    def _in_force(self) -> list[Edit]:
        kept = {record.turn: record.kept for record in self._journal.all(Undone)}
        return [edit for edit in self._journal.all(Edit) if edit.path in kept.get(edit.turn, [edit.path])]

    def _undo_file(self, path: Path, edits: Sequence[Edit]) -> Undoing:
        first = edits[0]
        earlier = f" Its earlier content is in {self._folder / first.before}." if first.before else ""
        try:
            now = state = _digest(user_files.read(path))
            for edit in reversed(edits):
                state = edit.before if state == edit.after else state  # else a kill came before the write
            if path.resolve() != path or first.before not in (now, state):
                return Undoing(path, "Kept", f"It has changed since.{earlier}")
            if now != first.before:
                user_files.require_writable(path)
                if first.before:
                    user_files.replace(path, (self._folder / first.before).read_bytes(), private=False)
                else:
                    path.unlink()
        except (OSError, ValueError) as error:
            return Undoing(path, "Kept", f"It cannot be restored: {getattr(error, 'strerror', error)}.{earlier}")
        with suppress(OSError):  # at the first that holds something
            for folder in path.parents[: first.new_folders]:
                folder.rmdir()
        return Undoing(path, "Restored" if first.before else "Deleted")

    def _keep(self, data: bytes | None) -> str:
        name = _digest(data)
        if data is not None and not (self._folder / name).exists():
            user_files.replace(self._folder / name, data, private=True)
        return name


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def patch(name: str, before: str | None, after: str | None) -> str:
    old, new = ("/dev/null" if text is None else f"{side}/{name}" for side, text in (("a", before), ("b", after)))
    lines = difflib.unified_diff(_patch_lines(before), _patch_lines(after), old, new, lineterm="")
    return "\n".join(lines) or f"--- {old}\n+++ {new}"


def _patch_lines(text: str | None) -> list[str]:
    lines = lines_of(text or "")
    return [*lines[:-1], f"{lines[-1]}\n\\ No newline at end of file"] if text and text[-1] != "\n" else lines


def _by_file(edits: Iterable[Edit]) -> dict[Path, list[Edit]]:
    files = defaultdict(list)
    for edit in edits:
        files[Path(edit.path)].append(edit)
    return files


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def text_of(data: bytes | None) -> str | None:
    return None if data is None else to_source(data, detect_encoding(data)).decode()
