"""Runs git so that a repository's own configuration can neither run a program nor reach a host."""

import os
from collections.abc import Mapping, Sequence

from vera.errors import VeraError
from vera.system import process

QUERY_SECONDS = 60

_SAFE_CONFIG = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "core.untrackedCache": "false"}
_SAFE_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
# The user's configuration and ways to connect. The other variables could point git at another repository, as in a hook.
_USER_VARIABLES = (
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_"),
    *("GIT_EXEC_PATH", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_"),
)


class GitFailed(Exception):
    pass


def git_environment(config: Mapping[str, str] = {}) -> dict[str, str]:
    """`config` outranks every file's."""
    kept = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name.startswith(_USER_VARIABLES)}
    users_count = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(users_count) if users_count.isdecimal() else 0
    for number, (key, value) in enumerate({**_SAFE_CONFIG, **config}.items(), first):
        kept |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        kept["GIT_CONFIG_COUNT"] = str(number + 1)
    return kept | _SAFE_ENVIRONMENT


def run_git(
    folder: os.PathLike[str], arguments: Sequence[str], environment: Mapping[str, str], stdin: str = ""
) -> tuple[str, str]:
    """Its output and its warnings."""
    command = ["git", "-C", os.fspath(folder), *arguments]
    try:
        status, output, errors = process.run(command, os.fsencode(stdin), environment, QUERY_SECONDS)
    except FileNotFoundError:
        raise VeraError("Vera needs git to read ignore rules, and found none.", "Put git on the PATH.") from None
    except TimeoutError:
        raise VeraError(f"git gave no answer in {folder}.", "Check that `git status` works there.") from None
    if status not in (0, 1):  # 1 is git's "nothing found"
        raise GitFailed(os.fsdecode(errors).strip().partition("\n")[0])
    return os.fsdecode(output), os.fsdecode(errors)
