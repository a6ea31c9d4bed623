"""What a step shows: the lines that hand over or do the work, its way in, and its effects."""

from collections.abc import Collection, Iterator, Sequence

from vera.graph.frameworks.effects import Effect
from vera.search.hits import HitMaker
from vera.search.query import Query
from vera.search.ranking import Ranked
from vera.syntax.log_calls import is_log_call
from vera.trace.network import HOPS, Link, Network
from vera.trace.records import Step

LINES_OF_A_STEP, LINES_OF_AN_END = 2, 3  # and more, where more hand over
MAX_ROUTES = 2
MAX_HELPERS_OF_AN_END = 6
MIN_LINE_CHARS = 8


def steps_of(
    network: Network, order: Sequence[tuple[int, Link | None]], hits: HitMaker, query: Query
) -> Iterator[Step]:
    positions = {number: position for position, (number, _) in enumerate(order)}
    for number, link in order:
        file, flow, place = network.nodes[number]
        symbol, code, entry = place.symbol, flow.graph.table.code(place.file), flow.entry(place)
        links = network.follow(number)
        onward = [each for each in links if each.target in positions and each.edge.label != "guard"]
        effects = flow.effects(place)
        own = {line for start, end in flow.own_spans(place) for line in range(code.line(start), code.line(end - 1) + 1)}
        matching = hits.matching_lines(Ranked(file, symbol.line, symbol.end, symbol, 0, {}, query), with_remarks=False)
        working = [
            *(code.line(each.offset) for each in effects if each.verb != "reads"),
            *(each.edge.line for each in links if each.edge.via in HOPS),
            *matching,
            *(code.line(each.offset) for each in effects),
            *(each.edge.line for each in links),
            *range(symbol.end, symbol.signature_end - 1, -1),
        ]
        body = (line for line in working if line in own and (line > symbol.signature_end or line == symbol.end))
        lines = _chosen_lines([each.edge.line for each in onward], body, file.lines) or [symbol.line]
        handled = {each.edge.offset for each in links if each.edge.via in HOPS}
        sent = (each for each in effects if each.verb in ("queues", "emits") and each.offset not in handled)
        shown = [*effects, *(() if onward else _effects_below(network, links, positions))]
        yield Step.of(
            *(file.view.name, file.entry, file.lines, symbol.start, symbol.end, symbol),
            certain=link is None or link.edge.is_certain,
            parent=positions[link.source] if link else None,
            via=link.edge.via if link else None,
            label=link.edge.label or None if link else None,
            routes=list(dict.fromkeys(route.title for route in entry.routes))[:MAX_ROUTES],
            guards=[guard.text for guard in entry.guards],
            proof=[(line, file.lines[line - 1].decode().strip()) for line in lines],
            effects=list(dict.fromkeys((each.verb, each.subject) for each in shown)),
            dead_ends=list(dict.fromkeys(each.subject for each in sent if each.is_keyed)),
        )


def _chosen_lines(handing: Sequence[int], working: Iterator[int], texts: Sequence[bytes]) -> list[int]:
    chosen = set(handing)
    for line in working:
        if len(chosen) >= (LINES_OF_A_STEP if handing else LINES_OF_AN_END):
            break
        text = texts[line - 1].decode().strip()
        if len(text) >= MIN_LINE_CHARS and not is_log_call(text):
            chosen.add(line)
    return sorted(chosen)


def _effects_below(network: Network, links: Sequence[Link], steps: Collection[int]) -> Iterator[Effect]:
    """An end may leave its statement to a helper."""
    sure = [each for each in links if each.edge.is_certain and each.edge.via == "call" and each.target not in steps]
    for _, flow, place in (network.nodes[each.target] for each in sure[:MAX_HELPERS_OF_AN_END]):
        yield from flow.effects(place)
