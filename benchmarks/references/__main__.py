"""How precise `certain` references are, and how complete all of them, against each language's own tools.

    python -m benchmarks.references CLONES CACHE [--applications] [--language NAME] [--seed N] [--misses]

CLONES holds the repositories named in `REPOSITORIES`. CACHE keeps the indexes, the oracles' answers and the
`typescript` package, which npm installs there. Each oracle samples its own symbols, so a definition that Vera lacks
counts against it. The unit is a line. Precision is given twice: with the certain hits that the oracle cannot resolve
counted as wrong, and without them. `--applications` samples the fields and methods of `APPLICATIONS`; install Django
beside jedi for that.

The oracles are jedi, the TypeScript service, javac 17 or later (with Debian's junit4, libtruth-java,
libguava-testlib-java and liberror-prone-java) and Go 1.23 or later. The last two sample methods, which are asked for as
`path:line`. A reference there is a name bound to that very method. A call of a method of the repository that it
overrides or implements is counted apart: it should be found, and is wrong if it is certain.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.references.compilers import ask_go, ask_javac
from benchmarks.references.jedi_oracle import ask_jedi
from vera import Vera

TYPESCRIPT = "typescript@5.9.3"
# Symbols to sample from each. The Python and TypeScript repositories are at the commits in `benchmarks/fit`.
REPOSITORIES = {
    "python": {"aiohttp": 20, "flask": 20, "httpx": 20, "pydantic": 20, "starlette": 20},
    "typescript": {"redux": 10, "trpc": 45, "vitest": 45},
    "java": {"gson": 100},  # google/gson at 9835b6f
    "go": {"chi": 20, "fzf": 40, "gin": 40},  # go-chi/chi at 735ae2b, junegunn/fzf at 956562d, gin-gonic/gin at dcaa429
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
    repositories = APPLICATIONS if options.applications else REPOSITORIES
    for language in options.language or repositories:
        total: Counter[str] = Counter()
        for name, count in repositories.get(language, {}).items():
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
        elif language == "typescript":
            cached.write_bytes(ask_typescript(root, count, options))
        else:
            cached.write_text(json.dumps((ask_javac if language == "java" else ask_go)(root, count, options.seed)))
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
            query = f"{sample['path']}:{sample.get('line', sample['name'])}"
            hits = vera.find_references(query, limit=100_000, include_generated=True).hits
            found = {(hit.file_path, hit.line): hit.certain for hit in hits if hit.file_path in files}
            certain = {place for place, is_certain in found.items() if is_certain}
            true = {(path, line) for path, line in sample["references"]}
            unresolved = certain & {(path, line) for path, line in sample["unresolved"]} - true
            dispatched = {(path, line) for path, line in sample.get("dispatched", ())} - true
            overloads = certain & {(path, line) for path, line in sample.get("overloads", ())} - true - unresolved
            counts.update(
                symbols=1,
                true=len(true),
                hits=len(found),
                found=len(true & found.keys()),
                certain=len(certain),
                judged=len(certain - unresolved),
                right=len(certain & true),
                whole=true <= found.keys(),
                right_but_for_overloads=len(certain & true | overloads),
                dispatched=len(dispatched),
                dispatched_found=len(dispatched & found.keys()),
            )
            misses = {
                "wrong": certain - true - unresolved - overloads,
                "wrong-overload": overloads,
                "unresolved": unresolved,
                "missed": true - found.keys(),
                "missed-through-supertype": dispatched - found.keys(),
            }
            for label, places in misses.items():
                for path, line in sorted(places) if options.misses else ():
                    text = (root / path).read_text(errors="replace").split("\n")[line - 1].strip()
                    print(f"{label} {query} {path}:{line}: {text[:120]}")
    return counts


def summary(title: str, counts: Counter[str]) -> str:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / max(1, counts[whole]):.1%} ({counts[part]}/{counts[whole]})"

    more = ""
    if counts["dispatched"]:
        more += f", calls through a supertype found {share('dispatched_found', 'dispatched')}"
    if counts["right_but_for_overloads"] > counts["right"]:
        more += f", precise where the oracle knows if overloads are one {share('right_but_for_overloads', 'judged')}"
    return (
        f"{title}: certain hits precise {share('right', 'certain')}, "
        f"where the oracle knows {share('right', 'judged')}, "
        f"all hits complete {share('found', 'true')}, "
        f"certain hits complete {share('right', 'true')}, all hits precise {share('found', 'hits')}, "
        f"symbols with no miss {share('whole', 'symbols')}{more}"
    )


if __name__ == "__main__":
    main()
