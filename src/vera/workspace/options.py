"""The flags that `vera index` remembers for a folder, and the exclusions that reach it from others.

They are kept twice, and the newer copy counts. The one in the config folder outlasts the index, and the one in the
index follows a folder that is moved.
"""

import json
import os
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

import xxhash

from vera.errors import VeraError
from vera.files.git import Git
from vera.files.ignore_files import folders_above
from vera.files.rules import RuleFile, Rules
from vera.files.selection import Selection
from vera.records import IndexOptions
from vera.settings import Settings
from vera.store.local.folder import IndexFolder, replace_text

OPTIONS_FOLDER = "index-options"


class Options:
    def __init__(self, root: Path, settings: Settings, fixed: IndexOptions | None = None) -> None:
        """`fixed` options are Vera's own choice, as for a dependency, and nothing is remembered beside them."""
        self._root, self._settings, self._fixed = root, settings, fixed
        self._folder = settings.config_dir / OPTIONS_FOLDER
        self._latest: IndexOptions | None = fixed

    @property
    def files(self) -> list[Path]:
        """Those that change when any option does."""
        return [self._folder, IndexFolder(self._root, self._settings).options_file]

    @property
    def latest(self) -> IndexOptions:
        """As of the last selection."""
        return self._latest or self.read()[0]

    def select(self) -> Selection:
        return Selection(self._root, *self.read())

    def read(self) -> tuple[IndexOptions, list[Rules]]:
        """The root's options, and what was excluded in the folders above and below it, in any worktree."""
        if self._fixed:
            return self._fixed, []
        own = self._of(self._root)
        recorded = self._recorded_folders()
        elsewhere: list[tuple[Path, Path, IndexOptions]] = []
        for place in (self._root, *Git.around(self._root).counterparts()):
            below = (folder for folder in recorded if place in folder.parents)
            for folder in (*folders_above(place), place, *below):
                if folder != self._root and (options := self._of(folder)):
                    elsewhere.append((place, folder, options))
        # A folder that was kept from an embedding service is kept from it under any name.
        is_kept = any(each.full_text_only for place, folder, each in elsewhere if place.is_relative_to(folder))
        self._latest = own or IndexOptions(full_text_only=is_kept)
        return self._latest, [
            Rules(place, [RuleFile(f"--exclude in {folder}", folder, each.exclude)])
            for place, folder, each in elsewhere
            if each.exclude
        ]

    def remember(self, options: IndexOptions) -> None:
        index = IndexFolder(self._root, self._settings)
        index.create()
        for path in (index.options_file, self._record(self._root)):
            try:
                _write(path, self._root, options)
            except OSError as error:
                problem = f"Cannot remember the flags in {path.parent}: {error.strerror}."
                raise VeraError(problem, "Free some space, or set VERA_HOME to a writable folder.") from None
        self._latest = self._fixed

    def _of(self, folder: Path) -> IndexOptions | None:
        index = IndexFolder(folder, self._settings)
        places = [self._record(folder), *([index.options_file] if index.exists() else [])]
        held = {path: found for path in places if (found := _read(path))}
        newest_first = sorted(held.values(), key=itemgetter(0), reverse=True)
        options = next((each for _, each in newest_first if each), None)
        if held and not options:
            remedy = f"Give them again, as in `vera index {folder} --reset-options --exclude GLOB`."
            raise VeraError(f"Cannot read the flags in {next(iter(held))}, so what they exclude is unknown.", remedy)
        for path in places:
            if options and (path not in held or held[path][1] != options):
                with suppress(OSError):
                    _write(path, folder, options)
        return options

    def _record(self, folder: Path) -> Path:
        return self._folder / f"{xxhash.xxh3_64_hexdigest(os.fsencode(folder))}.json"

    def _recorded_folders(self) -> list[Path]:
        folders = []
        for path in self._folder.glob("*.json"):
            with suppress(OSError, ValueError, LookupError, TypeError):
                folders.append(Path(json.loads(path.read_bytes())["folder"]))
        return sorted(folders)


def _read(path: Path) -> tuple[int, IndexOptions | None] | None:
    """When it was written, and its options unless they cannot be read. None if there is no such file."""
    try:
        with path.open("rb") as file:
            stored = json.load(file)
            options = IndexOptions(*(stored[name] for name in IndexOptions._fields))
            return os.fstat(file.fileno()).st_mtime_ns, options._replace(exclude=tuple(options.exclude))
    except (OSError, ValueError, LookupError, TypeError):
        return (0, None) if os.path.exists(path) else None


def _write(path: Path, folder: Path, options: IndexOptions) -> None:
    stored = options._asdict()
    if path.parent.name == OPTIONS_FOLDER:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        stored["folder"] = str(folder)
    replace_text(path, json.dumps(stored))
