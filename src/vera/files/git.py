"""Questions for git, asked so that a repository's own configuration can neither run a program nor reach a host."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from vera.errors import VeraError
from vera.system import process

_SAFE_CONFIG = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "core.untrackedCache": "false"}
_SAFE_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}


class IgnoreRule(NamedTuple):
    source: str
    line: int
    pattern: str

    @property
    def is_negation(self) -> bool:
        return self.pattern.startswith("!")


class GitFailed(Exception):
    pass


class Git:
    """Git as seen from one folder. With no `top`, the folder is in no repository and only its ignore files count."""

    def __init__(self, folder: Path, top: Path | None) -> None:
        self.folder = folder
        self.top = top

    @classmethod
    def around(cls, folder: Path) -> "Git":
        return cls(folder, next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None))

    def list_files(self, *options: str) -> list[str]:
        return self._run("ls-files", "-z", *options).split("\0")[:-1]

    def ignore_rules(self, paths: Iterable[str]) -> dict[str, IgnoreRule]:
        """The rule that ignores each of the ignored paths."""
        # The leading ./ keeps a name such as `:(top)x` from being read as pathspec magic.
        listed = "".join(f"./{path}\0" for path in paths)
        fields = self._run("check-ignore", "-z", "-v", "--no-index", "--stdin", stdin=listed).split("\0")
        rows = zip(fields[0::4], fields[1::4], fields[2::4], fields[3::4], strict=False)
        return {path[2:]: IgnoreRule(file, int(line), rule) for file, line, rule, path in rows if rule[0] != "!"}

    def changed_files(self, revision: str | None, *, from_merge_base: bool) -> set[str]:
        """Files that differ from a revision (default: the last commit), and untracked ones."""
        if self.top is None:
            raise VeraError(f"{self.folder} is not in a git repository.", "Leave out changed, since and base.")
        try:
            untracked = self.list_files("--others", "--exclude-standard")
            commit = self._commit("HEAD" if revision is None else revision)
            if not commit and revision is None:
                return {*untracked, *self.list_files()}
            if not commit:
                raise VeraError(f"Unknown git revision {revision!r}.", "Name a branch, tag or commit, such as HEAD~1.")
            if from_merge_base and not (commit := self._run("merge-base", commit, "HEAD").strip()):
                raise VeraError(f"{revision!r} shares no history with HEAD.", "Use since instead of base.")
            options = ["--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty"]
            differing = self._run("diff", *options, commit, "--", config=self._disabled_filters())
        except GitFailed as failure:
            raise VeraError(f"git failed: {failure}.", "Check that `git status` works there.") from None
        return {*untracked, *differing.split("\0")[:-1]}

    def log(self, *options: str) -> str:
        """The output of `git log`. Empty where there is no history to read."""
        try:
            return (
                self._run("log", "--no-show-signature", "--no-ext-diff", "--no-textconv", *options) if self.top else ""
            )
        except GitFailed:  # no commit yet, or a partial clone that lacks the objects
            return ""

    def main_checkout(self) -> Path | None:
        """The same folder in the main checkout, if this is a linked worktree."""
        if self.top is None or not (common := _common_folder(self.top)) or common.name != ".git":
            return None
        # A stranger's folder can claim any main checkout, so that checkout must name this one in return.
        private = Path(os.path.realpath(_git_folder(self.top)))
        if private.parent.parent != common or os.path.realpath(private / _first_line(private / "gitdir")) != str(
            self.top / ".git"
        ):
            return None
        return common.parent / self.folder.relative_to(self.top)

    def rule_files(self) -> list[Path]:
        """Files outside the folder that decide what is listed in it."""
        if self.top is None:
            return []
        private = _git_folder(self.top)
        above = [each / ".gitignore" for each in self.folder.parents if each.is_relative_to(self.top)]
        return [private / "index", (_common_folder(self.top) or private) / "info" / "exclude", *above]

    def _commit(self, revision: str) -> str:
        if "\0" in revision:
            return ""
        return self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}").strip()

    def _disabled_filters(self) -> dict[str, str]:
        """Comparing with the working tree would run the clean filters."""
        return dict.fromkeys(
            self._run("config", "-z", "--name-only", "--get-regexp", r"^filter\.").split("\0")[:-1], ""
        )

    def _run(self, *arguments: str, stdin: str = "", config: Mapping[str, str] = {}) -> str:
        if self.top is not None:
            return self._run_in(self.top / ".git", self.top, arguments, stdin, config)
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as empty:
            Path(empty, "objects").mkdir()
            Path(empty, "refs").mkdir()
            Path(empty, "HEAD").write_text("ref: refs/heads/main\n")
            return self._run_in(Path(empty), self.folder, arguments, stdin, config)

    def _run_in(
        self, git_folder: Path, work_tree: Path, arguments: tuple[str, ...], stdin: str, config: Mapping[str, str]
    ) -> str:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        settings = {**_SAFE_CONFIG, **config}
        environment = inherited | _SAFE_ENVIRONMENT | {"GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        command = ["git", "-C", str(self.folder), f"--git-dir={git_folder}", f"--work-tree={work_tree}", *arguments]
        try:
            status, output, errors = process.run(command, os.fsencode(stdin), environment, seconds=60)
        except FileNotFoundError:
            raise VeraError("Vera needs git to read ignore rules, and found none.", "Put git on the PATH.") from None
        except TimeoutError:
            raise VeraError(f"git gave no answer in {self.folder}.", "Check that `git status` works there.") from None
        if status not in (0, 1):  # 1 is git's "nothing found"
            raise GitFailed(os.fsdecode(errors).strip().partition("\n")[0])
        return os.fsdecode(output)


def is_linked_worktree(top: Path) -> bool:
    return _common_folder(top) is not None


def _git_folder(top: Path) -> Path:
    pointer = _first_line(top / ".git")
    return top / pointer.removeprefix("gitdir: ") if pointer else top / ".git"


def _common_folder(top: Path) -> Path | None:
    private = _git_folder(top)
    pointer = _first_line(private / "commondir")
    return Path(os.path.realpath(private / pointer)) if pointer else None


def _first_line(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    with path.open("rb") as file:
        return os.fsdecode(file.readline(4096)).strip().replace("\0", "")
