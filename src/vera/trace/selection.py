"""Choose the steps: likely functions that hang together, with those between them, in reading order."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from vera.search.corpus import Column
from vera.trace.chances import Evidence
from vera.trace.network import Link, Network

WEIGHED_NODES = 40
MAX_BETWEEN = 3  # steps that are taken only to join two others
MIN_CHANCE = 0.03
APART_SHARE = 0.5  # of its chance, for a step that starts another tree
JOINING_GAIN = 0.1
IN_NAME = 0.65  # how surely a name holds a term
MAIN_SHARE = 0.4  # of the likeliest tree's chances, from which a tree is a part of the flow and not a mere guess
NEW_WORDS_GAIN = 2.0  # for the share of the question that no step's name holds yet


def choose(
    network: Network,
    evidence: Evidence,
    likely: Column,
    limit: int,
    is_wanted: Callable[[int], bool],
    *,
    only_below: bool = False,
) -> list[int]:
    """Greedily, by the gain for each step. With `only_below`, the named ones must lead to each."""
    best = np.argsort(-likely.round(6), kind="stable")[:WEIGHED_NODES].tolist()
    chosen, floor = list(evidence.named), MIN_CHANCE * min(1, 2 * likely.max(initial=0.0))
    refused, in_names = set[int](), evidence.held > IN_NAME
    while len(chosen) < limit:
        wanted = set(best) - refused - set(chosen)
        new_words = (in_names & ~in_names[chosen].any(axis=0)) @ evidence.importance
        worth = likely + NEW_WORDS_GAIN * new_words * np.sqrt(likely)
        apart = [] if only_below else [each for each in best if each in wanted]
        offers = [(worth[each] * (APART_SHARE if chosen else 1), [each]) for each in apart]
        for path, is_joining, starts_a_tree in _joined(network, chosen, wanted, refused, only_below):
            gain = worth[path].sum() * (APART_SHARE if starts_a_tree else 1) + JOINING_GAIN * is_joining
            offers += [(gain / len(path), path)] if len(path) <= limit - len(chosen) else []
        gain, path = max(offers, key=lambda offer: round(offer[0], 6), default=(0, []))
        if gain < floor:
            break
        if unwanted := {each for each in path[-1:] if not is_wanted(each)}:
            refused |= unwanted
        else:
            chosen += path
    return chosen


def _joined(
    network: Network, chosen: Sequence[int], wanted: set[int], refused: set[int], only_below: bool
) -> Iterator[tuple[list[int], bool, bool]]:
    """The short paths of new nodes that lead up or down from a chosen one, to a wanted node or to another part.

    Each with whether it reaches another part, and whether it is only a second way into a step.
    """
    below: dict[int, list[int]] = defaultdict(list)
    above: dict[int, list[int]] = defaultdict(list)
    for source, target, *_ in network.links:
        below[source].append(target)
        above[target].append(source)
    parts, reached = _parts(network, chosen), {link.target for link in _links_among(network, chosen)}
    for neighbours in (below,) if only_below else (below, above):
        paths, seen = [[each] for each in chosen], {*chosen, *refused}
        for _ in range(MAX_BETWEEN + 1):
            longer = {new: [*path, new] for path in reversed(paths) for new in neighbours[path[-1]] if new not in seen}
            paths = list(longer.values())
            seen.update(longer)
            for start, *path in paths:
                others = (parts.get(each, parts[start]) != parts[start] for each in neighbours[path[-1]])
                is_joining = len(path) <= MAX_BETWEEN and any(others)
                if is_joining or path[-1] in wanted:
                    yield path, is_joining, neighbours is above and start in reached and not is_joining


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
    network: Network, chosen: Sequence[int], evidence: Evidence, likely: Column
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

    weighted = evidence.held * evidence.importance
    lateness = weighted @ np.arange(weighted.shape[1]) / (weighted.sum(axis=1) + 1e-9)  # of its words in the question
    masses = [float(likely[[number for number, _ in steps]].sum()) for steps in trees]

    def place(position: int) -> tuple[bool, float]:
        numbers = [number for number, _ in trees[position]]
        is_a_guess = masses[position] < (max(masses) if evidence.named else MAIN_SHARE * max(masses))
        return is_a_guess, -masses[position] if is_a_guess else float(lateness[numbers] @ likely[numbers]) / masses[
            position
        ]

    return [step for position in sorted(range(len(trees)), key=place) for step in trees[position]]
