"""A conversation on disk: a file of records that only grows, and a scratch folder."""

import fcntl
import json
import logging
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import BinaryIO, Self, TypeVar

from pydantic import TypeAdapter

from vera.agent import migration
from vera.agent.records import (
    VERSION,
    Compaction,
    End,
    Header,
    Note,
    Options,
    Queued,
    Record,
    Reply,
    Result,
    ToolCall,
    Unknown,
    User,
    Withdrawn,
)
from vera.errors import VeraError

log = logging.getLogger(__name__)

FILE = "conversation.jsonl"
_TITLE_CHARS = 80
R = TypeVar("R")


class OpenElsewhere(VeraError):
    def __init__(self) -> None:
        super().__init__(
            "Another installation of Vera has that conversation open.", "Close it there, or let it finish."
        )


class Journal:
    """Whoever has it open holds its lock. Nothing is written before the first message."""

    def __init__(self, folder: Path, records: list[Record], file: BinaryIO | None = None) -> None:
        assert isinstance(records[0], Header)
        self.folder, self.records, self._file = folder, records, file
        self.header = records[0]
        self.scratch = folder / "scratch"
        self.queue: dict[int, str] = {}  # messages that have yet to join the conversation, by their lines
        for line, record in enumerate(records):
            self._follow_queue(line, record)

    @classmethod
    def create(cls, state: Path, workspace: Path, options: Options, parent: str = "", name: str = "") -> Self:
        now = datetime.now(UTC)
        name = name or f"{now:%Y%m%d}-{secrets.token_hex(4)}"
        header = Header(id=name, workspace=str(workspace), created=now.isoformat(timespec="seconds"), parent=parent)
        return cls(state / "conversations" / name, [header, options])

    @classmethod
    def open(cls, state: Path, name: str) -> Self:
        folder = state / "conversations" / name
        if not is_saved(state, name):
            raise VeraError(f"There is no conversation {name[:80]!r}.", "Type /resume in `vera chat` for a list.")
        file = _open_locked(folder / FILE)
        try:
            file.seek(0)
            data = file.read()
            lines = data.removesuffix(b"\n").split(b"\n")
            if not isinstance(header := _parse(lines[0]), Header):
                raise VeraError(f"{folder / FILE} is not a conversation.", "Start a new one.")
            if header.version > VERSION:
                raise VeraError(f"A later release of Vera saved conversation {name}.", "Upgrade Vera to open it.")
            if header.version < VERSION:
                with file:
                    file = _replace(folder, lines := list(migration.migrated(lines)))
            elif not data.endswith(b"\n"):  # a kill cut the last write short
                _write(file, b"")
        except (VeraError, OSError) as error:
            file.close()
            raise (_cannot_save(folder, error) if isinstance(error, OSError) else error) from None
        return cls(folder, list(map(_parse, lines)), file)

    def append(self, record: Record) -> None:
        try:
            if self._file:
                _write(self._file, _line(record))
            elif isinstance(record, User | Note):
                self.header.title = " ".join((getattr(record, "shown", "") or record.text).split())[:_TITLE_CHARS]
                self.scratch.mkdir(parents=True, exist_ok=True)
                self._file = _replace(self.folder, map(_line, [*self.records, record]))
            elif isinstance(record, Options):  # only the last choice before the first message is kept
                del self.records[1:]
        except OSError as error:
            raise _cannot_save(self.folder, error) from None
        self._follow_queue(len(self.records), record)
        self.records.append(record)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def all(self, kind: type[R]) -> list[R]:
        return [record for record in self.records if type(record) is kind]

    def last(self, kind: type[R]) -> R | None:
        return next((record for record in reversed(self.records) if type(record) is kind), None)

    def after_last(self, kind: type[Record]) -> list[Record]:
        lines = range(len(self.records), 0, -1)
        return self.records[next((line for line in lines if type(self.records[line - 1]) is kind), 0) :]

    @property
    def kept_from(self) -> int:
        """The first line that no summary has replaced."""
        return compaction.kept_from if (compaction := self.last(Compaction)) else 0

    @property
    def unanswered(self) -> list[ToolCall]:
        answered = {record.call_id for record in self.after_last(Reply) if isinstance(record, Result)}
        return [call for call in reply.calls if call.id not in answered] if (reply := self.last(Reply)) else []

    @property
    def is_mid_turn(self) -> bool:
        return any(isinstance(record, User | Reply | Queued) for record in self.after_last(End))

    def _follow_queue(self, line: int, record: Record) -> None:
        if isinstance(record, Queued):
            self.queue[line] = record.text
        elif isinstance(record, User | Withdrawn):
            self.queue.pop(record.queued_line or 0, None)


def is_saved(state: Path, name: str) -> bool:
    return bool(re.fullmatch(r"[\w-]{1,64}", name)) and (state / "conversations" / name / FILE).is_file()


def saved_conversations(state: Path, workspace: Path | None) -> Iterator[tuple[Header, float]]:
    """Each with the time of its last step, newest first. Children are left out."""
    files = [(path.stat().st_mtime, path) for path in state.glob(f"conversations/*/{FILE}")]
    for changed, path in sorted(files, reverse=True):
        with path.open("rb") as file:
            header, options = _parse(file.readline()), _parse(file.readline())
        if isinstance(header, Header) and not header.parent and workspace in (None, Path(header.workspace)):
            header.is_question |= header.version == 1 and migration.is_question(options.model_dump())
            yield header, changed


def _open_locked(path: Path) -> BinaryIO:
    file = open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(file.fileno()), path.stat()):  # another host has just migrated it
            raise BlockingIOError
    except BlockingIOError:
        file.close()
        raise OpenElsewhere from None
    return file


def _replace(folder: Path, lines: Iterable[bytes]) -> BinaryIO:
    """The file gets all of these lines, or stays as it was."""
    file = _open_locked(folder / "new")
    try:
        file.truncate(0)
        _write(file, b"\n".join(lines))
        if (folder / FILE).exists():  # a power cut must not take both
            os.fsync(file.fileno())
        (folder / "new").rename(folder / FILE)
    except OSError:
        file.close()
        raise
    return file


def _write(file: BinaryIO, line: bytes) -> None:
    end = file.seek(0, os.SEEK_END)
    if file.write(line + b"\n") <= len(line):
        file.truncate(end)
        raise OSError(0, "the disk is full")


def _cannot_save(folder: Path, error: OSError) -> VeraError:
    return VeraError(f"Cannot save to {folder}: {error.strerror}.", "Make room, and resume.")


def _line(record: Record) -> bytes:
    # `json` escapes the lone surrogates of file names and cut replies, which pydantic's writer refuses.
    return json.dumps(record.model_dump()).encode()


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def _parse(line: bytes) -> Record:
    try:
        return _adapter().validate_python(json.loads(line))
    except ValueError:
        log.info("Skipping a line of a conversation that is damaged or of an unknown type")
        return Unknown()
