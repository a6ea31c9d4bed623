"""The rules: from what a call would touch, and the mode, to a verdict."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from vera.agent.config import Config, Denials
from vera.agent.modes import Mode
from vera.agent.permissions.paths import Paths, resolved
from vera.agent.permissions.shell import parse_rule, possible_commands, simple_commands
from vera.settings.storage import read_text

APPROVALS_FILE = "approvals.jsonl"


@dataclass(frozen=True)
class Access:
    """What a call would touch."""

    path: Path | None = None
    writes: bool = False
    command: str = ""
    extension_tool: str = ""
    repositories: Sequence[str] = ()  # other than the workspace


class Verdict(NamedTuple):
    """`unruled` goes to the classifier or the user, and `protected` only to the user."""

    kind: Literal["allow", "deny", "unruled", "protected"]
    reason: str = ""


ALLOW = Verdict("allow")


class Approvals:
    """The exact commands and the extensions' tools that the user has approved for good in one workspace."""

    def __init__(self, state: Path, root: Path) -> None:
        self.file = state / APPROVALS_FILE
        self._root = root

    def __contains__(self, access: Access) -> bool:
        return self._line(access) in read_text(self.file).split("\n")

    def add(self, access: Access) -> None:
        with self.file.open("a", encoding="utf-8") as file:
            file.write(f"{self._line(access)}\n")

    def _line(self, access: Access) -> str:
        subject = {"command": access.command} if access.command else {"tool": access.extension_tool}
        return json.dumps({"workspace": str(self._root)} | subject)


class Policy:
    def __init__(
        self, config: Config, denials: Denials, paths: Paths, approvals: Approvals, skills: Sequence[Path]
    ) -> None:
        self.approvals = approvals
        self._paths = paths
        self._skills = skills
        self._allowed = [parse_rule(rule) for rule in config.permissions.allow_commands]
        self._denied = {rule: parse_rule(rule) for rule in config.permissions.deny_commands + denials.deny_commands}
        self._allowed_tools = [f"{name}__{tool}" for name, each in config.extensions.items() for tool in each.allow]

    def judge(self, access: Access, mode: Mode, scratch: Path) -> Verdict:
        if mode == "readonly" and (access.command or access.extension_tool):
            return Verdict("deny", "the mode is readonly")
        verdict = self._judge(access, scratch)
        if mode == "readonly" and verdict.kind == "protected":
            return Verdict("deny", f"{verdict.reason}, and the mode is readonly")
        if mode == "readonly" and access.path and access.writes and not resolved(access.path).is_relative_to(scratch):
            return Verdict("deny", "the mode is readonly")
        return verdict

    def _judge(self, access: Access, scratch: Path) -> Verdict:
        if access.command:
            return self._judge_command(access.command, scratch)
        if tool := access.extension_tool:
            is_allowed = any(fnmatchcase(tool, rule) for rule in self._allowed_tools) or access in self.approvals
            return ALLOW if is_allowed else Verdict("unruled", "no rule allows this tool")
        free = [scratch] if access.writes else [scratch, *self._skills]
        verdict = self._judge_paths([access.path] if access.path else [], free)
        if access.repositories and verdict.kind != "deny":
            return Verdict("protected", f"{', '.join(access.repositories)} is outside the workspace")
        return verdict

    def _judge_command(self, command: str, scratch: Path) -> Verdict:
        for words in possible_commands(command):
            for text, rule in self._denied.items():
                if rule.occurs_in(words):
                    return Verdict("deny", f"the rule `{text}` denies it")
        if (verdict := self._judge_paths(list(self._paths.in_command(command)), [scratch])) != ALLOW:
            return verdict
        if Access(command=command) in self.approvals:
            return ALLOW
        if not (parts := simple_commands(command)):
            return Verdict("unruled", "rules cover only plain words, with nothing substituted or redirected")
        for part in parts:
            is_allowed = any(rule.allows(part.words) for rule in self._allowed)
            if not is_allowed and Access(command=part.text) not in self.approvals:
                return Verdict("unruled", f"no rule allows `{part.text[:200]}`")
        return ALLOW

    def _judge_paths(self, paths: Sequence[Path], free: Sequence[Path]) -> Verdict:
        for path in paths:
            if self._paths.is_denied(path):
                return Verdict("deny", f"a rule denies {self._paths.shown(path)}")
        for path in paths:
            if reason := self._paths.protection(path, free):
                return Verdict("protected", f"{self._paths.shown(resolved(path))} {reason}")
        return ALLOW
