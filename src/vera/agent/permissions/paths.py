"""Which paths the agent may touch unasked. A path is judged both as it was named and with its links resolved."""

import glob
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from string import Template, ascii_letters
from typing import NamedTuple

from vera.agent.permissions.programs import read_arguments
from vera.agent.permissions.shell import MAX_NESTING, loose_commands, may_be_a_command, simple_commands
from vera.errors import VeraError
from vera.files.globs import glob_matcher
from vera.files.source import read_source
from vera.secrets.keys import key_in
from vera.secrets.names import secret_by_name
from vera.settings.agent import WORKSPACE_FILE

_GLOB_SET = re.compile(r"\[[!^]?+\]?+(?:\[[:=.][^\]/]*\]|[^\]/])*+\]")
_MAX_MATCHES, _MAX_FOLDERS = 5000, 32


def resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))


class Reach(NamedTuple):
    """The paths that a command's words may name, those that it may change, and the folders that it may be in."""

    paths: list[Path]
    changed: list[Path]
    folders: list[Path]


class Paths:
    def __init__(self, root: Path, own: Iterable[Path], denied: Sequence[str], environ: Mapping[str, str]) -> None:
        """`own` are Vera's folders for settings, caches and state."""
        self.root = root
        self.environ = {**environ, "PWD": str(root)}
        self._own = [resolved(folder) for folder in [*own, root / WORKSPACE_FILE]]
        self._git = resolved(root / ".git")
        # Letter case is ignored, as it is by the usual file system of macOS.
        self._denied = [glob_matcher(pattern.casefold().removeprefix("./"), []) for pattern in denied]

    def named(self, text: str, folder: Path | None = None) -> Path:
        if "\0" in text:
            raise VeraError("A path cannot hold NUL.", "Leave it out.")
        home = self.environ.get("HOME", "~")
        return (folder or self.root) / os.path.expanduser(re.sub(r"^~(?=/|$)", lambda _: home, text))

    def shown(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def is_denied(self, path: Path) -> bool:
        if not self._denied:
            return False
        names = {self.shown(each).casefold().lstrip("/") for each in (Path(os.path.normpath(path)), resolved(path))}
        return any(matches(name) for matches in self._denied for name in names)

    def holds_denied(self, folder: Path) -> bool:
        for parent, folders, files in os.walk(resolved(folder)) if self._denied else ():
            folders[:] = [name for name in folders if name != ".git"]
            start = self.shown(Path(parent, "_")).casefold().lstrip("/")[:-1]
            if any(matches(start + name.casefold()) for name in files for matches in self._denied):
                return True
        return False

    def is_harmless(self, file: Path) -> bool:
        """To read unasked. A repository's AGENTS.md could be a link to the user's private key."""
        return not self.protection(file) and not self.is_denied(file)

    def protection(self, path: Path, free: Iterable[Path] = ()) -> str:
        """Why the path needs approval; empty if it needs none. `free` are folders that count as the workspace."""
        real = resolved(path)
        base = next(filter(real.is_relative_to, free), self.root)
        if base == self.root and any(_is_under(real, folder) for folder in self._own):
            return "is among Vera's settings"
        if not real.is_relative_to(base):
            return "is outside the workspace"
        inside = [each.relative_to(base) for each in (path, real) if each.is_relative_to(base)]
        parts = {part.casefold() for each in inside for part in each.parts}
        if ".git" in parts or _is_under(real, self._git):
            return "is under .git"
        if ".vera" in parts:
            return "is part of Vera's index"
        is_secret = any(secret_by_name(each.as_posix(), base.name) for each in inside)
        if is_secret or key_in(read_source(real.parent, real.name)):
            return "may hold secrets"
        return ""

    def in_command(self, command: str) -> Reach:
        reach = Reach([], [], [self.root])
        for words, only_reads in _without_texts(command):
            words = [Template(word).safe_substitute(self.environ) for word in words]
            if words[:2] == ["git", "-C"]:
                self._enter(words[2:3], reach)
            # The program may lie anywhere: a rule or the classifier judges it by its name.
            has_program = bool(words) and shutil.which(self.root / words[0]) is not None
            named = self._in_words(words[has_program:], reach.folders)
            reach.paths.extend(named)
            reach.changed.extend(() if only_reads else named)
            if words[:1] in (["cd"], ["pushd"]):
                self._enter(["~"] if all(word.startswith("-") for word in words[1:]) else words[1:], reach)
        return reach

    def expanded(self, word: str, folder: Path) -> list[Path]:
        return [self.named(word, folder), *(self._matches(word, folder) if re.search(r"[*?\[]", word) else ())]

    def _enter(self, words: Sequence[str], reach: Reach) -> None:
        named = self._in_words(words, reach.folders)
        # `cd link/..` goes to the link's parent, and a program's `link/..` to the target's.
        entered = [*(Path(os.path.normpath(path)) for path in named), *named]
        reach.paths.extend(entered)
        reach.folders[:] = dict.fromkeys([*reach.folders, *filter(os.path.isdir, entered)])
        if len(reach.folders) > _MAX_FOLDERS:
            raise VeraError("The command enters too many folders to check.", "Split it.")

    def _in_words(self, words: Sequence[str], folders: Sequence[Path]) -> list[Path]:
        return [path for word in words for folder in folders for path in self._in_word(word, folder)]

    def _in_word(self, word: str, folder: Path) -> Iterator[Path]:
        """A path may be the word, or part of it, as in `--out=x`, `-ox` and `HEAD:x`."""
        pieces = [] if "://" in word and not word.startswith("file:") else re.split(r"[=:,@{}]", word)
        after_flags = [word[2:], word.lstrip(f"-{ascii_letters}")] if re.match(r"-\w", word) else []
        for text in dict.fromkeys([word, *pieces, *after_flags]):
            if not text or text == os.devnull:
                continue
            path, *matches = self.expanded(text, folder)
            # `process.env` or `api.key` is more often a pattern than a new file.
            if os.path.lexists(path) or "/" in text or text.startswith("."):
                yield path
            yield from matches

    def _matches(self, text: str, folder: Path) -> list[Path]:
        """At least what bash matches: it has sets that Python lacks, and before 5.2 its `.*` matches `..`."""
        text = _GLOB_SET.sub("?", text)
        upward = [self.named(re.sub(r"(?<![^/])\.[*?.]+(?=/)", "..", text), folder)]
        pattern = str(self.named(text, Path(glob.escape(str(folder)))))
        matches = list(map(Path, islice(glob.iglob(pattern), _MAX_MATCHES)))
        if len(matches) == _MAX_MATCHES:
            raise VeraError(f"{text[:80]} matches too many files to check.", "Narrow it.")
        return matches + (upward if ".." in upward[0].parts else [])


def _without_texts(command: str, depth: int = 0) -> Iterator[tuple[list[str], bool]]:
    """Each possible command without its patterns and messages, and whether it only reads."""
    parts = simple_commands(command)
    for part in parts or loose_commands(command):
        reading = read_arguments(part.words)
        # Elsewhere, what `echo` prints may become another command's arguments.
        is_printed = part.words[:1] == ["echo"] and parts and not depth and not part.is_piped
        texts = (set(range(1, len(part.words))) if is_printed else reading.texts) - part.expanding
        words = [word for position, word in enumerate(part.words) if position not in texts]
        yield words, reading.only_reads
        for word in filter(may_be_a_command, words if depth < MAX_NESTING else ()):
            yield from _without_texts(word, depth + 1)


def _is_under(path: Path, folder: Path) -> bool:
    return Path(str(path).casefold()).is_relative_to(str(folder).casefold())
