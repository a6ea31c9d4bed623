"""Instruction files: those that always hold, and those that hold for some files. They grant nothing."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vera.agent.permissions.paths import Paths
from vera.agent.sources import read_markdown, read_plain
from vera.errors import VeraError
from vera.files.git import Git, GitFailed
from vera.files.globs import glob_matcher

log = logging.getLogger(__name__)

_FILES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
_RULES = ".claude/rules"
_LISTED_GLOB = re.compile(r"(?:\{[^}]*\}|[^,])+")


@dataclass(frozen=True)
class Instruction:
    """With `globs`, which start at `folder`, it holds only for the files that match."""

    file: Path
    text: str
    folder: Path
    globs: tuple[str, ...] = ()

    def covers(self, path: Path) -> bool:
        name = path.relative_to(self.folder).as_posix()
        with suppress(VeraError):  # a glob that is too large
            return not self.globs or any(glob_matcher(glob.removeprefix("./"), [name])(name) for glob in self.globs)
        return True


class Instructions:
    def __init__(self, config_folder: Path, folder: Path, paths: Paths) -> None:
        self._paths = paths
        self._by_folder: dict[Path, list[Instruction]] = {}
        own = config_folder / "AGENTS.md"
        found = [Instruction(own, read_plain(own).strip(), paths.root), *self._down_to(folder)]
        self.standing = _distinct(each for each in found if not each.globs)

    def everywhere(self) -> list[Instruction]:
        root, names = self._paths.root, []
        with suppress(GitFailed):
            names = Git.around(root).list_files("-co", "--exclude-standard", "--", "*.md", "*.MD")
        folders = sorted({(root / name).parent for name in names if name.endswith(_FILES) or _RULES in name})
        return _distinct([*self.standing, *(each for folder in [root, *folders] for each in self._down_to(folder))])

    def for_file(self, path: Path) -> list[Instruction]:
        """Beyond the standing ones."""
        covering = [each for each in self._down_to(path.parent) if each.covers(path)]
        return _distinct([*self.standing, *covering])[len(self.standing) :]

    def _down_to(self, folder: Path) -> Iterator[Instruction]:
        for each in (*reversed(folder.parents), folder):
            if each.is_relative_to(self._paths.root):
                if each not in self._by_folder:
                    self._by_folder[each] = list(self._read(each))
                yield from self._by_folder[each]

    def _read(self, folder: Path) -> Iterator[Instruction]:
        for file in filter(Path.is_file, (folder / name for name in _FILES)):
            if self._paths.is_harmless(file):
                yield Instruction(file, read_plain(file).strip(), folder)
        for file in filter(self._paths.is_harmless, sorted((folder / _RULES).rglob("*.[mM][dD]"))):
            try:
                fields, text = read_markdown(file)
            except VeraError as error:  # the model can still read which files it means
                log.info("A rule holds for all files: %s", error)
                fields, text = {}, read_plain(file).strip()
            globs = fields.get("paths") or ()
            listed = globs if isinstance(globs, list | tuple) else _LISTED_GLOB.findall(str(globs))
            yield Instruction(file, text, folder, tuple(str(glob).strip() for glob in listed))


def _distinct(instructions: Iterable[Instruction]) -> list[Instruction]:
    """Copies count once."""
    by_text: dict[str, Instruction] = {}
    for each in instructions:
        by_text.setdefault(each.text, each)
    return [each for text, each in by_text.items() if text]
