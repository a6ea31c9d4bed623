"""A git URL as `repo`: a shallow clone in the cache, fetched again when it is old."""

import logging
import math
import pickle
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.settings import Settings
from vera.system import process
from vera.workspace.cache import note_use, remove
from vera.workspace.clones.clone import Clone, State
from vera.workspace.clones.url import parse_url
from vera.workspace.location import Location
from vera.workspace.roots import Roots

log = logging.getLogger(__name__)

# How long a call waits for a newer commit. A server's fetch goes on afterwards, but a command's ends with it.
SERVER_WAIT_SECONDS, COMMAND_WAIT_SECONDS = 5, 20

_fetches: dict[Path, Future[str]] = {}  # those under way in this process, which calls share
_guard = threading.Lock()


def locate(given: str, roots: Roots, settings: Settings, deadline: Deadline) -> Location:
    clone = Clone(parse_url(given), settings)
    label = clone.url.label
    note_use(clone.folder, label)
    seconds = COMMAND_WAIT_SECONDS if settings.short_lived else SERVER_WAIT_SECONDS
    if clone.needs_fetch(state := clone.state()):
        state = _wait_for_fetch(clone, seconds, deadline)
    if not state.commit:
        with suppress(OSError):
            remove(clone.folder)
        raise VeraError(f"Cannot clone {label}.", state.problem or "Try again.")
    notice = f"{label} at {state.commit[:10]}, in {clone.checkout}."
    if state.problem:
        fetched = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(state.fetched))
        notice += f" This is the cached copy of {fetched}, and may be out of date. {state.problem}"
    return Location(clone.checkout, label=label, index_dir=clone.folder / "index", notice=notice)


def fetch_now(given: str, settings: Settings) -> Clone:
    """As it is on its host now, however long that takes."""
    clone = Clone(parse_url(given), replace(settings, clones=settings.clones._replace(refresh_seconds=0)))
    note_use(clone.folder, clone.url.label)
    if problem := _wait_for_fetch(clone, math.inf, Deadline()).problem:
        raise VeraError(f"Cannot fetch {clone.url.label}.", problem)
    return clone


def _wait_for_fetch(clone: Clone, seconds: float, deadline: Deadline) -> State:
    """With no copy to fall back on, it waits for as long as the call may."""
    with _guard:
        if not (fetch := _fetches.get(clone.folder)):
            fetch = _fetches[clone.folder] = Future()
            threading.Thread(target=_fetch, args=[clone, fetch], name="vera-fetch", daemon=True).start()
    until = time.monotonic() + min(seconds, deadline.remaining / 2)
    while not wait([fetch], 0.1).done:
        if time.monotonic() > until and (state := clone.state()).commit:
            return state._replace(problem="The host is slow to answer.")
        if deadline.has_passed():
            raise VeraError(f"{clone.url.label} is still being cloned.", "That goes on in the background: ask again.")
    state = clone.state()
    return state._replace(problem=fetch.result() or state.problem)


def _fetch(clone: Clone, outcome: Future[str]) -> None:
    log.info("Fetching %s into %s", clone.url.label, clone.checkout)
    problem = "The fetch was interrupted. Try again."
    with suppress(OSError), process.start(process.python_command("vera.workspace.clones.fetch")) as child:
        assert child.stdin and child.stdout
        pickle.dump(clone, child.stdin)
        child.stdin.flush()
        said = child.stdout.read().decode(errors="replace")
        problem = problem if child.wait() else said
    with _guard:
        del _fetches[clone.folder]
    outcome.set_result(problem)
