"""Passages as fenced blocks. To fit a budget, bodies are shortened before a passage is dropped."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, groupby

from vera.records import Passage, SearchHit
from vera.render.text import fenced, shown_path, shown_symbol, window

MIN_BODY_CHARS = 260
# A short body comes whole, and so does one whose excerpt would save too little to be worth its gaps.
MAX_SHORT_LINES = 20
MAX_SHORT_CHARS = 1500
MIN_SAVING = 0.2
MIN_SAVED_CHARS = 250
MAX_EXCERPT_CHARS = 4000
SEPARATOR = "\n\n"


def render_blocks(passages: Sequence[Passage], budget: int) -> tuple[str, int]:
    """The text, and how many of the passages it holds."""
    blocks = [_block(passage) for passage in passages]
    costs = [len(block) + len(SEPARATOR) for block in blocks]
    frames = [len(_framed(passage, "")) + len(SEPARATOR) for passage in passages]
    floors = [min(cost, frame + MIN_BODY_CHARS) for cost, frame in zip(costs, frames, strict=True)]
    count = max(bisect_right(list(accumulate(floors)), budget), min(1, len(passages)))
    # Every passage gets its floor. Short ones then take what they need, and long ones share the rest.
    spare = budget - sum(floors[:count])
    for served, index in enumerate(sorted(range(count), key=lambda index: costs[index] - floors[index])):
        allowed = floors[index] + spare // (count - served)
        if costs[index] > allowed:
            room = allowed - frames[index]
            blocks[index] = _framed(passages[index], _excerpt(passages[index], room, room))
        spare -= len(blocks[index]) + len(SEPARATOR) - floors[index]
    return SEPARATOR.join(blocks[:count]), count


def place(passage: Passage) -> str:
    return f"{shown_path(passage.hit)}:{passage.start}-{passage.end}"


def _block(passage: Passage) -> str:
    lines = _lines(passage)
    body = passage.hit.content if passage.is_compact else _with_gaps(passage, lines, lines)
    room = min(int(len(body) * (1 - MIN_SAVING)), len(body) - MIN_SAVED_CHARS)
    is_short = len(lines) <= MAX_SHORT_LINES and len(body) <= MAX_SHORT_CHARS
    if 0 < passage.max_chars < room and not passage.is_compact and not is_short:
        excerpt = _excerpt(passage, min(len(body), MAX_EXCERPT_CHARS), passage.max_chars)
        body = excerpt if len(excerpt) <= room else body
    return _framed(passage, body)


def _framed(passage: Passage, body: str) -> str:
    hit = passage.hit
    block = fenced(place(passage) + (f" {hit.symbol_type}:{shown_symbol(hit)}" if hit.symbol_name else ""), body)
    if not isinstance(hit, SearchHit) or hit.signals is None:
        return block
    shares = ", ".join(f"{name} {share:+.2f}" for name, share in hit.signals.items())
    return f"{block}\nscore {hit.score:.2f} = {shares}"


def _lines(passage: Passage) -> dict[int, str]:
    return dict(enumerate(passage.hit.content.split("\n"), passage.hit.line_start))


def _excerpt(passage: Passage, room: int, wanted: int) -> str:
    from vera.render.excerpts import kept_lines  # loading a grammar takes time, and most bodies are shown whole

    lines = {line: window(text) for line, text in _lines(passage).items()}
    return _with_gaps(passage, lines, kept_lines(passage, lines, room, wanted))


def _with_gaps(passage: Passage, lines: Mapping[int, str], kept: Collection[int]) -> str:
    """A gap that is no longer than its mark stays as it is."""
    shown: list[str] = []
    numbers = lines if passage.is_compact else range(passage.start, passage.end + 1)
    for is_kept, group in groupby(numbers, kept.__contains__):
        run = list(group)
        mark = f"… lines {run[0]}-{run[-1]} omitted …" if len(run) > 1 else f"… line {run[0]} omitted …"
        is_slight = all(line in lines for line in run) and sum(len(lines[line]) + 1 for line in run) <= len(mark)
        shown += [lines[line] for line in run] if is_kept or is_slight else [mark]
    return "\n".join(shown)
