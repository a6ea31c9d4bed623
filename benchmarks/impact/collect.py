"""One pass over a repository's commits, which stores every candidate's measures. Fitting needs no second one."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.impact.examples import Example, apply
from benchmarks.quality.clones import git
from vera.arguments import Filters, ReferenceArguments
from vera.files.git import Git
from vera.history import read_history
from vera.impact.change import ChangeReader
from vera.impact.find import investigate
from vera.impact.listing import candidates, is_code
from vera.impact.ranges import range_of
from vera.settings import load_settings
from vera.workspace.call import Call
from vera.workspace.roots import Roots
from vera.workspace.workspace import Workspace


def collect(clone: Path, examples: Iterable[Example], tree: Path, results: Path) -> None:
    """In date order, so that the index has little to update. An example that is in `results` is skipped."""
    results.mkdir(parents=True, exist_ok=True)
    if not tree.exists():
        git("clone", "--quiet", "--shared", "--no-checkout", clone, tree)
    workspace = Workspace(
        load_settings({**os.environ, "VERA_MODEL": "none"}), Roots(tree, Path.home(), []), watch=False
    )
    try:
        for example in sorted(examples, key=lambda each: each.time):
            if not (output := results / f"{example.question}-{example.commit}.json").exists():
                apply(tree, example)
                row = example._asdict() | {"candidates": _measures(workspace, example)}
                output.with_suffix(".part").write_text(json.dumps(row), encoding="utf-8")
                output.with_suffix(".part").replace(output)
    finally:
        workspace.close()


def _measures(workspace: Workspace, example: Example) -> dict[str, Any]:
    call = Call()
    with workspace.repositories([""]) as repositories, repositories.views(Filters(), call) as (view,):
        (repository,) = repositories
        # A file that the clone lacks would else count as deleted.
        arguments = ReferenceArguments(changed=True)
        reader = ChangeReader(view, repository.refresher.latest_selection(), repository.pool, {}, call.deadline)
        change = reader.read(arguments, range_of(Git.around(repository.root), arguments))
        change = change._replace(files=[each for each in change.files if each.path in example.applied])
        history = read_history(repository.root, repository.index.folder.path, call.deadline)
        _, reach, evidence, _ = investigate(
            view.snapshot, change, reader.versions, history, arguments.depth, call.deadline
        )
        files = candidates(example.question, evidence, reach)
        return {file.path: evidence.measures[file.path] for file in files if view.admits(file) and is_code(file)}
