"""How many of the lines that an edit breaks `vera impact` lists, and how many of its certain breaks are real.

    python -m benchmarks.breaks make WORK {dev,test} [--clones FOLDER]... [--only PROJECT...]
    python -m benchmarks.breaks score WORK [--only LANGUAGE|PROJECT|EDIT...] [--verbose]

An edit renames or removes one definition outside the tests, or adds or drops one of its parameters. It is kept if it
parses and the compiler reports a new error outside that definition. `make` needs what `benchmarks.references` needs.

The broken lines are those with a new error; an error in a call's arguments stands for the call's lines. Left out are
the follow-on codes in checkers.py, and errors inside the edited definition other than its uses of itself. Files that
the compiler does not check count neither way. TypeScript reports a missing export only where it is first imported, so
the share of real breaks is given again with the uses behind that import.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from itertools import cycle, islice
from pathlib import Path

from benchmarks.breaks.edits import KINDS
from benchmarks.breaks.make import make
from benchmarks.breaks.projects import SETS
from benchmarks.breaks.score import score, summary
from benchmarks.quality.clones import Clones, git


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    making = commands.add_parser("make", help="store the edits and the compiler's verdicts")
    scoring = commands.add_parser("score", help="ask Vera about each stored edit")
    for command, run in ((making, make_set), (scoring, score_set)):
        command.add_argument("work", type=lambda path: Path(path).resolve())
        command.add_argument("--only", nargs="+", default=[])
        command.set_defaults(run=run)
    making.add_argument("set", choices=SETS)
    making.add_argument("--clones", type=Path, action="append", default=[], help="a folder of clones")
    scoring.add_argument("--verbose", action="store_true", help="print each missed line and each false certain break")
    options = parser.parse_args()
    options.run(options)


def make_set(options: argparse.Namespace) -> None:
    seed, projects = SETS[options.set]
    options.work.mkdir(parents=True, exist_ok=True)
    clones, kinds = Clones(options.clones, options.work / "clones"), cycle(KINDS)
    for project in projects:
        wanted, stored = list(islice(kinds, project.edits)), options.work / f"{project.name}.edits.json"
        if stored.exists() or (options.only and project.name not in options.only):
            continue
        clone = clones.of(project.name, project.github)
        with tempfile.TemporaryDirectory() as scratch:
            made = make(project, wanted, checkout(clone, project.commit, Path(scratch)), options.work, seed)
        origin = {"project": project.name, "language": project.language, "clone": str(clone), "commit": project.commit}
        stored.write_text(json.dumps(origin | made))
        print(f"{project.name}: {len(made['edits'])} edits", flush=True)


def score_set(options: argparse.Namespace) -> None:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path in sorted(options.work.glob("*.edits.json")):
        stored = json.loads(path.read_text())
        is_whole = not options.only or stored["project"] in options.only or stored["language"] in options.only
        if edits := [edit for edit in stored["edits"] if is_whole or edit["id"] in options.only]:
            with tempfile.TemporaryDirectory() as scratch:
                root = checkout(Path(stored["clone"]), stored["commit"], Path(scratch))
                counts = score(root, stored["files"], edits, options.verbose)
            print(summary(f"  {stored['project']}", counts), flush=True)
            totals[stored["language"]] += counts
    for title, counts in (*sorted(totals.items()), ("total", sum(totals.values(), Counter[str]()))):
        print(summary(title, counts))


def checkout(clone: Path, commit: str, scratch: Path) -> Path:
    root = scratch.resolve() / "checkout"
    git("clone", "--quiet", "--shared", "--no-checkout", clone, root)
    git("-C", root, "checkout", "--quiet", "--detach", commit)
    return root


if __name__ == "__main__":
    main()
