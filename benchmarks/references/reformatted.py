"""Whether references and routes stay the same when a formatter lays the code out at another line width.

    python -m benchmarks.references.reformatted CLONES CACHE [--repository NAME] [--width N] [--seed N] [--misses]

CLONES holds a checkout of each of `REPOSITORIES`. CACHE keeps the reformatted copies, the samples and the indexes. It
takes `ruff`, `npm` and `go`. References are compared as sets of file, enclosing symbol, kind and certainty, for 100
symbols from each repository's outlines; routes as sets of method, path, file and handler. Any difference is a fault.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

from benchmarks.quality.clones import git
from benchmarks.routes.listing import route_hits
from vera import Vera

PRETTIER = "prettier@3.10.3"
SYMBOLS = 100
NOT_SAMPLED = re.compile(r"(^|/)(tests?|__tests__|docs?|_?examples?|www|alembic)/|[._](test|spec|d)\.")
PATTERNS = {"python": ("*.py",), "typescript": ("*.ts", "*.tsx"), "go": ("*.go",)}
# At the commits that the references and routes benchmarks name.
REPOSITORIES = {"httpx": "python", "mealie": "python", "umami": "typescript", "chi": "go", "gotify": "go"}

Facts = set[tuple[str, ...]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--repository", choices=REPOSITORIES, action="append")
    parser.add_argument("--width", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each difference")
    options = parser.parse_args()
    cache = options.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    os.environ |= {"VERA_MODEL": "none", "VERA_INDEX_DIR": str(cache / "indexes")}
    for name in options.repository or REPOSITORIES:
        root, language = (options.clones / name).resolve(), REPOSITORIES[name]
        copy, sampled = cache / f"{name}-{options.width}", cache / f"{name}-{options.seed}.json"
        files = git("-C", root, "ls-files", *PATTERNS[language]).splitlines()
        if not copy.exists():
            shutil.rmtree(cache / "unfinished", ignore_errors=True)
            unfinished = shutil.copytree(root, cache / "unfinished", symlinks=True)
            subprocess.run([*formatter(language, options.width), *files], cwd=unfinished, check=True)
            unfinished.rename(copy)
        if not sampled.exists():
            sampled.write_text(json.dumps(sample(root, files, options.seed)))
        symbols = json.loads(sampled.read_text())
        (references, routes), (references_after, routes_after) = facts(root, symbols), facts(copy, symbols)
        changed = {each[0] for each in references ^ references_after}
        print(
            f"{name}: {len(changed)} of {len(symbols)} symbols differ; "
            f"references {tally(references, references_after)}; routes {tally(routes, routes_after)}",
            flush=True,
        )
        before, after = references | routes, references_after | routes_after
        for fact in sorted(before ^ after) if options.misses else ():
            print("  lost  " if fact in before else "  gained", *fact)


def formatter(language: str, width: int) -> list[str]:
    if language == "python":
        options = ["--quiet", "--isolated", "--no-cache", "--config", "format.skip-magic-trailing-comma=true"]
        return ["ruff", "format", *options, f"--line-length={width}"]
    if language == "typescript":
        options = ["--log-level=error", "--no-config", "--no-editorconfig", "--object-wrap=collapse", "--single-quote"]
        return ["npx", "--yes", PRETTIER, "--write", *options, f"--print-width={width}"]
    return ["env", "GO111MODULE=off", "go", "run", str(Path(__file__).with_name("go_wrap.go").resolve()), str(width)]


def sample(root: Path, files: list[str], seed: int) -> list[str]:
    with Vera(root) as vera:
        outlines = {path: vera.get_overview(path).data for path in files if not NOT_SAMPLED.search(path)}
    symbols = {
        f"{path}:{each['owner']}{'.' if each['owner'] else ''}{each['name']}"
        for path, outline in outlines.items()
        for each in outline.get("symbols", ())
        if each["name"].isidentifier() and not each["name"].endswith("__")
    }
    return random.Random(seed).sample(sorted(symbols), SYMBOLS)


def facts(root: Path, symbols: list[str]) -> tuple[Facts, Facts]:
    references: Facts = set()
    with Vera(root) as vera:
        for symbol in symbols:
            for hit in vera.find_references(symbol, limit=100_000, include_generated=True).hits:
                inside = ".".join(filter(None, (hit.owner, hit.symbol_name))) or "-"
                references.add((symbol, hit.file_path, inside, str(hit.kind), "certain" if hit.certain else "possible"))
        routes = {
            (str(hit.details["method"]), str(hit.details["route"]), hit.file_path, str(hit.details["handler"]))
            for hit in route_hits(vera)
        }
    return references, routes


def tally(before: Facts, after: Facts) -> str:
    return f"{len(before)}, {len(before - after)} lost, {len(after - before)} gained"


if __name__ == "__main__":
    main()
