"""Which files are indexed. `Selection` is the one place that says so, and `decide` gives its reason."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from vera.files.git import Git, GitFailed, IgnoreRule, Listing, is_linked_worktree
from vera.files.ignore_files import VERA_IGNORE, folders_above, recoded_git_rules, vera_rules
from vera.files.rules import RuleFile, Rules
from vera.files.stamps import stamp_files
from vera.files.unwanted import Exclusion, name_exclusion
from vera.records import IndexOptions
from vera.system.platforms import is_link

log = logging.getLogger(__name__)

BUILD_FOLDERS = frozenset({"node_modules", "target", "build", "dist", "__pycache__", ".venv", "venv", ".tox"})
VIRTUAL_ENVIRONMENT_FILE = "pyvenv.cfg"
MAX_FOLDER_DEPTH = 128
MAX_COMMAND_LINE_CHARS = 24_000  # Windows allows 32,767

TRACKED, UNTRACKED, IGNORED = "tracked", "untracked", "ignored"
BY_THE_USER = ("exclude", "veraignore")
GAPS = ("too_large", "too_deep", "unreadable", "undecodable_name", "lock_file")


class Selection:
    """One look at a working tree: `stamps` holds the files to index, and `skipped` counts the rest by reason."""

    def __init__(self, root: Path, options: IndexOptions, excluded_elsewhere: Sequence[Rules] = ()) -> None:
        """`excluded_elsewhere` was given to `--exclude` in a folder above or below the root, or in another worktree."""
        self.root = root
        self.stamps: dict[str, int] = {}
        self.skipped: Counter[str] = Counter()
        self.gaps: dict[str, str] = {}  # the skipped files that nobody chose to leave out, with their reasons
        self.user_rule: IgnoreRule | None = None  # one by which the user left a file out
        self._options = options
        self._prefix, self._root_name = os.path.join(root, ""), root.name
        self._checkouts: dict[str, Git] = {}
        self._worktrees: set[str] = set()
        self._status: dict[str, str] = {}
        self._unlisted: list[str] = []  # folders that git could not open
        self._folder_exclusions: dict[str, Exclusion | None] = {"": None}
        takes_everything = options.no_ignore and options.no_default_excludes  # so what git tracks makes no difference
        self._list_checkout("", Git(root, None) if takes_everything else Git.around(root))
        self._tracked_folders = folders_of([path for path, how in self._status.items() if how is TRACKED])
        own = [Rules(root, [RuleFile("--exclude", root, options.exclude)])] if options.exclude else []
        self._excludes = [*own, *excluded_elsewhere]
        self._vera_rules, self._main_rules, self._recoded_rules = self._read_ignore_files()
        self._has_rules = bool(
            self._excludes or self._vera_rules.files or self._main_rules.files or self._recoded_rules.files
        )
        self._negations = self._vera_rules.negations
        if self._negations:
            self._list_ignored()
        for folder in filter(self._is_candidate, self._unlisted):
            self._skip(folder, Exclusion("unreadable"))
        for path, stamp in stamp_files(root, filter(self._is_candidate, self._status)).items():
            if isinstance(stamp, int):
                self.stamps[path] = stamp
            elif stamp != "missing":
                self._skip(path, Exclusion(stamp))

    def decide(self, path: str) -> int | Exclusion:
        """The stamp of a file to index, or why it is left out. Its content may still rule it out."""
        if exclusion := self.path_exclusion(path):
            return exclusion
        stamp = stamp_files(self.root, [path])[path]
        if isinstance(stamp, str):
            return Exclusion(stamp)
        return stamp if path in self._status else Exclusion("gitignore")

    def restamp(self, paths: Iterable[str]) -> bool:
        """Look again at files that were rewritten. False if more may have happened, which takes a new selection."""
        for path in paths:
            name = path.rpartition("/")[2].lower()
            if name.startswith(".git") or name.endswith("ignore"):
                return False
            try:
                has_other_names = os.lstat(self._prefix + path).st_nlink > 1
            except OSError:
                if path in self._status:
                    return False
                continue  # an editor's temporary file came and went
            if has_other_names or path not in self.stamps or not isinstance(stamp := self.decide(path), int):
                return False
            self.stamps[path] = stamp
        return True

    def git_rule(self, path: str) -> IgnoreRule | None:
        """The rule by which git ignores a path."""
        return self._git_rules([path]).get(path)

    def folders(self) -> set[str]:
        """Every folder where a change could alter the selection."""
        # A tracked file counts even in an ignored folder, and even if it is missing now.
        tracked = {folder for folder in self._tracked_folders if not self._folder_exclusion(folder)}
        known = folders_of(list(self.stamps)) | {"", *(each for each in tracked if os.path.isdir(self._prefix + each))}
        frontier = known
        environments: set[str] = set()  # each is an ordinary folder once its pyvenv.cfg goes
        while frontier:
            below = [path for folder in frontier for path in self._subfolders(folder) if path not in known]
            environments.update(filter(self._is_virtual_environment, below))
            open_folders = [path for path in below if not (self._folder_exclusion(path) or self._is_excluded(path))]
            ignored = {} if self._options.no_ignore else self._git_rules(open_folders)
            frontier = {path for path in open_folders if path not in ignored or self._is_brought_back(f"{path}/")}
            known = known | frontier
        return known | environments

    def rule_files(self) -> set[Path]:
        """Every file outside `folders` whose change could alter the selection."""
        checkouts = [Git.around(self.root), *(git for prefix, git in self._checkouts.items() if prefix)]
        main = checkouts[0].main_checkout()
        above = [*folders_above(self.root), *((*folders_above(main), main) if main else ())]
        return {*(file for git in checkouts for file in git.rule_files()), *(each / VERA_IGNORE for each in above)}

    def _list_checkout(self, prefix: str, git: Git) -> None:
        options = ["--exclude=.vera/"] + ([] if self._options.no_default_excludes else ["--exclude=node_modules/"])
        if not self._options.no_ignore:
            options.append("--exclude-standard")
        elif self._options.no_default_excludes and not prefix and _fits_a_command_line(self._options.exclude):
            # A dependency may be a small part of its folder, so git should not walk the rest.
            options = [f"--exclude={pattern}" for pattern in self._options.exclude] + options
        try:
            listing = git.listing(*options)
        except GitFailed as failure:
            log.debug("git cannot list %s: %s", git.folder, failure)
            listing = Listing([], [], [], [])
        if not any(listing) and git.top:  # a broken repository, or a folder that the one around it ignores
            return self._list_checkout(prefix, Git(git.folder, None))
        self._checkouts[prefix] = git
        self._status |= {prefix + path: UNTRACKED for path in listing.untracked}
        self._status |= {prefix + path: TRACKED for path in listing.tracked}
        self._unlisted += [prefix + folder for folder in listing.unreadable]
        for path in listing.repositories:
            if is_linked_worktree(git.folder / path):
                self._worktrees.add(prefix + path)
            elif nested := git.nested(path):
                self._list_checkout(f"{prefix}{path}/", nested)
        return None

    def _list_ignored(self) -> None:
        """Add what a `!pattern` could bring back. It reaches into an ignored folder only by naming it."""
        for prefix, git in self._checkouts.items():
            for entry in git.list_files("-oi", "--exclude-standard", "-xnode_modules/", "--directory"):
                if not entry.endswith("/"):
                    self._status.setdefault(prefix + entry, IGNORED)
                elif self._is_brought_back(prefix + entry):
                    for path in git.list_files("--others", "--", f":(literal){entry}"):
                        self._status.setdefault(prefix + path, IGNORED)

    def _is_excluded(self, folder: str) -> bool:
        return any(rules.excluding(f"{folder}/") for rules in self._excludes)

    def _is_brought_back(self, folder: str) -> bool:
        rule = self._vera_rules.match(folder)
        return bool(rule and rule.is_negation) or any(each.startswith(folder) for each in self._negations)

    def _read_ignore_files(self) -> tuple[Rules, Rules, Rules]:
        """Vera's, those of the main checkout, which a worktree lacks if they are untracked or newer, and git's."""
        nothing = Rules(self.root, [])
        if self._options.no_ignore:
            return nothing, nothing, nothing
        folders = [folder for folder in folders_of(list(self._status)) if folder.count("/") < MAX_FOLDER_DEPTH]
        main = Git.around(self.root).main_checkout()
        nested = [path for path in self._status if path.endswith("/.gitignore")]
        return (
            vera_rules(self.root, folders),
            vera_rules(main, folders) if main else nothing,
            recoded_git_rules(self.root, self._checkouts[""].top or self.root, nested),
        )

    def _is_candidate(self, path: str) -> bool:
        if exclusion := self.path_exclusion(path):
            self._skip(path, exclusion)
        return not exclusion

    def _skip(self, path: str, exclusion: Exclusion) -> None:
        log.debug("Skipped %r: %s %s", path, exclusion.reason, exclusion.rule or "")
        self.skipped[exclusion.reason] += 1
        if exclusion.reason in GAPS:
            self.gaps[path] = exclusion.reason
        elif exclusion.reason in BY_THE_USER:
            self.user_rule = exclusion.rule

    def path_exclusion(self, path: str) -> Exclusion | None:
        folder, _, name = path.rpartition("/")
        by_folder = self._folder_exclusion(folder)
        if by_folder and by_folder.reason not in GAPS:
            return by_folder
        if exclusion := (self._has_rules and self.rule_exclusion(path)) or name_exclusion(path, self._root_name):
            return exclusion
        return Exclusion("undecodable_name") if _is_undecodable(name) else by_folder

    def rule_exclusion(self, path: str) -> Exclusion | None:
        for rules in self._excludes:
            if rule := rules.excluding(path):
                return Exclusion("exclude", rule)
        if rule := self._vera_rules.excluding(path):
            return Exclusion("veraignore", rule)
        if rule := self._main_rules.excluding(path):
            return Exclusion("veraignore", rule._replace(source=f"the main checkout's {rule.source}"))
        status = self._status.get(path)
        if status is TRACKED or self._vera_rules.match(path):
            return None
        if status is IGNORED:
            return Exclusion("gitignore")
        return Exclusion("gitignore", rule) if (rule := self._recoded_rules.excluding(path)) else None

    def _folder_exclusion(self, folder: str) -> Exclusion | None:
        if folder not in self._folder_exclusions:
            if folder.count("/") >= MAX_FOLDER_DEPTH:
                return Exclusion("too_deep")
            parent, _, name = folder.rpartition("/")
            self._folder_exclusions[folder] = self._folder_exclusion(parent) or self._own_exclusion(folder, name)
        return self._folder_exclusions[folder]

    def _own_exclusion(self, folder: str, name: str) -> Exclusion | None:
        if name.lower() in (".git", ".vera", ".."):
            return Exclusion("internal")
        if _is_undecodable(name):
            return Exclusion("undecodable_name")
        if is_link(self._prefix + folder):
            return Exclusion("symlink")
        if folder in self._worktrees:
            return Exclusion("worktree")
        if self._options.no_default_excludes or folder in self._tracked_folders:
            return None
        if (name in BUILD_FOLDERS or self._is_virtual_environment(folder)) and not self._is_brought_back(f"{folder}/"):
            return Exclusion("default_exclude", IgnoreRule("default excludes", 0, f"{name}/"))
        return None

    def _is_virtual_environment(self, folder: str) -> bool:
        return os.path.exists(f"{self._prefix}{folder}/{VIRTUAL_ENVIRONMENT_FILE}")

    def _git_rules(self, paths: list[str]) -> dict[str, IgnoreRule]:
        rules = {}
        for prefix in sorted(self._checkouts, key=len, reverse=True):
            git = self._checkouts[prefix]
            inside = [path[len(prefix) :] for path in paths if path.startswith(prefix)]
            paths = [path for path in paths if not path.startswith(prefix)]
            for path, rule in (git.ignore_rules(inside) if inside else {}).items():
                source = os.path.relpath((git.top or git.folder) / rule.source, self.root)
                rules[prefix + path] = rule._replace(source=Path(source).as_posix())
        return rules

    def _subfolders(self, folder: str) -> list[str]:
        try:
            with os.scandir(self._prefix + folder) as entries:
                return [f"{folder}/{each.name}".lstrip("/") for each in entries if each.is_dir(follow_symlinks=False)]
        except OSError:
            return []


def _fits_a_command_line(arguments: Iterable[str]) -> bool:
    line = " --exclude=".join(arguments)
    return len(line) < MAX_COMMAND_LINE_CHARS and line.isprintable()


def _is_undecodable(name: str) -> bool:
    return not name.isascii() and bool(re.search("[\ud800-\udfff]", name))


def folders_of(paths: list[str]) -> set[str]:
    folders: set[str] = set()
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders
