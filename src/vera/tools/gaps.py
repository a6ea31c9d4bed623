"""What an answer that looks whole could not take into account: skipped files and invalid manifests."""

import re
from collections.abc import Collection, Sequence

from vera.errors import some_of
from vera.lookup.skipped import skipped_code_notice
from vera.manifests.data import INVALID
from vera.records import FileEntry, Site
from vera.store.protocols import Snapshot
from vera.store.view import View
from vera.workspace.call import Call


def note_gaps(
    views: Sequence[View], names: Collection[str] | None, call: Call, *, anywhere: bool, paths: Collection[str] = ()
) -> None:
    call.notify(skipped_code_notice(views, names, call.deadline, anywhere=anywhere, paths=paths))
    note_invalid_manifests(views, call)


def names_in(query: str) -> set[str]:
    """The last part of each qualified name, and of `path:name`."""
    return set(re.findall(r"[\w$]+(?=(?:[?!=]|\(\)|<.*>)?(?:[\s,]|$))", query))


def note_invalid_manifests(views: Sequence[View], call: Call) -> None:
    """A test's may be broken on purpose."""
    sites = ((view, *each) for view in views for each in view.snapshot.cached(_invalid_manifests))
    if named := [f"{view.shown_path(file)} is {site.value}" for view, file, site in sites if file.scope == "source"]:
        call.notify_once(f"{some_of(named, 3)}, so answers may lack what is declared there.")


def _invalid_manifests(snapshot: Snapshot) -> list[tuple[FileEntry, Site]]:
    return snapshot.sites(INVALID)
