"""Rules in gitignore syntax that git does not apply: `.veraignore`, `--exclude`, and ignore files it cannot decode."""

import os
import re
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from vera.files.git import IgnoreRule
from vera.files.globs import GlobSet

_UP_TO_TRAILING_SPACES = re.compile(r"(?: *+(?:\\.?|[^ ]))*+", re.DOTALL)


class RuleFile:
    """Rules that hold below one folder. The last one that matches decides."""

    def __init__(self, source: str, folder: Path, lines: Iterable[str]) -> None:
        self._folder = _from_the_top(folder)
        patterns = enumerate((_UP_TO_TRAILING_SPACES.findall(line)[0] for line in lines), 1)
        self._rules = [IgnoreRule(source, number, text) for number, text in patterns if text and text[0] != "#"]
        self._globs = GlobSet(
            (_as_bytes(rule.pattern.removeprefix("!").removesuffix("/")) for rule in self._rules), source
        )
        self.negations = [self._folder + rule.pattern[1:].lstrip("/") for rule in self._rules if rule.is_negation]

    def match(self, path: str, is_folder: bool) -> IgnoreRule | None:
        if not path.startswith(self._folder):
            return None
        matching = sorted(self._globs.matches(_as_bytes(path[len(self._folder) :])), reverse=True)
        rules = (self._rules[index] for index in matching)
        return next((rule for rule in rules if is_folder or not rule.pattern.endswith("/")), None)


class Rules:
    """Rule files, outermost first, for the paths below a root.

    As in git, all that lies in an excluded folder is excluded. That folder may be the root, or one above it.
    """

    def __init__(self, root: Path, files: list[RuleFile]) -> None:
        self.files = files
        self._root = _from_the_top(root)
        self.negations = [negation.removeprefix(self._root) for file in files for negation in file.negations]
        self._folder_rules: dict[str, IgnoreRule | None] = {"": None}

    def match(self, path: str) -> IgnoreRule | None:
        """The rule that decides about a file, or about a folder if the path ends in a slash."""
        if not self.files:
            return None
        folder, _, name = (path := self._root + path).rpartition("/")
        if folder not in self._folder_rules:
            for each in accumulate(folder.split("/"), "{}/{}".format):
                if each not in self._folder_rules:
                    self._folder_rules[each] = self._decide(each, is_folder=True)
        return self._decide(path, is_folder=False) if name else self._folder_rules[folder]

    def excluding(self, path: str) -> IgnoreRule | None:
        return rule if (rule := self.match(path)) and not rule.is_negation else None

    def _own_match(self, path: str, is_folder: bool) -> IgnoreRule | None:
        """The last rule that matches the path itself, whatever holds for its folders."""
        return next((rule for file in reversed(self.files) if (rule := file.match(path, is_folder))), None)

    def _decide(self, path: str, is_folder: bool) -> IgnoreRule | None:
        inherited = self._folder_rules[path.rpartition("/")[0]]
        return inherited if inherited and not inherited.is_negation else self._own_match(path, is_folder) or inherited


class VeraRules(Rules):
    """Unlike git's, a `!pattern` reaches into an excluded folder, if it starts with a folder's name."""

    def match(self, path: str) -> IgnoreRule | None:
        rule = super().match(path)
        if rule and not rule.is_negation and self.negations and not path.endswith("/"):
            own = self._own_match(self._root + path, is_folder=False)
            return own if own and re.match(r"!/?[^/*]+/", own.pattern) else rule
        return rule


def _from_the_top(folder: Path) -> str:
    return "".join(f"{part}/" for part in Path(os.path.normpath(folder)).parts[1:])


def _as_bytes(text: str) -> str:
    """Git matches bytes, so `?` does not match `é`."""
    return text if text.isascii() else text.encode(errors="surrogatepass").decode("latin-1")
