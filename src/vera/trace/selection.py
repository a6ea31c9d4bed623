"""Choose the steps: likely functions that hang together, with those between them, in reading order."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from vera.search.corpus import Column
from vera.trace.network import Link, Network

WEIGHED_NODES = 40
MAX_BETWEEN = 3  # steps that are taken only to join two others
MIN_CHANCE = 0.03
# What a step without a link to the others is worth, and what it is worth to join two parts
APART_SHARE, JOINING_GAIN = 0.4, 0.1


def choose(
    network: Network, likely: Column, given: Sequence[int], limit: int, is_wanted: Callable[[int], bool], *, apart: bool
) -> list[int]:
    """Greedily, by the gain for each step. With `apart`, a step need not be linked to the `given` ones."""
    best = np.argsort(-likely.round(6), kind="stable")[:WEIGHED_NODES].tolist()
    chosen, floor = list(given), MIN_CHANCE * min(1, 2 * likely.max(initial=0.0))
    wanted = [each for each in best if likely[each] >= floor]
    while len(chosen) < limit:
        parts, offers = _parts(network, chosen), list[tuple[float, list[int]]]()
        for path, is_joining in _joined(network, chosen, set(wanted) - set(chosen), parts):
            offers.append(((likely[path].sum() + JOINING_GAIN * is_joining) / len(path), path))
        offers += [(APART_SHARE * likely[each], [each]) for each in wanted if apart and each not in chosen]
        fitting = [each for each in offers if len(each[1]) <= limit - len(chosen)]
        _, path = max(fitting, key=lambda offer: round(offer[0], 6), default=(0, []))
        if not path:
            break
        if path[-1] in wanted and not is_wanted(path[-1]):
            wanted.remove(path[-1])
        else:
            chosen += path
    return chosen


def _joined(
    network: Network, chosen: Sequence[int], wanted: set[int], parts: dict[int, int]
) -> Iterator[tuple[list[int], bool]]:
    """The short paths of new nodes that lead up or down from a chosen one: to a wanted node, or to another part."""
    below: dict[int, list[int]] = defaultdict(list)
    above: dict[int, list[int]] = defaultdict(list)
    for source, target, *_ in network.links:
        below[source].append(target)
        above[target].append(source)
    for neighbours in (below, above):
        paths, seen = [(parts[each], [each]) for each in chosen], set(chosen)
        for _ in range(MAX_BETWEEN + 1):
            longer = {new: (part, [*path, new]) for part, path in reversed(paths) for new in neighbours[path[-1]]}
            paths = [each for new, each in longer.items() if new not in seen]
            seen.update(longer)
            for part, (_, *path) in paths:
                is_joining = len(path) <= MAX_BETWEEN and any(
                    parts.get(each, part) != part for each in neighbours[path[-1]]
                )
                if is_joining or path[-1] in wanted:
                    yield path, is_joining


def _parts(network: Network, chosen: Sequence[int]) -> dict[int, int]:
    """For each chosen node, one of those that it is linked to, which stands for them all."""
    parts = {each: each for each in chosen}
    for link in _links_among(network, chosen):
        kept, merged = parts[link.source], parts[link.target]
        parts = {node: kept if part == merged else part for node, part in parts.items()}
    return parts


def _links_among(network: Network, chosen: Sequence[int]) -> list[Link]:
    return [link for each in chosen for link in network.links_from.get(each, ()) if link.target in chosen]


def in_reading_order(
    network: Network, chosen: Sequence[int], likely: Column, earliness: Column
) -> list[tuple[int, Link | None]]:
    """Each with the link from its parent. The surest links from the likeliest steps make the trees."""
    parents: dict[int, Link] = {}

    def root(number: int) -> int:
        return root(parents[number].source) if number in parents else number

    for link in sorted(
        _links_among(network, chosen), key=lambda link: -likely[link.source] * (1 + link.edge.is_certain)
    ):
        if link.target not in parents and root(link.source) != link.target:
            parents[link.target] = link

    def tree(number: int) -> Iterator[tuple[int, Link | None]]:
        yield number, parents.get(number)
        for link in network.links_from.get(number, ()):
            yield from tree(link.target) if parents.get(link.target) is link else ()

    trees = [list(tree(each)) for each in chosen if each not in parents]

    def place(steps: list[tuple[int, Link | None]]) -> float:
        numbers = [number for number, _ in steps]
        return -float(likely[numbers].sum() * (1 + earliness[numbers].mean()))

    return [step for steps in sorted(trees, key=place) for step in steps]
