"""A conversation on disk: a file of records that only grows, and a scratch folder."""

import fcntl
import json
import logging
import os
import re
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, Self, TypeVar

from pydantic import TypeAdapter

from vera.agent.records import VERSION, End, Header, Options, Queued, Record, Reply, Result, ToolCall, Unknown, User
from vera.errors import VeraError

log = logging.getLogger(__name__)

FILE = "conversation.jsonl"
_TITLE_CHARS = 80
_RECORD: TypeAdapter[Record] = TypeAdapter(Record)
R = TypeVar("R")


class Journal:
    """Whoever has it open holds its lock. Nothing is written before the first message."""

    def __init__(self, folder: Path, records: list[Record], file: BinaryIO | None = None) -> None:
        assert isinstance(records[0], Header)
        self.folder, self.records, self._file = folder, records, file
        self.header = records[0]
        self.scratch = folder / "scratch"

    @classmethod
    def create(cls, state: Path, workspace: Path, options: Options, parent: str = "") -> Self:
        now = datetime.now(UTC)
        name = f"{now:%Y%m%d}-{secrets.token_hex(4)}"
        header = Header(id=name, workspace=str(workspace), created=now.isoformat(timespec="seconds"), parent=parent)
        return cls(state / "conversations" / name, [header, options])

    @classmethod
    def open(cls, state: Path, name: str) -> Self:
        folder = state / "conversations" / name
        if not re.fullmatch(r"[\w-]{1,64}", name) or not (folder / FILE).is_file():
            raise VeraError(f"There is no conversation {name[:80]!r}.", "Type /resume in `vera chat` for a list.")
        file = _open_locked(folder / FILE)
        try:
            file.seek(0)
            *lines, unfinished = file.read().split(b"\n")
            records = [_parse(line) for line in lines]
            if not records or not isinstance(records[0], Header):
                raise VeraError(f"{folder / FILE} is not a conversation.", "Start a new one.")
            if records[0].version > VERSION:
                raise VeraError(f"A later release of Vera saved conversation {name}.", "Upgrade Vera to open it.")
        except VeraError:
            file.close()
            raise
        if unfinished:  # the write that a kill cut short
            file.write(b"\n")
            records.append(_parse(unfinished))
        return cls(folder, records, file)

    def append(self, record: Record) -> None:
        try:
            if self._file:
                _write(self._file, record)
            elif isinstance(record, User):
                self._start(record)
            elif isinstance(record, Options):  # only the last choice before the first message is kept
                del self.records[1:]
        except OSError as error:
            raise VeraError(f"Cannot save to {self.folder}: {error.strerror}.", "Make room, and resume.") from None
        self.records.append(record)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def all(self, kind: type[R]) -> list[R]:
        return [record for record in self.records if isinstance(record, kind)]

    def last(self, kind: type[R]) -> R | None:
        return next((record for record in reversed(self.records) if isinstance(record, kind)), None)

    @property
    def queue(self) -> list[str]:
        """Messages that have yet to join the conversation."""
        joined = sum(user.was_queued for user in self.all(User))
        return [queued.text for queued in self.all(Queued)[joined:]]

    @property
    def unanswered(self) -> list[ToolCall]:
        answered = set()
        for record in reversed(self.records):
            if isinstance(record, Result):
                answered.add(record.call_id)
            elif isinstance(record, Reply):
                return [call for call in record.calls if call.id not in answered]
        return []

    @property
    def is_mid_turn(self) -> bool:
        marks = (record for record in reversed(self.records) if isinstance(record, User | Reply | End))
        return isinstance(next(marks, None), User | Reply)

    def _start(self, first: User) -> None:
        """The file appears with its header and first message, or not at all."""
        self.header.title = " ".join(first.text.split())[:_TITLE_CHARS]
        self.scratch.mkdir(parents=True, exist_ok=True)
        file = _open_locked(self.folder / "new")
        for record in [*self.records, first]:
            _write(file, record)
        (self.folder / "new").rename(self.folder / FILE)
        self._file = file


def saved_conversations(state: Path, workspace: Path) -> Iterator[tuple[Header, float]]:
    """Each with the time of its last step, newest first. Children are left out."""
    files = [(path.stat().st_mtime, path) for path in state.glob(f"conversations/*/{FILE}")]
    for changed, path in sorted(files, reverse=True):
        with path.open("rb") as file:
            header = _parse(file.readline())
        if isinstance(header, Header) and header.workspace == str(workspace) and not header.parent:
            yield header, changed


def _open_locked(path: Path) -> BinaryIO:
    file = open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise VeraError("Another installation of Vera has that conversation open.", "Close it there.") from None
    return file


def _write(file: BinaryIO, record: Record) -> None:
    # `json` escapes the lone surrogates of file names and cut replies, which pydantic's writer refuses.
    line = json.dumps(record.model_dump()).encode() + b"\n"
    end = file.seek(0, os.SEEK_END)
    if file.write(line) < len(line):
        file.truncate(end)
        raise OSError(0, "the disk is full")


def _parse(line: bytes) -> Record:
    try:
        return _RECORD.validate_python(json.loads(line))
    except ValueError:
        log.info("Skipping a line of a conversation that is damaged or of an unknown type")
        return Unknown()
