"""Tells a long-lived process which paths have changed, if any, so that a query can skip scanning the tree.

Events are only hints: whenever one may have been missed, the next query scans, and the log says why.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from vera.errors import VeraError
from vera.files.git import GitFailed
from vera.files.selection import VIRTUAL_ENVIRONMENT_FILE, Selection
from vera.files.source import stamp_of
from vera.workspace.listener import Listener

log = logging.getLogger(__name__)

# Some changes send no event, such as another machine's on a network mount, so silence is trusted only for so long.
MIN_TRUST_SECONDS = 10
TRUST_PER_SCAN_SECOND = 300
RETRY_SECONDS = 60
# The system may drop events from a burst. Windows does so first, at about this many.
MAX_TRUSTED_CHANGES = 100


class Watcher:
    def __init__(
        self, root: Path, index_folder: Path, options_files: Sequence[Path], on_change: Callable[[], object]
    ) -> None:
        self._root, self._index_folder, self._options_files = root, index_folder, options_files
        self._on_change = on_change
        self._guard = threading.Lock()
        self._wake = threading.Event()
        self._is_closed = False
        self._listener: Listener | None = None
        self._has_worked = False  # the listener, through a whole scan
        self._retry_at = 0.0
        self._folders: set[str] = set()
        self._rule_files: set[Path] = set()
        self._rule_stamps: dict[Path, int] = {}
        # The version goes up whenever other folders may need watching. A scan then verifies the watches for it.
        self._layout_version, self._verified_version = 1, 0
        self._to_verify: tuple[Selection, int] | None = None  # a scan, and the version at its start
        self._reason_to_scan = "nothing is watched yet"  # empty if no event was missed since the last scan began
        self._trusted_until = 0.0
        self._changed: set[str] = set()
        self._irrelevant: set[str] = set()  # files, such as logs, that start no refresh in the background
        threading.Thread(target=self._run, name="vera-watcher", daemon=True).start()

    def is_quiet(self) -> bool:
        """Whether the tree is certainly as the last look found it."""
        with self._guard:
            return not self._why_scan() and not self._changed

    def take_changes(self, accept: Callable[[set[str]], bool]) -> set[str] | None:
        """The paths that had an event since the last look. None if they may not be all, or are not accepted."""
        with self._guard:
            reason = self._why_scan()
            if not reason and not accept(self._changed):
                reason = f"more than a rewrite happened among {sorted(self._changed)[:5]}"
            if reason:
                log.debug("Scanning %s: %s", self._root, reason)
                return None
            changed, self._changed = self._changed, set()
            return changed

    def scan(self, select: Callable[[], Selection]) -> Selection:
        """Run a scan, and count changes from its start."""
        started = time.monotonic()
        with self._guard:
            self._check_rule_files()
            self._reason_to_scan, self._trusted_until, version = "", 0.0, self._layout_version
            changed, self._changed = self._changed, set()
        selection = select()
        ended = time.monotonic()
        with self._guard:
            self._trusted_until = ended + max(MIN_TRUST_SECONDS, TRUST_PER_SCAN_SECOND * (ended - started))
            left_out = (path for path in changed if path not in selection.stamps)
            self._irrelevant |= {path for path in left_out if os.path.isfile(self._root / path)}
            if self._layout_version > self._verified_version:
                self._to_verify, self._irrelevant = (selection, version), set()
                self._wake.set()
        return selection

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()
        with self._guard:
            self._stop_listening("the repository is closed")

    def _why_scan(self) -> str:
        """Empty if `_changed` holds every change since the last look."""
        if time.monotonic() > self._trusted_until:
            self._distrust("the last scan is old, or under way")
        self._check_rule_files()
        if self._listener and not self._listener.can_catch_up:
            return "the index lies outside the watched tree"
        self._catch_up()
        self._collect_events()
        is_verified = self._layout_version == self._verified_version
        return self._reason_to_scan or ("" if is_verified else "the watches are not verified yet")

    def _catch_up(self) -> None:
        """Wait for the events so far, and drop a listener that has lost any."""
        try:
            if self._listener and self._listener.can_catch_up and not self._listener.catch_up():
                self._stop_listening("the watches were lost")
        except TimeoutError:
            self._stop_listening("the watches are silent; the system may have run out of them")
            self._retry_at = time.monotonic() + RETRY_SECONDS

    def _run(self) -> None:
        while self._wake.wait() and not self._is_closed:
            self._wake.clear()
            is_renewed = self._verify_watches()
            with self._guard:
                changed = self._collect_events()
            if (is_renewed or changed - self._irrelevant) and not self._is_closed:
                with suppress(RuntimeError):  # the interpreter is ending, and starts no more jobs
                    self._on_change()

    def _verify_watches(self) -> bool:
        """Watch the last scan's folders, and no ignored ones. True if they changed, so that a scan must follow.

        A folder may appear while the watches are being set. So they are trusted only once a scan that began after
        them finds the same folders.
        """
        with self._guard:
            if self._to_verify is None or time.monotonic() < self._retry_at or not self._index_folder.is_dir():
                return False
            (selection, version), self._to_verify = self._to_verify, None
            if version <= self._verified_version or version < self._layout_version:
                return False
        try:
            folders, rule_files = selection.folders(), {*self._options_files, *selection.rule_files()}
        except (OSError, GitFailed, VeraError) as error:
            log.debug("Cannot tell what to watch in %s: %s", self._root, error)
            return False
        with self._guard:
            self._catch_up()  # the scan itself may have broken the listener, which learns so only at its next poll
            if self._is_closed or time.monotonic() < self._retry_at:
                return False
            is_listening = self._listener and not self._listener.has_ended
            if is_listening and (folders, rule_files) == (self._folders, self._rule_files):
                self._verified_version, self._has_worked = version, True
                return False
            self._stop_listening("the watches are new")
            self._folders, self._rule_files = folders, rule_files
            self._listener = Listener(self._root, folders, self._index_folder, self._wake.set)
            self._has_worked = False
            return True

    def _collect_events(self) -> set[str]:
        """The paths that are news, where "" stands for any."""
        if not self._listener:
            return set()
        if self._listener.has_ended:
            self._stop_listening("the watches were lost")
            return {""}
        heard = self._listener.take()
        changed = {path for path in heard if path.rpartition("/")[0] in self._folders}
        self._changed |= changed
        if changed & self._folders:  # a folder that was replaced has lost its watch
            self._stop_listening("a folder was moved or deleted")
        elif max(len(heard), len(self._changed)) > MAX_TRUSTED_CHANGES:
            self._distrust("many files changed at once")
        elif path := next(filter(self._changes_layout, changed), None):
            self._distrust(f"{path} changed")
        return changed

    def _changes_layout(self, path: str) -> bool:
        return path.endswith(("ignore", ".git", VIRTUAL_ENVIRONMENT_FILE)) or os.path.isdir(self._root / path)

    def _check_rule_files(self) -> None:
        stamps = {path: _stamp(path) for path in self._rule_files}
        if changed := [path for path, stamp in stamps.items() if self._rule_stamps.get(path) != stamp]:
            self._distrust(f"{changed[0]} changed")
        self._rule_stamps = stamps

    def _stop_listening(self, reason: str) -> None:
        if self._listener:
            self._listener.close()
            if self._listener.has_failed and not self._has_worked:  # the scans themselves may be what it fails on
                self._retry_at = time.monotonic() + RETRY_SECONDS
        self._listener = None
        self._distrust(reason)

    def _distrust(self, reason: str) -> None:
        self._reason_to_scan = self._reason_to_scan or reason
        self._layout_version += 1


def _stamp(path: Path) -> int:
    try:
        return stamp_of("", os.stat(path))
    except OSError:
        return 0
