"""Rules in gitignore syntax that git does not apply: `.veraignore`, `--exclude`, and ignore files saved as UTF-16."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vera.files.git import IgnoreRule
from vera.files.source import read_bytes, read_source


class Rules:
    """Rules that hold below one folder. The last one that matches decides."""

    def __init__(self, source: str, folder: str, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._folder = folder
        self._rules = []
        patterns = []
        for number, line in enumerate(lines, 1):
            with suppress(ValueError):  # git passes over a malformed pattern too
                for pattern in GitIgnoreSpec.from_lines([line], backend="simple").patterns:
                    patterns.append(pattern)
                    self._rules.append(IgnoreRule(source, number, line.strip()))
        self._spec = GitIgnoreSpec(patterns, backend="simple")
        self.negations = [folder + rule.pattern[1:].lstrip("/") for rule in self._rules if rule.pattern[:1] == "!"]

    @classmethod
    def read(cls, root: Path, path: str) -> "Rules":
        return cls(path, path[: path.rfind("/") + 1], read_source(root, path).decode().split("\n"))

    def match(self, path: str) -> IgnoreRule | None:
        if not path.startswith(self._folder):
            return None
        index = self._spec.check_file(path[len(self._folder) :]).index
        return None if index is None else self._rules[index]


def last_match(rule_sets: list[Rules], path: str) -> IgnoreRule | None:
    return next((rule for rules in reversed(rule_sets) if (rule := rules.match(path))), None)


def git_cannot_read(root: Path, path: str) -> bool:
    try:
        return b"\0" in read_bytes(root, path)[0]
    except OSError:
        return False
