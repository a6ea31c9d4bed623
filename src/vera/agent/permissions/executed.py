"""Files that a hook, an editor or another agent runs, or takes commands from, with nobody approving a command."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from vera.errors import VeraError
from vera.files.git import Git, GitFailed
from vera.files.source import read_source, read_through_links

# Each is matched against the end of a path in lower case, from the start of a name. A folder covers what it holds.
_BY_NAME = (
    # git and its hook managers
    r"\.git-?hooks|\.husky|\.lefthook(?:-local)?|\.?lefthook(?:-local)?\.\w+|\.pre-commit-config\.ya?ml|\.overcommit\.yml",
    r"\.huskyrc[\w.]*|\.lintstagedrc[\w.]*|lint-staged\.config\.\w+|\.?simple-git-hooks\.\w+|\.gitconfig|\.gitmodules",
    # agents
    r"\.claude(?!/rules/|/claude\.md/)|\.cursor(?!/rules/)|\.mcp\.json|\.claude\.json|opencode\.jsonc?",
    r"\.(?:codex|gemini|opencode|qwen|amazonq|continue)|\.(?:windsurf|kiro|roo|clinerules)/(?:hooks|mcp|settings)[\w.]*",
    r"\.aider\.conf\.yml",
    # editors
    r"\.vscode|\.zed|\.idea|\.devcontainer(?:\.json)?|[^/]*\.code-workspace|\.dir-locals\.el|\.nvim\.lua|\.(?:ex|nvim)rc",
    # shells and package managers
    r"\.?mise(?:\.[\w.]+)?\.toml|\.yarnrc(?:\.yml)?|\.yarn/(?:releases|plugins)|\.pnpmfile\.cjs|\.cargo/config(?:\.toml)?",
    r"site-packages/[^/]*\.pth|(?:site|user)customize\.py",
    # CI, which runs them with the project's secrets
    r"\.github/(?:workflows|actions|hooks)|\.gitlab-ci\.yml|\.circleci",
)
_NAMED = re.compile(rf"(?:^|/)(?:{'|'.join(_BY_NAME)})(?:/|$)")
# Those whose commands often name a script of the project.
_CALLERS = (
    *(".husky/*", ".githooks/*", ".pre-commit-config.y*ml", "*lefthook*.y*ml", ".envrc", ".vscode/tasks.json"),
    *(".mcp.json", ".claude/settings*.json", ".cursor/*.json", ".gemini/settings.json", ".vscode/mcp.json"),
)
_SCRIPTS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1", "")
_RUNS_A_PROGRAM = re.compile(
    r"core\.(?:fsmonitor|alternaterefscommand)|diff\.(?:external|.*\.(?:textconv|command))"
    r"|filter\.(?!lfs\.required).*|gpg\.(?:.*\.)?program|remote\..*\.uploadpack|hook\..*"
)
_HARMLESS_VALUES = re.compile(r"true|false|git-lfs (?:clean|smudge|filter-process)[ %\w-]*")


class Executed:
    """Make one for each question, since a command may change the answer."""

    def __init__(self, root: Path, environ: Mapping[str, str]) -> None:
        self._root, self._environ = root, environ

    def by_place(self, path: Path) -> bool:
        names = {_folded(each) for each in (os.path.normpath(path), os.path.realpath(path))}
        root = _folded(self._root)
        if any(_NAMED.search(name.removeprefix(root)) for name in names if name.startswith(root)):
            return True
        return any(name.startswith(place) for name in names for place in self._places)

    def by_reference(self, path: Path) -> bool:
        """A script that a hook calls, or a program that a command would find."""
        real = Path(os.path.realpath(path))
        on_path = (os.path.realpath(self._root / each) for each in self._environ.get("PATH", "").split(os.pathsep))
        if not real.is_relative_to(self._root) or real.suffix not in _SCRIPTS:
            return False
        if str(real.parent) in on_path and real.parent != self._root:
            return True
        name = str(real.relative_to(self._root))
        module = name.removeprefix("src/").removesuffix(".py").removesuffix("/__main__").replace("/", ".")
        mention = re.compile(rf"(?i)(?<![\w.-])(?:{re.escape(name)}|-m[\s\"',]+{re.escape(module)})(?![\w./-])")
        callers = (*self._hooks, *self._root_files(*_CALLERS))
        texts = (read_through_links(each).decode() for each in callers if each.is_file())
        return any(mention.search(re.sub(r"(?m)^\s*(?:#|(?:files|exclude|glob):).*", "", text)) for text in texts)

    def _root_files(self, *globs: str) -> Iterator[Path]:
        return (file for glob in globs for file in self._root.glob(glob))

    @cached_property
    def _git(self) -> tuple[list[Path], list[Path]]:
        """Its folders of hooks, and its files of settings."""
        git, config = Git.around(self._root), []
        with suppress(GitFailed, VeraError):
            config = git.config() if git.top else []
        includes = [each for each in config if re.fullmatch(r"include(?:if\..*)?\.path", each.key)]
        return git.hook_folders(config), [each.file.parent / os.path.expanduser(each.value) for each in includes]

    @cached_property
    def _hooks(self) -> list[Path]:
        return [hook for folder in self._git[0] for hook in folder.glob("*") if hook.suffix != ".sample"]

    @cached_property
    def _places(self) -> set[str]:
        """With the targets of links, as where a hook is a link to a script."""
        places = [*self._git[0], *self._git[1], *self._hooks, *self._root_files(*_CALLERS)]
        return {_folded(os.path.realpath(place)) for place in places} - {_folded(self._root)}


def git_runs_nothing(folder: Path, root: Path) -> bool:
    """Whether git, asked there only to read, keeps to that. A repository's own settings can make it run programs."""
    git = Git.around(folder)
    # Any folder with a few plain files in it passes for a bare repository.
    if any(os.path.lexists(each / "HEAD") for each in (folder, *folder.parents) if each.is_relative_to(root)):
        return False
    if git.top is None:
        return True
    try:
        repositories = [git, *filter(None, map(git.nested, _submodules(git.top)))]
        configs = [(each, each.config()) for each in repositories]
    except (GitFailed, VeraError):
        return False
    own = [each for _, config in configs for each in config if each.scope in ("local", "worktree")]
    hooks = [each / "post-index-change" for repository, config in configs for each in repository.hook_folders(config)]
    runs = [each for each in own if _RUNS_A_PROGRAM.fullmatch(each.key) and not _HARMLESS_VALUES.fullmatch(each.value)]
    return git.top.is_relative_to(root) and not runs and not any(map(os.path.exists, hooks))


def _submodules(top: Path) -> list[str]:
    return [
        str(top / name)
        for name in re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", read_source(top, ".gitmodules").decode())
    ]


def _folded(path: str | Path) -> str:
    """With a slash at its end. Letter case is ignored, as it is by the usual file system of macOS."""
    return f"{path}/".casefold()
