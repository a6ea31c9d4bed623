"""Which commands plainly only read, and so run unasked. Their paths are judged apart."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vera.agent.permissions.executed import git_runs_nothing
from vera.agent.permissions.paths import Paths, resolved
from vera.agent.permissions.programs import Reading, read_arguments
from vera.agent.permissions.shell import Simple
from vera.agent.secret_files import SecretFiles
from vera.files.git import Git, GitFailed

_BUILTINS = ("[", "cd", "command", "echo", "pwd", "test", "true")


def only_reads(
    part: Simple, chain: Sequence[Simple], folders: Sequence[Path], paths: Paths, secrets: SecretFiles
) -> bool:
    """`part` is one command of `chain`, and may start in any of `folders`."""
    program, reading = part.words[0], read_arguments(part.words)
    if not reading.only_reads or any(_is_replaced(program, folder, paths) for folder in folders):
        return False
    if _may_expand_to_an_option(part, folders) or any(
        position in reading.texts or part.words[position - 1] == "-C" for position in part.expanding
    ):
        return False
    if program == "git" and not all(git_runs_nothing(resolved(folder), paths.root) for folder in folders):
        return False
    if program == "diff" and any(map(os.path.isdir, _operands(reading, folders, paths))):
        return False  # it follows the links in them
    if not reading.recurses:
        return True
    searched = [paths.root] if program == "git" else list(map(resolved, _operands(reading, folders, paths)))
    # Masking knows whole values, and lines that start with their file's name.
    is_cut_up = any(read_arguments(each.words).excerpts for each in chain)
    exposed = (
        [file for file in secrets.in_workspace() if any(map(Path(file).is_relative_to, searched))] if is_cut_up else []
    )
    if exposed and program == "git":
        with suppress(GitFailed):
            exposed = Git.around(paths.root).list_files("--", *(f":(literal){file}" for file in exposed))
    return not exposed and not any(map(paths.holds_denied, searched))


def _operands(reading: Reading, folders: Sequence[Path], paths: Paths) -> list[Path]:
    return [path for folder in folders for word in reading.operands or ["."] for path in paths.expanded(word, folder)]


def _is_replaced(program: str, folder: Path, paths: Paths) -> bool:
    """By a file of the workspace, as where a virtual environment is on the PATH."""
    places = os.pathsep.join(str(folder / each) for each in paths.environ.get("PATH", "").split(os.pathsep))
    found = None if program in _BUILTINS else shutil.which(program, path=places)
    return found is not None and any(each.is_relative_to(paths.root) for each in (Path(found), resolved(Path(found))))


def _may_expand_to_an_option(part: Simple, folders: Sequence[Path]) -> bool:
    """With a file named `--pre=sh`, `rg x *` runs the other files."""
    if not any(part.words[position][:1] in "*?[-" for position in part.expanding):
        return False
    return any(any(folder.glob("-*")) for folder in folders)
