"""Files that are never indexed, whatever the ignore rules say: secrets, lock files and binaries."""

from typing import NamedTuple

from vera.files.git import IgnoreRule
from vera.secrets.keys import key_in
from vera.secrets.names import secret_by_name

_LOCK_NAMES = frozenset(
    {"package-lock.json", "npm-shrinkwrap.json", "packages.lock.json", "pnpm-lock.yaml"}
    | {"go.sum", "go.work.sum", "package.resolved"}
)


class Exclusion(NamedTuple):
    reason: str
    rule: IgnoreRule | None = None


def name_exclusion(path: str, root: str) -> Exclusion | None:
    if rule := secret_by_name(path, root):
        return _secret(rule)
    name = path.rpartition("/")[2].lower()
    return Exclusion("lock_file") if name in _LOCK_NAMES or name.endswith((".lock", ".lockb")) else None


def content_exclusion(source: bytes) -> Exclusion | None:
    if b"\0" in source:
        return Exclusion("binary")
    return _secret(rule) if (rule := key_in(source)) else None


def _secret(rule: str) -> Exclusion:
    return Exclusion("secret", IgnoreRule("secrets", 0, rule))
