"""Questions for git. None of them writes under `.git`."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from vera.errors import VeraError
from vera.files.git_command import GitFailed, git_environment, run_git
from vera.files.source import MAX_FILE_BYTES

__all__ = ["Difference", "Git", "GitFailed", "IgnoreRule", "Setting", "TreeEntry", "is_linked_worktree"]

_REPOSITORY_MODE = "160000"  # of a submodule, or of a nested clone that was added
_FETCH_THE_REST = "This is a shallow clone: run `git fetch --unshallow`, and fetch the branch if it is missing."
_CLOSED_FOLDER = re.compile(r"could not open directory '(.+)': Permission denied")


class IgnoreRule(NamedTuple):
    source: str
    line: int
    pattern: str

    @property
    def is_negation(self) -> bool:
        return self.pattern.startswith("!")


class Listing(NamedTuple):
    tracked: list[str]
    untracked: list[str]
    repositories: list[str]  # inside this one, tracked or not
    unreadable: list[str]  # folders, each with a slash at its end


class Difference(NamedTuple):
    is_new: bool = False
    has_new_mode: bool = False
    is_staged: bool = False  # git's index differs from the last commit, whatever the working file holds


class Setting(NamedTuple):
    scope: str
    file: Path
    key: str
    value: str


class TreeEntry(NamedTuple):
    mode: str
    object: str
    size: int  # -1 where git lacks the object, as a partial clone may
    path: str

    @property
    def is_a_file(self) -> bool:
        """Rather than a link or a submodule."""
        return self.mode.startswith("100")

    @property
    def is_a_repository(self) -> bool:
        return self.mode == _REPOSITORY_MODE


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

    def listing(self, *options: str) -> Listing:
        """`options` say which untracked files to leave out."""
        output, warnings = self._run_with_warnings("ls-files", "-z", "-t", "--stage", "--others", *options)
        closed = (os.path.join(self.top or self.folder, each) for each in _CLOSED_FOLDER.findall(warnings))
        found = Listing([], [], [], [f"{Path(os.path.relpath(each, self.folder)).as_posix()}/" for each in closed])
        for entry in output.split("\0")[:-1]:
            if entry[0] == "?":
                (found.repositories if entry[-1] == "/" else found.untracked).append(entry[2:].rstrip("/"))
            else:
                is_repository = entry.startswith(_REPOSITORY_MODE, 2)
                (found.repositories if is_repository else found.tracked).append(entry.partition("\t")[2])
        return found

    def nested(self, path: str) -> "Git | None":
        """The repository that is checked out at a path, unless a link leads there."""
        top = self.folder / path
        return Git(top, top) if os.path.realpath(top) == str(top) and os.path.exists(top / ".git") else None

    def ignore_rules(self, paths: Iterable[str]) -> dict[str, IgnoreRule]:
        """The rule that ignores each of the ignored paths."""
        # The leading ./ keeps a name such as `:(top)x` from being read as pathspec magic.
        listed = "".join(f"./{path}\0" for path in paths)
        fields = self._run("check-ignore", "-z", "-v", "--no-index", "--stdin", stdin=listed).split("\0")
        rows = zip(fields[0::4], fields[1::4], fields[2::4], fields[3::4], strict=False)
        return {path[2:]: IgnoreRule(file, int(line), rule) for file, line, rule, path in rows if rule[0] != "!"}

    def changed_files(self, revision: str | None, *, from_merge_base: bool) -> dict[str, Difference]:
        """Files that differ from a revision (default: the last commit), staged and untracked ones, in submodules too.

        A path that ends in a slash is a nested repository that is new as a whole.
        """
        if self.top is None:
            raise VeraError(f"{self.folder} is not in a git repository.", "Leave out changed, since and base.")
        try:
            if revision is not None:
                return self._changed_since(self.base_commit(revision, from_merge_base=from_merge_base))
            if head := self._commit("HEAD"):
                return self._changed_since(head)
            return dict.fromkeys(self.list_files("--cached", "--others", "--exclude-standard"), Difference(is_new=True))
        except GitFailed as failure:
            raise VeraError(f"git failed: {failure}.", "Check that `git status` works there.") from None

    def changed_between(self, start: str, end: str) -> dict[str, Difference]:
        """Of two commits. A submodule counts as one file."""
        try:
            return _differences(self._run("diff-tree", "-r", "-z", "--no-renames", "--relative", start, end, "--"))
        except GitFailed as failure:
            raise VeraError(f"git failed: {failure}.", "Fetch both commits first.") from None

    def base_commit(self, revision: str, *, from_merge_base: bool, other: str = "HEAD") -> str:
        """The commit that `since` or `base` compares the working tree with, or `other`."""
        if not (commit := self._commit(revision)):
            remedy = "Name one branch, tag or commit, such as HEAD~1."
            raise VeraError(
                f"Unknown git revision {revision!r}.", _FETCH_THE_REST if self.shallow_commits() else remedy
            )
        if from_merge_base and not (commit := self._run("merge-base", commit, self._commit(other)).strip()):
            if self.shallow_commits():
                raise VeraError(f"Git lacks the merge base of {revision!r} and {other}.", _FETCH_THE_REST)
            raise VeraError(f"{revision!r} shares no history with {other}.", "Use since instead of base.")
        return commit

    def diff(self, *options: str, commit: str = "", paths: Iterable[str] = ()) -> str:
        """`git diff` of the working tree against a commit (default: the last one), without submodules."""
        import shutil
        from tempfile import TemporaryDirectory

        assert self.top
        plain = ["--relative", "--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"]
        base = commit or self._commit("HEAD") or "--cached"
        # Comparing with the working tree would run the clean filters.
        filters = self._run("config", "-z", "--name-only", "--get-regexp", r"^filter\.").split("\0")[:-1]
        config = dict.fromkeys(filters, "") | {"diff.autoRefreshIndex": "true", "core.splitIndex": "false"}
        # It would also rewrite the index, which can collide with the user's own git, so it gets a copy.
        with TemporaryDirectory() as folder:
            with suppress(FileNotFoundError):
                shutil.copy2(_git_folder(self.top) / "index", folder)
            environment = git_environment(config) | {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            return self._run("diff", *plain, *options, base, "--", *paths, environment=environment)

    def log(self, *options: str) -> str:
        """The output of `git log`. Empty where there is no history to read."""
        try:
            return (
                self._run("log", "--no-show-signature", "--no-ext-diff", "--no-textconv", *options) if self.top else ""
            )
        except GitFailed:  # no commit yet, or a partial clone that lacks the objects
            return ""

    def head(self) -> str:
        """Empty before the first commit, and outside git."""
        return self._commit("HEAD") if self.top else ""

    def origin(self) -> str:
        """The address of the remote of that name, if there is one."""
        return self._run("config", "remote.origin.url").strip() if self.top else ""

    def config(self) -> list[Setting]:
        """What the configuration's files hold, those that others include too."""
        fields = self._run("config", "--list", "--show-scope", "--show-origin", "-z").split("\0")
        return [
            Setting(scope, self.folder / origin.removeprefix("file:"), *entry.partition("\n")[::2])
            for scope, origin, entry in zip(fields[0::3], fields[1::3], fields[2::3], strict=False)
            if origin.startswith("file:")
        ]

    def hook_folders(self, config: Iterable[Setting]) -> list[Path]:
        if self.top is None:
            return []
        named = [self.top / os.path.expanduser(each.value) for each in config if each.key == "core.hookspath"]
        return [(_common_folder(self.top) or _git_folder(self.top)) / "hooks", *named]

    def shallow_commits(self) -> str:
        """Where a shallow clone's history is cut off. Empty if it is whole."""
        return _first_line((_common_folder(self.top) or _git_folder(self.top)) / "shallow") if self.top else ""

    def contents(self, commit: str, paths: Iterable[str]) -> dict[str, bytes]:
        """The bytes of those files of an indexable size that a commit holds, in its submodules too.

        The empty commit is git's index.
        """
        assert self.top
        found: dict[str, bytes] = {}
        own = []
        for path in paths:
            home = Git.around((self.folder / path).parent).top
            if home is None or home == self.top:
                own += [path] * ("\n" not in path)  # the batch takes one name a line
                continue
            name = home.relative_to(self.folder).as_posix()
            recorded = self._run("rev-parse", "--verify", "--quiet", f"{commit}:./{name}").strip()
            if recorded and (inner := self.nested(name)):
                inside = inner.contents(commit and recorded, [path[len(name) + 1 :]])
                found |= {f"{name}/{each}": data for each, data in inside.items()}
        names = {f"{commit}:./{path}": path for path in own}
        sizes = self._run("cat-file", "--batch-check=%(objectsize)", stdin="".join(f"{each}\n" for each in names))
        small = [
            each
            for each, size in zip(names, sizes.split("\n"), strict=False)
            if size.isdigit() and int(size) <= MAX_FILE_BYTES
        ]
        return found | {names[name]: data for name, data in self.blobs(small).items()}

    def blobs(self, names: Collection[str]) -> dict[str, bytes]:
        """The bytes of those objects that exist and are files."""
        asked, found = "".join(f"{name}\n" for name in names), dict[str, bytes]()
        replies = BytesIO(os.fsencode(self._run("cat-file", "--batch", stdin=asked)) if names else b"")
        for name in names:
            if header := re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)\n", replies.readline()):
                data = replies.read(int(header[2]) + 1)[:-1]
                found |= {name: data} if header[1] == b"blob" else {}
        return found

    def tree(self, commit: str) -> list[TreeEntry]:
        """A commit's files, links and submodules below the folder."""
        lines = self._run("ls-tree", "-r", "-l", "-z", commit).split("\0")[:-1]
        rows = ((facts.split(), path) for facts, _, path in (line.partition("\t") for line in lines))
        return [TreeEntry(mode, id, int(size) if size.isdigit() else -1, path) for (mode, _, id, size), path in rows]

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

    def counterparts(self) -> list[Path]:
        """The same folder in each other checkout of the repository."""
        if self.top is None:
            return []
        common = _common_folder(self.top) or _git_folder(self.top)
        pointers = (each.parent / _first_line(each) for each in common.glob("worktrees/*/gitdir"))
        tops = {Path(os.path.realpath(each)).parent for each in pointers if os.path.isfile(each)} - {self.top}
        others = sorted(top / self.folder.relative_to(self.top) for top in tops)
        return [*filter(None, [self.main_checkout()]), *others]

    def rule_files(self) -> list[Path]:
        """Files, other than those in the folder, whose change or arrival can change what is listed in it."""
        home = Path(os.path.expanduser("~"))
        users = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
        files = [Path(os.environ.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig"), users / "config"]
        excludes = self._run("config", "--path", "core.excludesFile").strip()
        files.append((self.top or self.folder) / (excludes or users / "ignore"))
        above = [each for each in self.folder.parents if not self.top or each.is_relative_to(self.top)]
        files += [each / ".git" / "HEAD" for each in above if each != self.top]  # as after `git init` there
        if self.top is None:
            return files
        private = _git_folder(self.top)
        common = _common_folder(self.top) or private
        files += [private / "index", common / "config", common / "info" / "exclude"]
        # The system's config file, and those that others include.
        files += dict.fromkeys(each.file for each in self.config())
        return files + [each / ".gitignore" for each in above]

    def _changed_since(self, commit: str) -> dict[str, Difference]:
        changed = dict.fromkeys(self.list_files("--others", "--exclude-standard"), Difference(is_new=True))
        changed |= _differences(self.diff("--raw", "-z", "--no-renames", commit=commit))
        staged = ("--cached", "--name-status", "-z", "--relative", "--diff-filter=u", "--ignore-submodules=all", "HEAD")
        fields = self._run("diff-index", *staged, "--").split("\0") if self._commit("HEAD") else []
        for status, path in zip(fields[::2], fields[1::2], strict=False):
            changed[path] = changed.get(path, Difference(is_new=status == "A"))._replace(is_staged=True)
        for entry in self.list_files("--stage"):
            path = entry.partition("\t")[2]
            if entry.startswith(_REPOSITORY_MODE) and (inner := self.nested(path)):
                recorded = self._run("rev-parse", "--verify", "--quiet", f"{commit}:./{path}").strip()
                is_known = recorded and inner._commit(recorded)
                inside = inner._changed_since(recorded) if is_known else {"": Difference(is_new=True)}
                changed |= {f"{path}/{each}": difference for each, difference in inside.items()}
        return changed

    def _commit(self, revision: str) -> str:
        """Empty unless the revision names one commit."""
        try:
            found = self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}").strip()
        except (GitFailed, ValueError):  # such as `HEAD@{999}`, or a NUL
            return ""
        return found if re.fullmatch("[0-9a-f]+", found) else ""

    def _run(self, *arguments: str, stdin: str = "", environment: Mapping[str, str] | None = None) -> str:
        return self._run_with_warnings(*arguments, stdin=stdin, environment=environment)[0]

    def _run_with_warnings(
        self, *arguments: str, stdin: str = "", environment: Mapping[str, str] | None = None
    ) -> tuple[str, str]:
        def run(git_folder: Path) -> tuple[str, str]:
            places = [f"--git-dir={git_folder}", f"--work-tree={self.top or self.folder}"]
            return run_git(self.folder, [*places, *arguments], environment or git_environment(), stdin)

        if self.top is not None:
            return run(self.top / ".git")
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as empty:
            Path(empty, "objects").mkdir()
            Path(empty, "refs").mkdir()
            Path(empty, "HEAD").write_text("ref: refs/heads/main\n")
            return run(Path(empty))


def _differences(raw: str) -> dict[str, Difference]:
    fields, found = raw.split("\0"), {}
    for facts, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, *_, status = facts[1:].split()
        found[path] = Difference(status == "A", has_new_mode=status in "MT" and old_mode != new_mode)
    return found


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
