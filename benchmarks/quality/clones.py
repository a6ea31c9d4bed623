"""The benchmark repositories' clones, which are only read."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


class GitError(Exception):
    """A git command failed. The message holds git's own words."""


@dataclass(frozen=True)
class Clones:
    """A repository comes from the first of `folders` that has a folder of its name, or from GitHub into `downloads`."""

    folders: Sequence[Path]
    downloads: Path

    def of(self, name: str, github: str) -> Path:
        for folder in (*self.folders, self.downloads):
            if (folder / name).is_dir():
                return (folder / name).resolve()
        target = (self.downloads / name).resolve()
        git("clone", "--quiet", "--bare", f"https://github.com/{github}", target)
        return target


def git(*arguments: str | Path, success: Sequence[int] = (0,)) -> str:
    """Run git and return what it printed."""
    done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    if done.returncode not in success:
        raise GitError(done.stderr.decode(errors="replace").strip())
    return done.stdout.decode(errors="replace")
