"""Finds the `path:line` citations in an answer, and checks each against the files and against what the model saw."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vera.agent.records import Seen, Span

_LINES = re.compile(r"(?::L?|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?(?!\w)((?:,\d{1,9}(?:[-–]\d{1,9})?(?!\w))*)")
_PATH_START = re.compile(r"""(?:^|(?<=[\s`'"(\[<*_,;]))(?=\S)""")
_LIKE_A_PATH = re.compile(r"(?<![\w./:@~+-])(?:[\w.@~+-]*/[\w./@+-]*[\w+]|[\w.@+-]+\.[A-Za-z]\w*)$")
_PATH_CHARS = 300


class Place(NamedTuple):
    file_path: str
    line_start: int
    line_end: int


@dataclass(frozen=True)
class Citation:
    file_path: str
    line_start: int
    line_end: int
    verified: bool
    reason: str  # why not


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def find_places(text: str, root: Path, known: Collection[str] = ()) -> list[Place]:
    """A path may hold spaces and brackets if it names a file. The end of a `known` path stands for it, if unique."""
    places = []
    for match in _LINES.finditer(text):
        before = text[max(0, match.start() - _PATH_CHARS) : match.start()].rpartition("\n")[2].removesuffix("`")
        if path := _path_at_end(before, root, known):
            spans = [(match[1], match[2]), *re.findall(r"(\d+)(?:[-–](\d+))?", match[3])]
            places += [Place(path, int(start), int(end or start)) for start, end in spans]
    return list(dict.fromkeys(places))


def check_citations(answer: str, root: Path, seen: Sequence[Seen]) -> list[Citation]:
    places = find_places(answer, root, {each.path for each in seen})
    problems = [_problem(place, root, seen) for place in places]
    return [Citation(*place, not problem, problem) for place, problem in zip(places, problems, strict=True)]


def as_spans(numbers: Iterable[int]) -> list[Span]:
    spans: list[Span] = []
    for number in sorted(set(numbers)):
        start = spans.pop()[0] if spans and spans[-1][1] == number - 1 else number
        spans.append((start, number))
    return spans


def _path_at_end(text: str, root: Path, known: Collection[str]) -> str:
    for start in _PATH_START.finditer(text):
        name = os.path.normpath(text[start.start() :]).removeprefix(f"{root}/")
        if os.path.isfile(root / name):
            return name
        if len(endings := [path for path in known if path.endswith(f"/{name}")]) == 1:
            return endings[0]
    invented = _LIKE_A_PATH.search(text)
    return os.path.normpath(invented[0]).removeprefix(f"{root}/") if invented else ""


def _problem(place: Place, root: Path, seen: Sequence[Seen]) -> str:
    path, start, end = place
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root) or not os.path.isfile(real):
        return "no such file in the repository"
    shown = [each for each in seen if root / each.path == real]
    if not shown:
        return "the model was not shown this file"
    try:
        now = digest(real.read_bytes())
    except OSError:
        return "the file cannot be read"
    if not (shown := [each for each in shown if each.digest == now]):
        return "the file has changed since"
    places = [span for each in shown for span in each.places]
    lines = as_spans(line for each in shown for first, last in each.lines for line in range(first, last + 1))
    is_named = (start, end) in places or any(start == end == first for first, _ in places)
    is_shown = any(first <= start <= end <= last for first, last in lines)
    return "" if is_named or is_shown else "the model was not shown these lines"
