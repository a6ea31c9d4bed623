"""Rules in gitignore syntax that git does not apply: `.veraignore`, `--exclude`, and ignore files it cannot decode."""

import re
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from vera.files.git import IgnoreRule
from vera.files.globs import GlobSet
from vera.files.source import read_bytes, read_source

_UP_TO_TRAILING_SPACES = re.compile(r"(?: *+(?:\\.?|[^ ]))*+", re.DOTALL)


class RuleFile:
    """Rules that hold below one folder. The last one that matches decides.

    `folder` leads from the root down to that folder or, for a file above the root, `to_root` from it to the root.
    """

    def __init__(self, source: str, folder: str, lines: Iterable[str], to_root: str = "") -> None:
        self._folder, self._to_root = folder, to_root
        patterns = enumerate((_UP_TO_TRAILING_SPACES.findall(line)[0] for line in lines), 1)
        self._rules = [IgnoreRule(source, number, text) for number, text in patterns if text and text[0] != "#"]
        self._globs = GlobSet(
            (_as_bytes(rule.pattern.removeprefix("!").removesuffix("/")) for rule in self._rules), source
        )
        negations = (rule.pattern[1:].lstrip("/") for rule in self._rules if rule.is_negation)
        self.negations = [folder + negation.removeprefix(to_root) for negation in negations]

    @classmethod
    def read(cls, root: Path, path: str) -> "RuleFile":
        lines = read_source(root, path).decode().split("\n")
        if levels_up := path.split("/").count(".."):
            return cls(path, "", lines, to_root="/".join(root.parts[-levels_up:]) + "/")
        return cls(path, path[: path.rfind("/") + 1], lines)

    def match(self, path: str, is_folder: bool) -> IgnoreRule | None:
        if not path.startswith(self._folder):
            return None
        matching = sorted(self._globs.matches(_as_bytes(self._to_root + path[len(self._folder) :])), reverse=True)
        rules = (self._rules[index] for index in matching)
        return next((rule for rule in rules if is_folder or not rule.pattern.endswith("/")), None)


class Rules:
    """Rule files, outermost first. As in git, all that lies in an excluded folder is excluded."""

    def __init__(self, files: list[RuleFile]) -> None:
        self.files = files
        self._folder_rules: dict[str, IgnoreRule | None] = {"": None}

    def match(self, path: str) -> IgnoreRule | None:
        """The rule that decides about a file, or about a folder if the path ends in a slash."""
        if not self.files:
            return None
        folder, _, name = path.rpartition("/")
        if folder not in self._folder_rules:
            for each in accumulate(folder.split("/"), "{}/{}".format):
                if each not in self._folder_rules:
                    self._folder_rules[each] = self._decide(each, is_folder=True)
        return self._decide(path, is_folder=False) if name else self._folder_rules[folder]

    def own_match(self, path: str, is_folder: bool = False) -> IgnoreRule | None:
        """The last rule that matches the path itself, whatever holds for its folders."""
        return next((rule for file in reversed(self.files) if (rule := file.match(path, is_folder))), None)

    def _decide(self, path: str, is_folder: bool) -> IgnoreRule | None:
        inherited = self._folder_rules[path.rpartition("/")[0]]
        return inherited if inherited and not inherited.is_negation else self.own_match(path, is_folder) or inherited


def git_cannot_read(root: Path, path: str) -> bool:
    """Git takes an ignore file's bytes as they are, apart from a UTF-8 mark and CRLF."""
    try:
        data, _ = read_bytes(root, path)
    except OSError:
        return False
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") != read_source(root, path)


def _as_bytes(text: str) -> str:
    """Git matches bytes, so `?` does not match `é`."""
    return text if text.isascii() else text.encode(errors="surrogatepass").decode("latin-1")
