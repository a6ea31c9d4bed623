"""A generated repository that changes at random, and knows where each name is."""

import os
import random
from pathlib import Path

from benchmarks.speed.trees import git

FILES = 200
FOLDERS = 20
SWITCH_SHARE = 0.02


class Project:
    """Files that each define and call one name of their own. `paths` is the truth that answers are held to."""

    def __init__(self, root: Path, seed: int) -> None:
        self.root = root
        self.paths: dict[str, Path] = {}
        self._chance = random.Random(seed)
        for folder in [self._word() for _ in range(FOLDERS)] * (FILES // FOLDERS):
            self._write(Path(folder, f"{self._word()}.py"))
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            git(root, *step)
        git(root, "branch", "other")
        self._other_paths = self.paths.copy()
        self._branches = ["other", git(root, "branch", "--show-current").strip()]

    def switch(self) -> None:
        """Commit, and go to the other branch. The two drift apart, as each gets its own edits."""
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", "Edits", "--allow-empty")
        git(self.root, "switch", "-q", self._branches[0])
        self._branches.reverse()
        self.paths, self._other_paths = self._other_paths, self.paths

    def switch_and_return(self) -> None:
        self.switch()
        self.switch()

    def change(self) -> tuple[str, list[str]]:
        """Make one change. Returns its kind and the names whose answers it touches."""
        name, path = self._chance.choice(list(self.paths.items()))
        if self._chance.random() < SWITCH_SHARE:
            self.switch()
            return "branch switch", [self._chance.choice(list(self.paths)), name]
        grow_or_shrink = "create" if len(self.paths) <= FILES else "delete"
        kind = self._chance.choice([grow_or_shrink] * 2 + ["edit", "same-size edit", "rename", "folder rename"])
        file, other = self.root / path, self._chance.choice(list(self.paths.values())).with_stem(self._word())
        if kind == "create":
            return kind, [self._write(other)]
        if kind == "rename":
            file.rename(self.root / other)
            self.paths[name] = other
            return kind, [name]
        if kind == "folder rename":
            folder = Path(self._word())
            file.parent.rename(self.root / folder)
            self.paths |= {each: folder / old.name for each, old in self.paths.items() if old.parent == path.parent}
            return kind, [name]
        del self.paths[name]
        if kind == "delete":
            file.unlink()
            return kind, [name]
        if kind == "edit":
            return kind, [self._write(path), name]
        before, new_name = file.stat(), self._word()
        file.write_text(file.read_text().replace(name, new_name))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.paths[new_name] = path
        return kind, [new_name, name]

    def _write(self, path: Path) -> str:
        name = self._word()
        others = (f"def {self._word()}(items):\n    return sorted(items)\n" for _ in range(self._chance.randint(1, 20)))
        functions = [f"def {name}(value):\n    return value\n", f"def {self._word()}():\n    return {name}(1)\n"]
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text("\n\n".join([*others, *functions]))
        self.paths[name] = path
        return name

    def _word(self) -> str:
        return "".join(self._chance.choices("bcdfghjklmnpqrtvwxz", k=10))
