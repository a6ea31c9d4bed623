"""Tells a long-lived process which paths have changed, if any, so that a query can skip scanning the tree.

Events are only hints: whenever watching is in doubt, every query scans. To be sure that it has heard everything, a
query touches a marker and waits for that event, which arrives after all earlier ones.
"""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from vera.errors import VeraError
from vera.files.git import Git, GitFailed
from vera.files.selection import Selection
from vera.files.source import stamp_of

POLL_SECONDS = 0.3
MARKER_TIMEOUT_MS = 500
ABANDONED_MARKER_SECONDS = 3600
# Some changes send no event (network mounts, git's global ignore file), so silence is trusted only for so long.
MIN_TRUST_SECONDS = 10
TRUST_PER_SCAN_SECOND = 300
# The system may drop events from a burst.
MAX_TRUSTED_CHANGES = 100


class Watcher:
    def __init__(self, root: Path, index_folder: Path, options_file: Path, on_change: Callable[[], object]) -> None:
        self._root = root
        self._marker = index_folder / f"marker-{os.urandom(4).hex()}"
        self._rule_files = [options_file, *Git.around(root).rule_files()]
        self._on_change = on_change
        self._guard = threading.Lock()
        self._wake = threading.Event()
        self._is_closed = False
        self._notifier: RustNotify | None = None
        self._watched: set[str] = set()
        # Reasons to doubt that the right folders are watched: how many have come up, and how many are settled.
        self._doubts, self._settled_doubts = 1, 0
        self._must_rewatch = False
        self._retry_at = 0.0
        self._to_watch: tuple[Selection, int] | None = None  # with the doubts from before it
        self._marker_seen = False
        self._has_gap = True  # for a time since the last scan began, events went unheard
        self._rule_stamps: list[int] = []
        self._trusted_until = 0.0
        self._changed: set[str] = set()
        self._irrelevant: set[str] = set()
        threading.Thread(target=self._run, name="vera-watcher", daemon=True).start()

    def is_quiet(self) -> bool:
        """Whether the tree is certainly as the last look found it."""
        with self._guard:
            return self._has_heard_everything() and not self._changed

    def take_changes(self, accept: Callable[[set[str]], bool]) -> set[str] | None:
        """The paths that had an event since the last look. None if they may not be all, or are not accepted."""
        with self._guard:
            if not self._has_heard_everything() or len(self._changed) > MAX_TRUSTED_CHANGES:
                return None
            if not accept(self._changed):
                return None
            changed, self._changed = self._changed, set()
            return changed

    def scan(self, select: Callable[[], Selection]) -> Selection:
        """Run a scan, and count changes from its start."""
        started = time.monotonic()
        with self._guard:
            self._has_gap, self._trusted_until, doubts = False, 0.0, self._doubts
            self._rule_stamps = self._stamp_rule_files()
            changed, self._changed = self._changed, set()
        selection = select()
        ended = time.monotonic()
        with self._guard:
            self._trusted_until = ended + max(MIN_TRUST_SECONDS, TRUST_PER_SCAN_SECOND * (ended - started))
            left_out = (path for path in changed if path not in selection.stamps)
            self._irrelevant |= {path for path in left_out if os.path.isfile(self._root / path)}
            if self._doubts > self._settled_doubts:
                self._to_watch, self._irrelevant = (selection, doubts), set()
                self._wake.set()
        return selection

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()
        with self._guard, suppress(OSError):
            self._stop_watching()
            self._marker.rmdir()

    def _has_heard_everything(self) -> bool:
        if time.monotonic() > self._trusted_until or self._rule_stamps != self._stamp_rule_files():
            self._has_gap = True
            self._doubts += 1
        if self._notifier:
            self._await_marker()
        return bool(self._notifier) and not self._has_gap and self._doubts == self._settled_doubts

    def _run(self) -> None:
        while not self._is_closed:
            self._wake.wait(POLL_SECONDS)
            self._wake.clear()
            is_renewed = self._renew()
            with self._guard:
                changed = self._drain(wait=False) if self._notifier else set()
            if (is_renewed or changed - self._irrelevant) and not self._is_closed:
                self._on_change()

    def _renew(self) -> bool:
        """Watch the last scan's folders, and no ignored ones. True if a scan must cover the gap.

        A folder may appear before the watches are set, so they are trusted only once a later scan needs no others.
        """
        with self._guard:
            if self._to_watch is None or time.monotonic() < self._retry_at or not self._marker.parent.is_dir():
                return False
            (selection, doubts), self._to_watch = self._to_watch, None
            if doubts <= self._settled_doubts or doubts < self._doubts:
                return False
        try:
            folders = selection.folders()
            with self._guard:
                if self._is_closed:
                    return False
                if self._notifier and folders == self._watched and not self._must_rewatch:
                    self._settled_doubts = doubts
                    return False
                self._stop_watching()
                self._place_marker()
                # The marker comes last: if the system runs out of watches, it is the one that stays silent.
                paths = [*(str(self._root / folder) for folder in sorted(folders)), str(self._marker)]
                self._notifier = RustNotify(paths, False, False, 0, False, True)
                self._watched, self._has_gap, self._must_rewatch = folders, True, False
                return True
        except (OSError, WatchfilesRustInternalError, GitFailed, VeraError) as error:
            if not isinstance(error, FileNotFoundError):  # a folder has gone since the scan, which the next one mends
                self._retry_at = time.monotonic() + MIN_TRUST_SECONDS
            return False

    def _place_marker(self) -> None:
        for other in self._marker.parent.glob("marker-*"):
            with suppress(OSError):
                if other.stat().st_mtime < time.time() - ABANDONED_MARKER_SECONDS:
                    other.rmdir()
        self._marker.mkdir(exist_ok=True)

    def _await_marker(self) -> None:
        self._marker_seen = False
        try:
            os.utime(self._marker)
        except OSError:
            return self._stop_watching()
        while self._notifier and not self._marker_seen:
            if not self._drain(wait=True) and not self._marker_seen:
                self._stop_watching()
                self._retry_at = time.monotonic() + 6 * MIN_TRUST_SECONDS
        return None

    def _drain(self, *, wait: bool) -> set[str]:
        """A wait that times out may lose an event, so the caller must then stop trusting the notifier."""
        assert self._notifier
        timeout_ms, stop_event = (MARKER_TIMEOUT_MS, None) if wait else (0, _NoWaiting())
        try:
            events = self._notifier.watch(0, 0, timeout_ms, stop_event)
        except TimeoutError:
            return set()
        except (OSError, WatchfilesRustInternalError):  # such as a file name that is not UTF-8
            self._stop_watching()
            return {""}
        if events == "signal":  # the notifier has swallowed a Ctrl-C, and dropped its events
            self._stop_watching()
            raise KeyboardInterrupt
        paths = set() if isinstance(events, str) else {path for _, path in events}
        if str(self._marker) in paths:
            self._marker_seen = True
        changed = {path[len(str(self._root)) + 1 :].replace(os.sep, "/") for path in paths - {str(self._marker)}}
        for path in changed:
            self._must_rewatch |= path in self._watched  # a folder that was replaced has lost its watch
            if path in self._watched or path.endswith("ignore") or os.path.isdir(self._root / path):
                self._doubts += 1
        self._changed |= changed
        return changed

    def _stop_watching(self) -> None:
        if self._notifier:
            self._notifier.close()
        self._notifier = None
        self._doubts += 1

    def _stamp_rule_files(self) -> list[int]:
        return [stamp_of("", os.stat(path)) if os.path.exists(path) else 0 for path in self._rule_files]


class _NoWaiting:
    """A stop event that raises, since the notifier's own ways of giving up drop an event that has just arrived."""

    _looks_left = 2  # it looks twice before it hands events over

    def is_set(self) -> bool:
        if not self._looks_left:
            raise TimeoutError
        self._looks_left -= 1
        return False
