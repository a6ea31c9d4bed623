"""Shell commands that run tests. Vera only prints them."""

from collections.abc import Sequence

from vera.impact import commands
from vera.impact.commands import is_runnable
from vera.impact.runners.records import Command, Selected
from vera.records import FileEntry
from vera.store.protocols import Snapshot

__all__ = ["Command", "Selected", "commands_for", "is_runnable", "set_up_by", "suites_for"]


def commands_for(snapshot: Snapshot, selected: Sequence[Selected]) -> list[Command]:
    tests = {each.file.path: () for each in selected}
    return [Command(text, tests, False) for text in commands.commands_for(snapshot, [each.file for each in selected])]


def suites_for(snapshot: Snapshot, paths: Sequence[str]) -> list[Command]:
    return []


def set_up_by(snapshot: Snapshot, file: FileEntry) -> list[FileEntry]:
    return []
