"""Where a model's files are: a folder of the user's, or a hub download that runs in a process of its own.

A process, because the hub's client is slow to import, cannot be interrupted, and must be able to outlive a quick
command. Processes meet through marker files, so only one downloads, and all know of a failure.
"""

import logging
import math
import os
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, TimeoutExpired
from typing import TypeVar

import xxhash

from vera.errors import VeraError
from vera.settings import DEFAULT_MODEL, Settings
from vera.settings.validation import is_hub_name
from vera.system import process

log = logging.getLogger(__name__)

DEFAULT_REVISION = "e9d2a44ca6a05ac6685f3b23709ea57eb7352d5b"
RETRY_SECONDS, RETRY_INTERRUPTED_SECONDS = 3600, 60
FIRST_FILE_SECONDS = 5
HEARTBEAT_SECONDS = 1.0
READY, FAILED, RUNNING, ANNOUNCED, DAMAGED = "ready", "failed", "running", "announced", "damaged"

Model = TypeVar("Model")


class ModelUnreadable(VeraError):
    """Its files are damaged, or are not those of such a model."""


class ModelLocation:
    """One model, of the `layout` "static", "onnx", or "onnx-int8", which prefers a quantized graph."""

    def __init__(self, model: str, layout: str, settings: Settings) -> None:
        self._model = f"{model}@{DEFAULT_REVISION}" if model == DEFAULT_MODEL else model
        self.name = model.partition("@")[0] if is_hub_name(model) else model
        self._layout = layout
        self._short_lived = settings.short_lived
        self._home = settings.cache_dir / "hub" / f"{self._model.replace('/', '--')}.{layout}"
        self._download: process.Process | None = None
        self._has_waited = False

    def load(self, read: Callable[[Path], Model], wait: float) -> Model:
        """A download that cannot be read is fetched again. With an infinite `wait`, so is one that failed before."""
        locate = self._fetch if wait == math.inf else partial(self.folder, wait)
        try:
            model = read(folder := locate())
        except ModelUnreadable:
            if not self._discard(folder):
                raise
            model = read(locate())
        with suppress(OSError):
            (self._home / DAMAGED).unlink()
        return model

    def folder(self, wait: float) -> Path:
        """The model's folder, or a `VeraError` that says why not yet. Only one call waits for a download."""
        if not is_hub_name(self._model):
            if os.path.isdir(self._model):
                return Path(self._model)
            remedy = "Correct the path, or name a hub model as owner/name."
            raise VeraError(f"The model folder {self._model} does not exist.", remedy)
        if folder := self._downloaded():
            return folder
        pause = RETRY_SECONDS if self._read(FAILED) else RETRY_INTERRUPTED_SECONDS
        if not self._is_running() and self._age(FAILED) > pause:
            self._start()
        if self._download and wait > 0 and not self._has_waited:
            self._has_waited = True
            self._await_download(min(wait, FIRST_FILE_SECONDS))
            if any(self._home.glob("*/snapshots/*/*")):  # Only a hub that has answered is worth a long wait.
                self._await_download(max(0, wait - FIRST_FILE_SECONDS))
        return self._outcome()

    def needs_download(self) -> bool:
        return is_hub_name(self._model) and not self._downloaded()

    def is_news(self, notice: str) -> bool:
        """False if an earlier short-lived command already gave this notice."""
        if not self._short_lived or not self.needs_download():
            return True
        if self._read(ANNOUNCED) == notice:
            return False
        with suppress(OSError):
            (self._home / ANNOUNCED).write_text(notice, "utf-8", "replace")
        return True

    def close(self) -> None:
        if self._download and self._download.stdin:
            self._download.stdin.close()  # The download ends when this pipe does, so also when this process is killed.

    def _fetch(self) -> Path:
        if not self.needs_download():
            return self.folder(0)
        while self._is_running():
            time.sleep(0.1)
        if not self._downloaded():
            self._start()
            self._await_download(None)
        return self._outcome()

    def _discard(self, folder: Path) -> bool:
        """False for a user's folder, and where the new copy is what the last one was, so that no third is fetched."""
        import shutil

        if not is_hub_name(self._model):
            return False
        digest = xxhash.xxh3_64()
        for path in sorted(folder.rglob("*")):
            with suppress(OSError):
                digest.update(path.read_bytes())
        if self._read(DAMAGED) == digest.hexdigest():
            return False
        log.info("The model in %s is damaged; fetching it again", folder)
        with suppress(OSError):
            (self._home / DAMAGED).write_text(digest.hexdigest())
            for own_copy in self._home.glob("models--*"):  # one in the hub's shared cache is the user's
                shutil.rmtree(own_copy)
            (self._home / READY).unlink()
        self._has_waited = False
        return True

    def _outcome(self) -> Path:
        if folder := self._downloaded():
            return folder
        if self._is_running():
            raise VeraError(f"The model {self.name} is still downloading.", "It is used as soon as it arrives.")
        reason = self._read(FAILED) or "the download was interrupted"
        remedy = "Vera tries again later; `vera doctor` tries now, and `vera setup` can choose a model folder."
        raise VeraError(f"Could not download the model {self.name}: {reason}.", remedy)

    def _downloaded(self) -> Path | None:
        folder = self._read(READY)
        return self._home / folder if folder and os.path.isdir(self._home / folder) else None

    def _is_running(self) -> bool:
        if self._download and self._download.poll() is None:
            return True
        return self._age(RUNNING) < 15 * HEARTBEAT_SECONDS

    def _start(self) -> None:
        lifetime = "detached" if self._short_lived else "attached"
        command = process.python_command("vera.models.download", self._model, self._layout, lifetime)
        log.info("Downloading %s into %s", self._model, self._home)
        warnings.filterwarnings("ignore", r"subprocess \d+ is still running", ResourceWarning)
        self.close()
        try:
            self._home.mkdir(parents=True, exist_ok=True)
            (self._home / RUNNING).touch()
            (self._home / ANNOUNCED).unlink(missing_ok=True)
            # Written first, so that a download that crashes is not started again by every call.
            (self._home / FAILED).write_text("")
            stdin = DEVNULL if self._short_lived else PIPE
            self._download = process.start(command, stdin=stdin, stdout=DEVNULL, cwd=self._home)
        except OSError as error:
            problem = f"Could not download the model {self.name} into {self._home}: {error.strerror}."
            raise VeraError(problem, "Set VERA_HOME to a writable folder.") from None

    def _await_download(self, seconds: float | None) -> None:
        with suppress(TimeoutExpired):
            if self._download:
                self._download.wait(seconds)

    def _read(self, marker: str) -> str:
        try:
            return (self._home / marker).read_text("utf-8", "replace")
        except OSError:
            return ""

    def _age(self, marker: str) -> float:
        try:
            return abs(time.time() - (self._home / marker).stat().st_mtime)
        except OSError:
            return float("inf")
