"""Which lines of a long body to keep: its signature, the statements that match and the conditions around them.

Their neighbours fill what room is left, and comments and logging come last.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from vera.records import Passage
from vera.syntax.layout import Part, parts_by_line
from vera.syntax.trees import FileTree

GAP_MARK_CHARS = 26
# Code of up to so many characters is not worth a gap between two kept lines.
MAX_HOLE_CHARS = 100
# A statement of up to so many lines is kept whole or not at all.
MAX_WHOLE_LINES = 6
MAX_HEAD_LINES = 3  # at each end of a long head, such as a chain of `else if`
MAX_ANCHORS = 4
MAX_FOLLOWED_REMARKS = 2
# To be judged by, an excerpt needs so many lines, or half of all. A brace or an `else:` does not count.
ENOUGH_LINES = 20
MAX_SLIGHT_CHARS = 8


def kept_lines(passage: Passage, texts: Mapping[int, str], room: int, wanted: int) -> set[int]:
    """Lines that, with the marks of their gaps, take about `wanted` characters, and `room` at most."""
    parts = parts_by_line(FileTree(passage.file, passage.lines), passage.start, passage.end)
    sizes = {line: len(text) + 1 + (line + 1 not in parts) for line, text in texts.items() if line in parts}
    if not sizes:
        return set()
    signature = [line for line in passage.signature if line in sizes]
    telling = {line for line in sizes if len(texts[line].strip()) > MAX_SLIGHT_CHARS} - set(signature[1:])
    kept = _Kept(sizes, room)

    def is_full() -> bool:
        return kept.used >= wanted and len(kept.lines & telling) >= min(ENOUGH_LINES, len(telling) / 2)

    for line in signature:
        kept.add([line])
    anchors: list[int] = []
    for key in (key for key in _keys(passage, parts) if key in sizes):
        if anchors and is_full():
            break
        if kept.add(_with_context(key, parts)) or (not anchors and kept.add([key])):
            anchors.append(key)
    anchors = anchors[:MAX_ANCHORS] or signature[-1:] or [min(sizes)]

    def distance(line: int) -> tuple[bool, float]:
        """What follows a match is mostly what comes of it."""
        return parts[line].is_remark, min(line - each if line > each else 1.5 * (each - line) for each in anchors)

    for line in (line for line in sorted(sizes, key=distance) if line not in kept.lines):
        if is_full() or not (kept.add(_with_context(line, parts)) or (kept.used < room / 2 and kept.add([line]))):
            break
    for hole in [list(run) for is_kept, run in groupby(sizes, kept.lines.__contains__) if not is_kept]:
        if sum(map(sizes.__getitem__, hole)) <= MAX_HOLE_CHARS and not any(parts[line].is_remark for line in hole):
            kept.add(hole)
    return kept.lines or {min(sizes)}


def _keys(passage: Passage, parts: Mapping[int, Part]) -> Iterator[int]:
    """A doc comment and a decorator speak of the whole function, and point at no statement of it."""
    yield from passage.quoted
    remarks = 0
    for line in passage.hit.key_lines:
        if line >= passage.signature.stop and (part := parts.get(line)):
            if not part.is_remark:
                yield line
            elif (not passage.signature or part.start > passage.signature.stop) and remarks < MAX_FOLLOWED_REMARKS:
                remarks += 1
                yield _spoken_of(part, parts)


def _spoken_of(remark: Part, parts: Mapping[int, Part]) -> int:
    """A comment or a log message speaks of the statement that follows it, or else of the block that it ends."""
    following = (parts[each] for each in range(remark.end + 1, max(parts) + 1) if each in parts)
    part = next((each for each in following if not each.is_remark), None)
    return part.start if part and part.parent is remark.parent else (remark.parent or remark).start


def _with_context(line: int, parts: Mapping[int, Part]) -> Iterator[int]:
    """Its statement, and the heads of those around it."""
    lineage = list(parts[line].lineage())
    short = [part for part in lineage if part.end - part.start < MAX_WHOLE_LINES]
    if short:
        inside = range(short[-1].start, short[-1].end + 1)
        yield from (each for each in inside if each == line or (each in parts and not parts[each].is_remark))
        yield from parts[line].own_lines
    for part in lineage[len(short) :]:
        position = bisect_left(part.own_lines, line)
        before = part.own_lines[:position]
        yield from (*before[:MAX_HEAD_LINES], *before[-MAX_HEAD_LINES:])
        if part is parts[line]:  # the rest of a condition
            rest = part.own_lines[position : position + MAX_HEAD_LINES + 1]
            yield from (each for step, each in enumerate(rest) if each == line + step)


class _Kept:
    """Lines that fit into some room, together with a mark for each gap."""

    def __init__(self, sizes: Mapping[int, int], room: int) -> None:
        self.lines: set[int] = set()
        self.used = GAP_MARK_CHARS
        self._sizes, self._room = sizes, room
        order = list(sizes)
        self._neighbours = {line: order[max(0, at - 1) : at] + order[at + 1 : at + 2] for at, line in enumerate(order)}

    def add(self, lines: Iterable[int]) -> bool:
        """All of them, or none."""
        added: set[int] = set()
        used = self.used
        for line in lines:
            if line in self._sizes and line not in self.lines and line not in added:
                gaps = sum(each not in self.lines and each not in added for each in self._neighbours[line])
                used += self._sizes[line] + GAP_MARK_CHARS * (gaps - 1)
                added.add(line)
        if used > self._room:
            return False
        self.lines |= added
        self.used = used
        return True
