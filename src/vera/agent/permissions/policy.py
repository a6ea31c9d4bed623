"""The rules: from what a call would touch, and the mode, to a verdict."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from vera.agent.permissions.approvals import Approvals, Grant, grant_for
from vera.agent.permissions.executed import Executed
from vera.agent.permissions.paths import Paths, resolved
from vera.agent.permissions.reading import only_reads
from vera.agent.permissions.shell import Rule, parse_rule, possible_commands, simple_commands
from vera.agent.secret_files import SecretFiles
from vera.errors import VeraError
from vera.settings.agent import WORKSPACE_FILE, AgentSettings, Mode, Permissions
from vera.settings.storage import AGENT_FILE


@dataclass(frozen=True)
class Access:
    """What a call would touch."""

    path: Path | None = None
    writes: bool = False
    command: str = ""
    extension_tool: str = ""
    repositories: Sequence[str] = ()  # other than the workspace


class Verdict(NamedTuple):
    """`unruled` goes to the classifier or the user, and `protected` only to the user. "Always" saves `grants`."""

    kind: Literal["allow", "deny", "unruled", "protected"]
    reason: str = ""
    grants: Sequence[Grant] = ()


ALLOW = Verdict("allow")
_NAMED_CHARS = 40  # of a command, in a reason


class Policy:
    def __init__(
        self,
        config: AgentSettings,
        denials: Permissions,
        paths: Paths,
        approvals: Approvals,
        skills: Sequence[Path],
        secrets: SecretFiles,
    ) -> None:
        self.approvals = approvals
        self._paths, self._skills, self._secrets = paths, skills, secrets
        self._allowed = list(_rules(config.permissions.allow_commands, AGENT_FILE).values())
        self._denied = _rules(config.permissions.deny_commands, AGENT_FILE) | _rules(
            denials.deny_commands, WORKSPACE_FILE
        )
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
            grant = Grant("tool", tool)
            is_allowed = any(fnmatchcase(tool, rule) for rule in self._allowed_tools) or grant in self.approvals.all()
            return ALLOW if is_allowed else Verdict("unruled", "no rule allows this tool", [grant])
        free = [scratch] if access.writes else [scratch, *self._skills]
        verdict = self._judge_paths([access.path] if access.path else [], free)
        if access.repositories and verdict.kind != "deny":
            return Verdict("protected", f"{', '.join(access.repositories)} is outside the workspace")
        if verdict == ALLOW and access.path and access.writes:
            executed = Executed(self._paths.root, self._paths.environ)
            if executed.by_place(access.path) or executed.by_reference(access.path):
                return self._executed(access.path)
        return verdict

    def _judge_command(self, command: str, scratch: Path) -> Verdict:
        for words in possible_commands(command):
            for text, rule in self._denied.items():
                if rule.occurs_in(words):
                    return Verdict("deny", f"the rule `{text}` denies it")
        reach = self._paths.in_command(command)
        if (verdict := self._judge_paths(reach.paths, [scratch])) != ALLOW:
            return verdict
        if changed := next(filter(Executed(self._paths.root, self._paths.environ).by_place, reach.changed), None):
            return self._executed(changed)
        granted = self.approvals.all()
        if (exact := Grant("command", command)) in granted:
            return ALLOW
        if not (parts := simple_commands(command)):
            return Verdict("unruled", "rules cover only plain words, with nothing substituted or redirected", [exact])
        allowed = [*self._allowed]
        for grant in granted:
            with suppress(ValueError):
                allowed += [parse_rule(grant.text)] if grant.kind == "rule" else []
        unruled = [
            part
            for part in parts
            if not any(rule.allows(part.words) for rule in allowed)
            and Grant("command", part.text) not in granted
            and not only_reads(part, parts, reach.folders, self._paths, self._secrets)
        ]
        if not unruled:
            return ALLOW
        grants = list(dict.fromkeys(grant_for(part, self._paths.root) for part in unruled))
        first = unruled[0].text
        return Verdict("unruled", f"no rule allows `{first[:_NAMED_CHARS]}{'…' * (len(first) > _NAMED_CHARS)}`", grants)

    def _judge_paths(self, paths: Sequence[Path], free: Sequence[Path]) -> Verdict:
        for path in paths:
            if self._paths.is_denied(path):
                return Verdict("deny", f"a rule denies {self._paths.shown(path)}")
        for path in paths:
            if reason := self._paths.protection(path, free):
                return Verdict("protected", f"{self._paths.shown(resolved(path))} {reason}")
        return ALLOW

    def _executed(self, path: Path) -> Verdict:
        return Verdict("protected", f"{self._paths.shown(resolved(path))} may be run by a hook or another tool")


def _rules(texts: Iterable[str], file: str) -> dict[str, Rule]:
    try:
        return {text: parse_rule(text) for text in texts}
    except ValueError as error:
        raise VeraError(f"{file} has a bad rule: {error}.", "Correct or delete it.") from None
