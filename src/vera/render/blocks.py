"""Hits as fenced blocks. To fit a budget, bodies are shortened before a hit is dropped."""

from collections.abc import Mapping, Sequence

from vera.records import Hit
from vera.render.text import fenced, shown_path, shown_symbol, window

MIN_BODY_CHARS = 260
GAP_MARK_CHARS = 26


def render_blocks(hits: Sequence[Hit], budget: int) -> tuple[str, int]:
    """The text, and how many of the hits it holds."""
    whole = [_block(hit, hit.content) for hit in hits]
    costs = [len(block) + 2 for block in whole]
    floors = [min(cost, cost - len(hit.content) + MIN_BODY_CHARS) for cost, hit in zip(costs, hits, strict=True)]
    count = next((count for count in range(len(hits), 1, -1) if sum(floors[:count]) <= budget), min(1, len(hits)))
    # Every hit gets its floor. Short hits then take what they need, and long ones share the rest.
    spare = budget - sum(floors[:count])
    for served, index in enumerate(sorted(range(count), key=lambda index: costs[index] - floors[index])):
        allowed = floors[index] + spare // (count - served)
        if costs[index] > allowed:
            whole[index] = _shortened(hits[index], allowed - 2)
        spare -= len(whole[index]) + 2 - floors[index]
    return "\n\n".join(whole[:count]), count


def _block(hit: Hit, body: str) -> str:
    symbol = f" {hit.symbol_type}:{shown_symbol(hit)}" if hit.symbol_name else ""
    block = fenced(f"{shown_path(hit)}:{hit.line_start}-{hit.line_end}{symbol}", body)
    signals = hit.details.get("signals")
    if not isinstance(signals, Mapping):
        return block
    shares = ", ".join(f"{name} {share:+.2f}" for name, share in signals.items())
    return f"{block}\nscore {hit.details['score']:.2f} = {shares}"


def _shortened(hit: Hit, allowed: int) -> str:
    """Keep the key lines, then those nearest to them, and mark each gap with its line numbers."""
    lines = dict(enumerate(map(window, hit.content.split("\n")), hit.line_start))
    keys = [number for number in hit.key_lines if number in lines] or [hit.line or hit.line_start]
    anchors = keys[:8]
    order = list(dict.fromkeys([*keys, *sorted(lines, key=lambda number: min(abs(number - key) for key in anchors))]))
    low, high = 1, len(order)
    while low < high:
        middle = (low + high + 1) // 2
        if len(_block(hit, _with_gaps(lines, set(order[:middle])))) <= allowed:
            low = middle
        else:
            high = middle - 1
    return _block(hit, _with_gaps(lines, set(order[:low])))


def _with_gaps(lines: dict[int, str], kept: set[int]) -> str:
    shown, gap = [], []
    for number in [*lines, None]:
        if number is not None and number not in kept:
            gap.append(number)
            continue
        if sum(len(lines[each]) + 1 for each in gap) > GAP_MARK_CHARS:
            shown.append(f"… lines {gap[0]}-{gap[-1]} omitted …" if len(gap) > 1 else f"… line {gap[0]} omitted …")
        else:
            shown += [lines[each] for each in gap]
        gap = []
        if number is not None:
            shown.append(lines[number])
    return "\n".join(shown)
