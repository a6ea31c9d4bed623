"""How precise `certain` references are, and how complete all of them, against jedi and the TypeScript service.

    python -m benchmarks.references CLONES CACHE [--applications] [--language NAME] [--seed N] [--misses]

CLONES holds the repositories named in `REPOSITORIES`. CACHE keeps the indexes, the oracles' answers and the
`typescript` package, which npm installs there. Each oracle samples its own symbols, so a definition that Vera lacks
counts against it. The unit is a line. Precision is given twice: with the certain hits that the oracle cannot resolve
counted as wrong, and without them. `--applications` samples the fields and methods of `APPLICATIONS`; install Django
beside jedi for that.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.references.jedi_oracle import ask_jedi
from vera import Vera

TYPESCRIPT = "typescript@5.9.3"
# Symbols to sample from each.
REPOSITORIES = {
    "python": {"aiohttp": 20, "flask": 20, "httpx": 20, "pydantic": 20, "starlette": 20},
    "typescript": {"redux": 10, "trpc": 45, "vitest": 45},
}
APPLICATIONS = {"python": {"healthchecks": 100}, "typescript": {"umami": 100}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--applications", action="store_true")
    parser.add_argument("--language", choices=REPOSITORIES, action="append")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each wrong and each missed line")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    for language in options.language or REPOSITORIES:
        total: Counter[str] = Counter()
        for name, count in (APPLICATIONS if options.applications else REPOSITORIES)[language].items():
            root = (options.clones / name).resolve()
            counts = compare(root, oracle(language, root, count, options), options)
            print(summary(f"  {name}", counts), flush=True)
            total += counts
        print(summary(language, total), flush=True)


def oracle(language: str, root: Path, count: int, options: argparse.Namespace) -> Any:
    """The files that it read, and for each sampled symbol the lines that refer to it and those that it cannot tell."""
    cached = options.cache / f"{root.name}-{count}-{options.seed}.json"
    if not cached.exists():
        if language == "python":
            cached.write_text(json.dumps(ask_jedi(root, count, options.seed, options.applications)))
        else:
            cached.write_bytes(ask_typescript(root, count, options))
    return json.loads(cached.read_text())


def ask_typescript(root: Path, count: int, options: argparse.Namespace) -> bytes:
    cache = options.cache.resolve()
    package = cache / "node_modules" / "typescript"
    if not package.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", cache, TYPESCRIPT], check=True)
    script = Path(__file__).with_name("typescript_oracle.js")
    arguments = [package, root, str(count), str(options.seed), "members" if options.applications else "symbols"]
    return subprocess.check_output(["node", "--max-old-space-size=4000", script, *arguments])


def compare(root: Path, answers: Any, options: argparse.Namespace) -> Counter[str]:
    counts: Counter[str] = Counter()
    files = set(answers["files"])
    with Vera(root, model="none", index_dir=options.cache / "indexes") as vera:
        for sample in answers["symbols"]:
            query = f"{sample['path']}:{sample['name']}"
            hits = vera.find_references(query, limit=100_000, include_generated=True).hits
            found = {(hit.file_path, hit.line): hit.certain for hit in hits if hit.file_path in files}
            certain = {place for place, is_certain in found.items() if is_certain}
            true = {(path, line) for path, line in sample["references"]}
            unresolved = certain & {(path, line) for path, line in sample["unresolved"]} - true
            counts.update(
                symbols=1,
                true=len(true),
                hits=len(found),
                found=len(true & found.keys()),
                certain=len(certain),
                judged=len(certain - unresolved),
                right=len(certain & true),
                whole=true <= found.keys(),
            )
            misses = {"wrong": certain - true - unresolved, "unresolved": unresolved, "missed": true - found.keys()}
            for label, places in misses.items():
                for path, line in sorted(places) if options.misses else ():
                    text = (root / path).read_text(errors="replace").split("\n")[line - 1].strip()
                    print(f"{label} {query} {path}:{line}: {text[:120]}")
    return counts


def summary(title: str, counts: Counter[str]) -> str:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / max(1, counts[whole]):.1%} ({counts[part]}/{counts[whole]})"

    return (
        f"{title}: certain hits precise {share('right', 'certain')}, "
        f"where the oracle knows {share('right', 'judged')}, "
        f"all hits complete {share('found', 'true')}, "
        f"certain hits complete {share('right', 'true')}, all hits precise {share('found', 'hits')}, "
        f"symbols with no miss {share('whole', 'symbols')}"
    )


if __name__ == "__main__":
    main()
