"""The snapshot that a call reads, when the index is behind the tree or the tree moves under the call."""

from collections.abc import Iterator
from contextlib import contextmanager

from vera.errors import some_of
from vera.indexing.changes import Changes
from vera.store.errors import FileChanged, IndexDamaged, IndexOutdated
from vera.store.protocols import Snapshot
from vera.workspace.call import Call
from vera.workspace.repository import Repository


@contextmanager
def open_snapshot(
    repository: Repository, call: Call, cause: str, *, reads_unindexed: bool
) -> Iterator[tuple[Snapshot, list[str]]]:
    """A snapshot without the files that are out of date, and those of them that the tool is to read from disk.

    `cause` says why the index is behind, if it is. After `FileChanged` or `IndexDamaged`, the next refresh mends it.
    """
    refresher = repository.refresher
    try:
        with repository.index.snapshot() as whole:
            pending = refresher.pending(whole) if cause else Changes([], [], {})
            call.pending_files += len(pending.to_read)
            if pending.to_read and not reads_unindexed:
                total = len(whole.stamps().keys() - pending.removed | set(pending.to_read))
                how_far = f"{total - len(pending.to_read):,} of {total:,} files of {whole.root.name} are indexed."
                call.notify(f"Partial answer: {how_far} {cause}")
            snapshot = whole.without([*pending.to_read, *pending.removed])
            yield snapshot, pending.to_read if reads_unindexed else []
    except IndexDamaged as damage:
        if not isinstance(damage, IndexOutdated):
            refresher.mark_damaged()
        raise
    except FileChanged as change:
        if change.root == repository.root:
            refresher.mark_changed(change.path)
        raise
    if moved := sorted(snapshot.moved_paths):
        call.notify(f"Files kept changing during the call, so their lines may have moved since: {some_of(moved, 3)}.")
