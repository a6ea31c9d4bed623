"""Where a repository's index lives, and the small files beside its epochs: locks, options and markers."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

from vera.errors import VeraError
from vera.files.git import Git, GitFailed
from vera.settings import Settings
from vera.store.errors import CannotWrite
from vera.store.local.database import storage_errors

FORMAT_FOLDER = "v1"
MOVING_SECONDS = 60
LOCK_WAIT_SECONDS = 1.0


class IndexFolder:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.path = _choose_folder(root, settings)
        self.options_file = self.path / "options.json"

    def exists(self) -> bool:
        """Whether Vera made this folder here. One that came with a clone or an archive has another inode."""
        return _is_own(self.path)

    def create(self) -> None:
        if self.exists():
            return
        import shutil
        import tempfile

        outer = self.path.parent
        try:
            outer.mkdir(parents=True, exist_ok=True)
            replace_text(outer / ".gitignore", "*\n")
            staged = Path(tempfile.mkdtemp(dir=outer))
            (staged / "origin" / str(staged.stat().st_ino)).mkdir(parents=True)
            if self.path.is_symlink() or self.path.is_file():
                self.path.unlink()
            elif not self.exists():
                shutil.rmtree(self.path, ignore_errors=True)
            with suppress(OSError):  # another process may have been quicker
                staged.rename(self.path)
            shutil.rmtree(staged, ignore_errors=True)
            self.path.stat()
        except OSError as error:
            remedy = "Free some space, or set VERA_INDEX_DIR to a writable folder."
            raise VeraError(f"Cannot create the index in {outer}: {error.strerror}.", remedy) from None

    @contextmanager
    def lock(
        self, keep_waiting: Callable[[], bool], name: str = "lock", seconds: float = LOCK_WAIT_SECONDS
    ) -> Iterator[None]:
        """An OS lock, which dies with its process. While another holds it, `keep_waiting` is asked every `seconds`."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / name)
        while not lock.is_locked:
            self.create()
            with storage_errors(), suppress(Timeout):
                lock.acquire(seconds, poll_interval=0.01)
            if not lock.is_locked and not keep_waiting():
                raise CannotWrite("another process holds its lock")
        try:
            yield
        finally:
            lock.release()

    def mark_moving(self) -> None:
        """Tell every process that writes this index that a file has just changed under a call."""
        with suppress(OSError):
            (self.path / "moving").touch()

    def is_moving(self) -> bool:
        try:
            return abs(time.time() - (self.path / "moving").stat().st_mtime) < MOVING_SECONDS
        except OSError:
            return False

    def current_epoch(self) -> Path | None:
        try:
            name = (self.path / "current").read_bytes() if self.exists() else b""
        except OSError:
            return None
        return self.path / name.decode() if re.fullmatch(rb"epoch-\w+", name) else None

    def epochs(self) -> list[Path]:
        return list(self.path.glob("epoch-*")) if self.exists() else []

    def new_epoch(self) -> Path:
        epoch = self.path / f"epoch-{os.urandom(6).hex()}"
        epoch.mkdir()
        return epoch

    def switch_to(self, epoch: Path) -> None:
        """Make an epoch current and drop the others. Readers keep the files they have open."""
        import shutil

        replace_text(self.path / "current", epoch.name)
        for old in set(self.epochs()) - {epoch}:
            shutil.rmtree(old, ignore_errors=True)

    def size(self) -> int:
        total = 0
        for path in self.path.rglob("*"):
            with suppress(OSError):  # a merge may remove it
                total += path.stat().st_size if path.is_file() else 0
        return total


def _choose_folder(root: Path, settings: Settings) -> Path:
    name = f"{root.name}-{xxhash.xxh3_64_hexdigest(os.fsencode(root))}"
    if settings.index_dir:
        return settings.index_dir / name / FORMAT_FOLDER
    inside = root / ".vera"
    if _can_use(root, inside):
        return inside / FORMAT_FOLDER
    return settings.cache_dir / "indexes" / name / FORMAT_FOLDER


def _can_use(root: Path, inside: Path) -> bool:
    if not os.path.lexists(inside):
        return os.access(root, os.W_OK)
    if inside.is_symlink() or not inside.is_dir() or not os.access(inside, os.W_OK):
        return False
    if _is_own(inside / FORMAT_FOLDER):
        return True
    try:
        return not Git.around(root).list_files("--", ".vera")
    except GitFailed:
        return True


def _is_own(folder: Path) -> bool:
    try:
        return not folder.parent.is_symlink() and os.listdir(folder / "origin") == [str(folder.lstat().st_ino)]
    except OSError:
        return False


def replace_text(path: Path, text: str) -> None:
    staged = path.with_name(f"{path.name}.{os.urandom(4).hex()}")
    try:
        staged.write_text(text, encoding="utf-8")
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
