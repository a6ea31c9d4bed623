"""File system events from a fixed set of folders, and a way to know that all of them have arrived.

To know it, `catch_up` creates a marker file and waits for that event, which comes after all earlier ones.
"""

import atexit
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import watchfiles

from vera.system import platforms

log = logging.getLogger(__name__)

POLL_SECONDS = 0.15
MARKER_SECONDS = 0.5


class Listener:
    def __init__(self, root: Path, folders: set[str], marker_folder: Path, on_event: Callable[[], object]) -> None:
        """`folders` are relative to the root. It is listening when this returns, unless `has_ended`."""
        self.has_ended = self.has_failed = False
        self._root, self._marker_folder, self._on_event = root, marker_folder, on_event
        self._is_recursive = platforms.watches_whole_trees()
        # The markers' folder comes last: if the system runs out of watches, it is the one that stays silent.
        paths = [root] if self._is_recursive else [*(root / folder for folder in sorted(folders)), marker_folder]
        self._identity = self._identify()
        self._paths: set[str] = set()
        self._marker = ""  # the one that is waited for
        self._news = threading.Condition()
        self._started = threading.Event()
        self._thread = threading.Thread(target=self._listen, args=paths, name="vera-listener", daemon=True)
        self._thread.start()
        self._started.wait()
        atexit.register(self.close)  # a thread that is inside watchfiles when the interpreter ends aborts the process

    @property
    def can_catch_up(self) -> bool:
        """Two recursive watches keep no order between their events."""
        return not self._is_recursive or self._marker_folder.is_relative_to(self._root)

    def catch_up(self) -> bool:
        """Whether every event so far has arrived. Raises `TimeoutError` if the marker goes unheard."""
        if self.has_ended or self._identity != self._identify():
            return False
        marker = self._marker_folder / f"marker-{os.urandom(8).hex()}"
        try:
            with self._news:
                self._marker = str(marker)
                marker.touch(exist_ok=False)
                self._news.notify_all()
                is_heard = self._news.wait_for(lambda: not self._marker or self.has_ended, MARKER_SECONDS)
        except OSError:
            return False
        finally:
            self._marker = ""
            with suppress(OSError):
                marker.unlink()
        if not is_heard:
            raise TimeoutError
        return not self.has_ended

    def take(self) -> set[str]:
        """The paths that had an event since the last call, relative to the root. A recursive watch hears them all."""
        with self._news:
            paths, self._paths = self._paths, set()
        return {path[len(str(self._root)) + 1 :].replace(os.sep, "/") for path in paths}

    def close(self) -> None:
        atexit.unregister(self.close)
        self._end()
        self._thread.join()

    def is_set(self) -> bool:
        """watchfiles' stop event, which it asks between its looks for events.

        Pausing here sets its pace: slow when idle, and at full speed for a marker. Its own `step` is fixed, and its
        timeout drops an event that has just arrived.
        """
        self._started.set()
        with self._news:
            self._news.wait_for(lambda: self._marker or self.has_ended, POLL_SECONDS)
        return self.has_ended

    def _listen(self, *paths: Path) -> None:
        batches = watchfiles.watch(
            *paths,
            recursive=self._is_recursive,
            stop_event=self,
            watch_filter=None,
            debounce=0,
            step=0,
            rust_timeout=0,
            debug=False,
            force_polling=False,
            ignore_permission_denied=True,
        )
        try:
            for batch in batches:
                self._receive(batch)
        except (OSError, RuntimeError, UnicodeError) as error:  # such as a file name that is not UTF-8
            log.debug("Stopped watching %s: %s", self._root, error)
            self.has_failed = True
        finally:
            self._end()
            self._started.set()
            self._on_event()

    def _receive(self, batch: set[tuple[watchfiles.Change, str]]) -> None:
        markers = str(self._marker_folder)
        if (watchfiles.Change.deleted, markers) in batch:
            return self._end()
        if platforms.reports_writes_to_folders():
            batch = {(kind, path) for kind, path in batch if kind != kind.modified or not os.path.isdir(path)}
        paths = {path for _, path in batch}
        in_tree = {path for path in paths if markers not in (path, os.path.dirname(path))}
        with self._news:
            self._paths |= in_tree
            if self._marker in paths:
                self._marker = ""
                self._news.notify_all()
        if in_tree:
            self._on_event()
        return None

    def _end(self) -> None:
        with self._news:
            self.has_ended = True
            self._news.notify_all()

    def _identify(self) -> list[tuple[int, int]]:
        """A watch follows its folder, and hears nothing when a folder above it is moved away."""
        try:
            return [(status.st_dev, status.st_ino) for status in map(os.stat, (self._root, self._marker_folder))]
        except OSError:
            return []
