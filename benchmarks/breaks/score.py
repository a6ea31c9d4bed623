"""Vera's likely breaks for each stored edit, against the compiler's verdict."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.breaks.edits import edited
from vera import Vera


def score(root: Path, files: Sequence[str], edits: Sequence[Any], is_verbose: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    checked = set(files)
    with Vera(root, model="none", index_dir=root.parent / "indexes") as vera:
        vera.get_stats()  # the index is built before the first edit, as a user's is
        for edit in edits:
            with edited(root / edit["path"], edit["splices"]):
                callers = vera.find_references(limit=100_000, include_generated=True).data.get("callers", ())
                breaks = [each for each in callers if each["likely_break"] and each["file_path"] in checked]
                counts += _compare(root, edit, breaks, is_verbose)
    return counts


def _compare(root: Path, edit: Any, breaks: Sequence[Any], is_verbose: bool) -> Counter[str]:
    def holds(error: Any, path: str, line: int) -> bool:
        return bool(error["path"] == path and error["first"] <= line <= error["last"])

    def within(group: str, places: set[tuple[str, int]]) -> set[tuple[str, int]]:
        return {place for place in places if any(holds(error, *place) for error in edit[group])}

    listed = {(each["file_path"], each["line"]) for each in breaks}
    certain = {(each["file_path"], each["line"]) for each in breaks if each["certain"]}
    broken = {(error["path"], error["first"]): error for error in edit["broken"]}
    found = {(error["path"], error["first"]) for error in edit["broken"] if any(holds(error, *each) for each in listed)}
    real = within("broken", certain) | within("left_out", certain)  # the compiler rejects those lines too
    masked = within("masked", certain - real) | {
        each for each in certain - real if _follows_an_error(root, edit, *each)
    }
    false = certain - real - masked
    rows = [("missed", *place, broken[place]["message"]) for place in sorted(broken.keys() - found)]
    rows += [("false", *place, "") for place in sorted(false)]
    if is_verbose and rows:
        print(f"{edit['id']}: {edit['kind']} {edit['what']} {edit['name']} at {edit['path']}:{edit['line']}")
        for label, path, line, message in rows:
            source = (root / path).read_text(errors="replace").split("\n")[line - 1].strip()
            print(f"    {label} {path}:{line}: {source[:140]}")
            if message:
                print(f"        {' '.join(message.split())[:200]}")
    return Counter(
        edits=1,
        whole=int(len(found) == len(broken)),
        broken=len(broken),
        found=len(found),
        certain=len(certain),
        real=len(real),
        masked=len(masked),
        listed=len(listed),
    )


def _follows_an_error(root: Path, edit: Any, path: str, line: int) -> bool:
    """A compiler says nothing of the calls that are chained to a broken one."""
    lines, first = (root / path).read_text(errors="replace").split("\n"), line
    while first > 1 and not lines[first - 2].rstrip().endswith((";", "{", "}")):
        first -= 1
    is_chained = lines[line - 1].lstrip().startswith(".")
    return is_chained and any(each["path"] == path and first <= each["line"] < line for each in edit["broken"])


def summary(title: str, counts: Counter[str]) -> str:
    def share(part: int, whole: str) -> str:
        return f"{part / max(1, counts[whole]):.1%} ({part})"

    text = (
        f"{title}: {counts['edits']} edits, {counts['whole']} with no miss; "
        f"{counts['broken']} broken lines, {share(counts['found'], 'broken')} listed; "
        f"{counts['listed']} likely breaks, {counts['certain']} certain, {share(counts['real'], 'certain')} real"
    )
    if counts["masked"]:
        text += f", {share(counts['real'] + counts['masked'], 'certain')} with the uses behind a broken import or call"
    return text
