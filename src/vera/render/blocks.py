"""Hits as fenced blocks. To fit a budget, bodies are shortened before a hit is dropped."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby

from vera.records import Hit, SearchHit
from vera.render.budget import largest_count
from vera.render.text import fenced, shown_path, shown_symbol, window

MIN_BODY_CHARS = 260
GAP_MARK_CHARS = 26
MAX_ANCHOR_LINES = 8
SEPARATOR = "\n\n"


def render_blocks(hits: Sequence[Hit], budget: int) -> tuple[str, int]:
    """The text, and how many of the hits it holds."""
    blocks = [_block(hit, hit.content) for hit in hits]
    costs = [len(block) + len(SEPARATOR) for block in blocks]
    floors = [min(cost, cost - len(hit.content) + MIN_BODY_CHARS) for cost, hit in zip(costs, hits, strict=True)]
    count = max(bisect_right(list(accumulate(floors)), budget), min(1, len(hits)))
    # Every hit gets its floor. Short hits then take what they need, and long ones share the rest.
    spare = budget - sum(floors[:count])
    for served, index in enumerate(sorted(range(count), key=lambda index: costs[index] - floors[index])):
        allowed = floors[index] + spare // (count - served)
        if costs[index] > allowed:
            blocks[index] = _shortened(hits[index], allowed - len(SEPARATOR))
        spare -= len(blocks[index]) + len(SEPARATOR) - floors[index]
    return SEPARATOR.join(blocks[:count]), count


def _block(hit: Hit, body: str) -> str:
    symbol = f" {hit.symbol_type}:{shown_symbol(hit)}" if hit.symbol_name else ""
    block = fenced(f"{shown_path(hit)}:{hit.line_start}-{hit.line_end}{symbol}", body)
    if not isinstance(hit, SearchHit) or hit.signals is None:
        return block
    shares = ", ".join(f"{name} {share:+.2f}" for name, share in hit.signals.items())
    return f"{block}\nscore {hit.score:.2f} = {shares}"


def _shortened(hit: Hit, allowed: int) -> str:
    """Keep the key lines, then those nearest to them, and mark each gap with its line numbers."""
    lines = dict(enumerate(map(window, hit.content.split("\n")), hit.line_start))
    keys = [number for number in hit.key_lines if number in lines] or [hit.line or hit.line_start]
    anchors = keys[:MAX_ANCHOR_LINES]
    order = list(dict.fromkeys([*keys, *sorted(lines, key=lambda number: min(abs(number - key) for key in anchors))]))

    def keeping(count: int) -> str:
        return _block(hit, _with_gaps(lines, set(order[:count])))

    return keeping(largest_count(len(order), lambda count: len(keeping(count)) <= allowed))


def _with_gaps(lines: dict[int, str], kept: set[int]) -> str:
    """A gap that is no longer than its mark stays as it is."""
    shown: list[str] = []
    for is_kept, group in groupby(lines, kept.__contains__):
        run = list(group)
        if is_kept or sum(len(lines[number]) + 1 for number in run) <= GAP_MARK_CHARS:
            shown += [lines[number] for number in run]
        else:
            shown.append(f"… lines {run[0]}-{run[-1]} omitted …" if len(run) > 1 else f"… line {run[0]} omitted …")
    return "\n".join(shown)
