"""What the user has approved for good in one workspace, and the rule that an approval offers."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from vera.agent.permissions.shell import Simple
from vera.settings.storage import read_text

APPROVALS_FILE = "approvals.jsonl"

# Their arguments say what is run, destroyed or sent, so no prefix of theirs is a fair question.
_OPEN_ENDED = re.compile(
    "sudo|doas|su|env|xargs|eval|exec|source|command|builtin|time|timeout|nice|nohup|watch|parallel|find|fd|sed|awk|gawk"
    "|rg|grep|sort|rm|rmdir|dd|shred|truncate|chmod|chown|kill|pkill|killall|curl|wget|ssh|scp|rsync|nc|tar|tee|ln"
    "|cp|mv|psql|mysql|sqlite3|redis-cli"
)
_GIT_OPEN_ENDED = re.compile("push|reset|clean|checkout|restore|rm|rebase|config|bisect|submodule|branch|filter-branch")
_INTERPRETERS = re.compile(r"(?:ba|z|da|fi|k)?sh|python[\d.]*|node|ruby|perl|php|lua|tsx|ts-node")
_RUNNERS = re.compile(r"(?:(?:uv|poetry|pdm|pipenv|hatch|rye) run|(?:bundle|pnpm) exec|npx|bunx|uvx) ")
_NO_SUBCOMMANDS = ("pytest", "jest", "vitest", "mocha", "rspec", "mypy", "tsc", "eslint", "mkdir", "touch")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_SUBCOMMANDS = 2


class Grant(NamedTuple):
    kind: Literal["rule", "command", "tool"]
    text: str


class Approvals:
    def __init__(self, state: Path, root: Path) -> None:
        self.file = state / APPROVALS_FILE
        self._root = str(root)

    def all(self) -> list[Grant]:
        grants = []
        for line in read_text(self.file).split("\n"):
            with suppress(ValueError, LookupError, TypeError):
                if (saved := json.loads(line))["workspace"] == self._root:
                    grants += [Grant(kind, str(text)) for kind, text in saved.items() if kind != "workspace"]
        return grants

    def add(self, grants: Sequence[Grant]) -> None:
        with self.file.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps({"workspace": self._root, kind: text}) + "\n" for kind, text in grants)


def grant_for(part: Simple, root: Path) -> Grant:
    """The program with its subcommands and any further arguments; where that would allow anything, just this."""
    prefix = _prefix(part.words, root)
    if prefix and not any(re.search(r"[*?\[~]", word) for word in prefix):
        return Grant("rule", f"{shlex.join(prefix)} *")
    return Grant("command", part.text)


def _prefix(words: list[str], root: Path) -> list[str]:
    program, arguments = os.path.basename(words[0]), words[1:]
    if runner := _RUNNERS.match(shlex.join(words)):
        length = len(runner[0].split())
        return (inner := _prefix(words[length:], root)) and words[:length] + inner
    if _INTERPRETERS.fullmatch(program):
        if arguments[:1] == ["-m"] and arguments[1:]:
            return (inner := _prefix(arguments[1:], root)) and words[:2] + inner
        return (inner := arguments and _prefix(arguments, root)) and words[:1] + inner
    if "=" in words[0] or program.startswith("-") or _OPEN_ENDED.fullmatch(program):
        return []
    if program in _NO_SUBCOMMANDS:
        return words[:1]
    prefix = words[:1]
    for word in arguments[:_SUBCOMMANDS]:
        if not _SUBCOMMAND.fullmatch(word) or (
            len(prefix) > 1 and prefix[-1] != "run" and os.path.lexists(root / word)
        ):
            break
        prefix.append(word)
    is_script = "/" in words[0] or os.path.isfile(root / words[0])
    # Without its subcommand, as in `git -C x commit` or `make`, a prefix would cover every other one.
    if (len(prefix) == 1 and not is_script) or prefix[-1] in ("run", "exec", "x", "dlx", "api"):
        return []
    return [] if program == "git" and _GIT_OPEN_ENDED.fullmatch(prefix[-1 if len(prefix) == 1 else 1]) else prefix
