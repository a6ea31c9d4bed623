"""What a step shows: the lines that hand over or do the work, its way in, and its effects."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from vera.graph.code import Code
from vera.graph.frameworks.effects import Effect
from vera.search.corpus import Column, Weights
from vera.terms import term_text
from vera.trace.asides import asides
from vera.trace.network import HOPS, Link, Network, Node
from vera.trace.records import Step

MAX_LINES = 3  # and more, where more hand over
MAX_ROUTES = 2
MAX_HELPERS_OF_AN_END = 6
# What a line is worth for what it does, beside the share of the question that it holds
ACTING, READING, CALLING_OWN_CODE, CALLING = 0.6, 0.15, 0.1, 0.03
MIN_WORTH, MIN_WORTH_AT_AN_END = 0.5, 0.25
LIKELY_CALLEE = 3.0  # times its chance


def steps_of(
    network: Network, order: Sequence[tuple[int, Link | None]], likely: Column, importance: Weights
) -> Iterator[Step]:
    positions = {number: position for position, (number, _) in enumerate(order)}
    for number, link in order:
        file, flow, place = node = network.nodes[number]
        links, effects, entry = network.follow(number), flow.effects(place), flow.entry(place)
        onward = [each for each in links if each.target in positions and each.edge.label != "guard"]
        chances = {each: likely[each.target] if each.target < len(likely) else 0.0 for each in links}
        lines = {each.edge.line for each in onward}
        for line, worth in _working_lines(node, chances, effects, importance):
            if not lines or (len(lines) < MAX_LINES and worth >= (MIN_WORTH if onward else MIN_WORTH_AT_AN_END)):
                lines.add(line)
        shown = [*effects, *(() if onward else _effects_below(network, links, positions))]
        yield Step.of(
            *(file.view.name, file.entry, file.lines, place.symbol.start, place.symbol.end, place.symbol),
            certain=link is None or link.edge.is_certain,
            parent=positions[link.source] if link else None,
            via=link.edge.via if link else None,
            label=link.edge.label or None if link else None,
            also_to=[positions[each.target] for each in onward if order[positions[each.target]][1] is not each],
            routes=list(dict.fromkeys(route.title for route in entry.routes))[:MAX_ROUTES],
            guards=[guard.text for guard in entry.guards],
            proof=[(line, file.lines[line - 1].decode().strip()) for line in sorted(lines) or [place.symbol.line]],
            effects=list(dict.fromkeys((each.verb, each.subject) for each in shown)),
            dead_ends=list(dict.fromkeys(each.subject for each in effects if each.is_unreceived)),
        )


def _working_lines(
    node: Node, links: Mapping[Link, float], effects: Sequence[Effect], importance: Weights
) -> list[tuple[int, float]]:
    """Best first: those that act outside, call a likely function, or say the question's words in code."""
    file, flow, place = node
    code, symbol, worth = flow.graph.table.code(place.file), place.symbol, dict[int, float]()
    spans = flow.own_spans(place)
    points = {code.line(offset): CALLING for span in spans for offset, _ in code.calls_between(*span)}
    for link, chance in links.items():
        own = ACTING if link.edge.via in HOPS else CALLING_OWN_CODE
        points[link.edge.line] = max(points.get(link.edge.line, 0), own + LIKELY_CALLEE * chance)
    for effect in effects:
        line = code.line(effect.offset)
        points[line] = points.get(line, 0) + (READING if effect.verb == "reads" else ACTING)
    aside = asides(symbol, file.lines)
    body = range(min(symbol.signature_end + 1, symbol.end), symbol.end + 1)
    said: Counter[str] = Counter()
    for line in (each for each in points or body if each in body and each not in aside):
        if (terms := _terms_of(code, line)) or points.get(line, 0) >= READING:
            said.update(held := importance.keys() & terms)
            worth[line] = points.get(line, 0) + sum(importance[term] / said[term] ** 0.5 for term in held)
    return sorted(worth.items(), key=lambda each: -round(each[1], 6))


def _terms_of(code: Code, line: int) -> set[str]:
    """Without those of its strings and comments."""
    start, end = code.line_start(line), code.line_start(line + 1)
    inert = code.names.inert
    first, last = bisect_right(inert, start), bisect_left(inert, end)
    bounds = [*([] if first % 2 else [start]), *inert[first:last], *([] if last % 2 else [end])]
    parts = (code.source[slice(*span)] for span in zip(bounds[::2], bounds[1::2], strict=True))
    return set(term_text(b" ".join(parts)).split())


def _effects_below(network: Network, links: Sequence[Link], steps: Collection[int]) -> Iterator[Effect]:
    """An end may leave its statement to a helper."""
    sure = (each for each in links if each.edge.is_certain and each.edge.via == "call" and not each.is_aside)
    helpers = [network.nodes[each.target] for each in sure if each.target not in steps]
    for _, flow, place in helpers[:MAX_HELPERS_OF_AN_END]:
        yield from flow.effects(place)
