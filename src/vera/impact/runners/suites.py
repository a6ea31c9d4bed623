"""The whole suites that cover some changed paths."""

import posixpath
import re
from collections.abc import Sequence

from vera.impact.runners.commands import commands_for, distinct, whole_suite
from vera.impact.runners.folders import is_under
from vera.impact.runners.projects import homes_under, members
from vera.impact.runners.records import Command, Selected, Suite
from vera.impact.runners.table import families
from vera.manifests.imports import folder_and_above
from vera.store.protocols import Snapshot


def suites_for(snapshot: Snapshot, paths: Sequence[str]) -> list[Command]:
    """Those of the nearest projects with tests in a path's language; all of them if nothing narrows it."""
    found: dict[Suite, None] = {}
    for folder, family, is_source in dict.fromkeys(map(_kind, paths)) or [("", "", False)]:
        fitting = (family and snapshot.cached(_suites, family)) or [
            suite for each in families() for suite in snapshot.cached(_suites, each)
        ]
        found |= dict.fromkeys(_nearest(fitting, folder, is_source=is_source, is_known=bool(family)))
    commands: list[Command] = []
    for suite in found:
        if (command := whole_suite(snapshot, suite)).tests:
            commands.append(command)
        elif not any(each.folder == suite.folder and whole_suite(snapshot, each).tests for each in found):
            # Its bare command would find nothing.
            commands += commands_for(snapshot, [Selected(home.file) for home in members(snapshot, suite)])
    return distinct(commands)


def _kind(path: str) -> tuple[str, str, bool]:
    """Its folder, its family if it has one, and whether it is a source file."""
    folder, name = posixpath.split(path)
    for is_source in (False, True):
        for family, (sources, manifests) in families().items():
            if re.fullmatch(sources if is_source else manifests, name):
                return folder, family, is_source
    return folder, "", False


def _nearest(suites: Sequence[Suite], folder: str, *, is_source: bool, is_known: bool) -> list[Suite]:
    """A manifest also counts for the projects below it, and so does any file that belongs to no project."""
    below = [suite for suite in suites if is_under(suite.folder, folder)]
    if is_known and not is_source and below:
        return below
    for above in folder_and_above(folder):
        if (found := [suite for suite in suites if suite.folder == above]) and (above or is_known):
            return found
    levels = ([suite for suite in suites if is_under(suite.folder, above)] for above in folder_and_above(folder))
    return next(filter(None, levels), [])


def _suites(snapshot: Snapshot, family: str) -> list[Suite]:
    return list(dict.fromkeys(home.suite for home in homes_under(snapshot, "", family)))
