"""The share of the definitions that Universal Ctags and Python's `ast` find which Vera finds too.

    python -m benchmarks.definitions CLONES [--language NAME]... [--misses]

A Ctags function, method or type counts as found when Vera has a symbol of that name whose lines include the tag's.
Ctags names `TEST(suite, name) { ... }` after the macro, and Lua's `T['a b'] = function` as `b']`, so there any
function on the same line counts. Anonymous tags are left out. Ctags also tags things that define nothing; the last
column leaves out those that `FALSE_TAGS` recognises from the tag and its line, whatever Vera found.

For `ast`, a definition must have the same name and line, and a call the same name and byte offset.
Calls of something without a name, such as `handlers[0]()`, are left out.
"""

import argparse
import ast
import json
import re
import shutil
import subprocess
import warnings
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, repeat
from pathlib import Path
from typing import NamedTuple

from vera.records import CALLABLE_KINDS, Parsed
from vera.syntax.languages import detect_language, languages
from vera.syntax.parse import parse

MAX_FILE_BYTES = 1_000_000
MAX_SHOWN_CHARACTERS = 200
# Vera's name for a language: Ctags' name for it, and its kinds that are functions, methods or types.
CTAGS_KINDS = {
    "bash": ("Sh", "function"),
    "c": ("C", "function struct union enum typedef"),
    "cpp": ("C++", "function class struct union enum typedef"),
    "csharp": ("C#", "method class struct interface enum"),
    "elixir": ("Elixir", "function macro guard delegate module protocol type"),
    "go": ("Go", "func methodSpec struct interface type talias"),
    "java": ("Java", "method class interface enum annotation"),
    "javascript": ("JavaScript", "function generator method getter setter class"),
    "kotlin": ("Kotlin", "method class interface object typealias"),
    "lua": ("Lua", "function"),
    "php": ("PHP", "function class interface trait"),
    "ruby": ("Ruby", "method singletonMethod class module"),
    "rust": ("Rust", "function method struct enum interface typedef"),
    "typescript": ("TypeScript", "function generator method class interface enum alias"),
}
# Matched against "KIND NAME | LINE".
FALSE_TAGS = {
    "bash": r"function \S+= ",  # `list=()`
    "javascript": r"class \S+ \| (?!.*\b(?:class|function)\b)",  # an object literal
    "kotlin": r"method .* \| (?!.*\bfun\b)|object Companion ",  # a lambda's parameter; a name that is not written
    "lua": r"function .* \| (?!.*(?:=\s*function\b|\bfunction\s+\w))",  # a function passed as an argument
    "typescript": r"alias (\S+) \| (?!.*\btype \1\s*[=<])",  # `import { type Name }`
}


class Expected(NamedTuple):
    """Something that the yardstick found, and whether Vera did."""

    measure: str
    path: Path
    line: int
    kind: str
    name: str
    text: str
    found: bool

    def __str__(self) -> str:
        return f"{self.kind} {self.name} | {self.text}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, help="a folder of repositories, or one repository")
    parser.add_argument("--language", action="append", choices=[*CTAGS_KINDS, "python"], help="default: all")
    parser.add_argument("--sample", type=int, metavar="N", help="at most N evenly spaced files a language")
    parser.add_argument("--misses", action="store_true", help="list each miss with its line, above the table")
    parser.add_argument("--jobs", type=int, help="default: one a core")
    options = parser.parse_args()
    ctags = shutil.which("ctags-universal") or shutil.which("ctags") or ""
    if not ctags and options.language != ["python"]:
        parser.error("Universal Ctags is not on PATH; install it (`universal-ctags` on Debian and Homebrew)")
    files = source_files(options.clones, options.language or [*CTAGS_KINDS, "python"])
    if not files:
        parser.error(f"{options.clones} holds no file of these languages; name a folder of clones")

    results = {}
    with ProcessPoolExecutor(options.jobs) as pool:
        for language, paths in sorted(files.items()):
            count = min(options.sample or len(paths), len(paths))
            chosen = [paths[index * len(paths) // count] for index in range(count)]
            batches = [chosen[start : start + 100] for start in range(0, count, 100)]
            compared = pool.map(compare, repeat(language), batches, repeat(ctags))
            results[language] = [expected for batch in compared for expected in batch]
    if options.misses:
        for language, expected in results.items():
            for miss in _without_false_tags(language, [each for each in expected if not each.found]):
                print(f"{miss.path}:{miss.line}: {miss}")
    print(render_table(results))


def source_files(clones: Path, wanted: list[str]) -> dict[str, list[Path]]:
    extensions = {f".{extension}" for name in wanted for extension in languages()[name].extensions}
    extensions |= {f".{extension}" for name in wanted for extension in languages()[name].claims}
    files = defaultdict(list)
    for path in sorted(clones.rglob("*")):
        if path.suffix not in extensions or not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            continue
        if (language := detect_language(path.name, _read(path), {}).name) in wanted:
            files[language].append(path)
    return files


def compare(language: str, paths: list[Path], ctags: str) -> list[Expected]:
    parsed = {path: parse(_read(path), languages()[language]) for path in paths}
    if language == "python":
        return [expected for path in paths for expected in _against_ast(path, parsed[path])]
    return list(_against_ctags(language, parsed, ctags))


def render_table(results: dict[str, list[Expected]]) -> str:
    rows = ["| Language | Yardstick | Files | It finds | Vera finds | Share | Without false tags |"]
    rows.append("|---|---|--:|--:|--:|--:|--:|")
    for language, all_expected in results.items():
        for measure in sorted({each.measure for each in all_expected}):
            expected = [each for each in all_expected if each.measure == measure]
            files, found = len({each.path for each in expected}), sum(each.found for each in expected)
            real = _without_false_tags(language, expected)
            corrected = f"{_share(real)} of {len(real):,}" if 0 < len(real) < len(expected) else ""
            rows.append(
                f"| {languages()[language].title} | {measure} | {files:,} | {len(expected):,} | {found:,} "
                f"| {_share(expected)} | {corrected} |"
            )
    return "\n".join(rows)


def _against_ctags(language: str, parsed: dict[Path, Parsed], ctags: str) -> Iterator[Expected]:
    ctags_language, kinds = CTAGS_KINDS[language]
    command = [ctags, "--options=NONE", f"--language-force={ctags_language}", "--output-format=json", "--sort=no"]
    command += ["--fields=+nE", "-f", "-", "-L", "-"]
    output = subprocess.run(command, input="\n".join(map(str, parsed)).encode(), capture_output=True, check=True)
    lines = {path: _read(path).decode().split("\n") for path in parsed}
    for tag in map(json.loads, output.stdout.splitlines()):
        is_anonymous = "anonymous" in tag.get("extras", "") or tag.get("name") in (None, "<lambda>")
        if is_anonymous or tag.get("kind") not in kinds.split():
            continue
        path, name = Path(tag["path"]), _bare(tag["name"])
        found = any(s.start <= tag["line"] <= s.end and _bare(s.name) == name for s in parsed[path].symbols)
        if (language in ("c", "cpp") and name.isupper()) or name.endswith("]"):
            found |= any(s.line == tag["line"] and s.kind in CALLABLE_KINDS for s in parsed[path].symbols)
        text = lines[path][tag["line"] - 1].strip()[:MAX_SHOWN_CHARACTERS]
        yield Expected("Ctags", path, tag["line"], tag["kind"], tag["name"], text, found)


def _against_ast(path: Path, parsed: Parsed) -> Iterator[Expected]:
    source = _read(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return
    line_starts = list(accumulate((len(line) + 1 for line in source.split(b"\n")), initial=0))
    defined = {(symbol.name, symbol.line) for symbol in parsed.symbols}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found = (node.name, node.lineno) in defined
            yield Expected("`ast` definitions", path, node.lineno, "definition", node.name, "", found)
        elif isinstance(node, ast.Call) and isinstance(called := node.func, ast.Name | ast.Attribute):
            name, line = called.id if isinstance(called, ast.Name) else called.attr, called.end_lineno or 0
            offset = line_starts[line - 1] + (called.end_col_offset or 0) - len(name.encode())
            found = offset in parsed.names.calls.get(name, ())
            yield Expected("`ast` call sites", path, line, "call", name, "", found)


def _without_false_tags(language: str, expected: list[Expected]) -> list[Expected]:
    return [each for each in expected if language not in FALSE_TAGS or not re.match(FALSE_TAGS[language], str(each))]


def _share(expected: list[Expected]) -> str:
    return f"{sum(each.found for each in expected) / len(expected):.2%}"


def _bare(name: str) -> str:
    """The two tools differ in how much of a qualified name they keep, and in the spaces of `operator ==`."""
    return "".join(name.split()).replace(":", ".").rpartition(".")[2].strip("`'\"")


def _read(path: Path) -> bytes:
    return path.read_text(encoding="utf-8-sig", errors="replace").encode()


if __name__ == "__main__":
    main()
