"""Choose the steps: likely functions that hang together, with those between them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vera.search.corpus import Column
from vera.trace.chances import Evidence

WEIGHED_NODES = 40
MAX_BETWEEN = 3  # steps that are taken only to join two others
MIN_CHANCE = 0.02
APART_SHARE = 0.5  # of its chance, for a step that starts another tree
SECOND_WAY_SHARE = 0.3  # for one that leads to a step which already has a parent
JOINING_GAIN = 0.1
IN_NAME = 0.65  # how surely a name holds a term
NEW_WORDS_GAIN = 2.0  # for the share of the question that no step's name holds yet

Pairs = Sequence[tuple[int, int]]  # the two ends of links


def choose(
    evidence: Evidence, likely: Column, limit: int, is_wanted: Callable[[int], bool], *, only_below: bool = False
) -> list[int]:
    """Greedily, by the gain for each step. With `only_below`, the named ones must lead to each."""
    best = np.argsort(-likely.round(6), kind="stable")[:WEIGHED_NODES].tolist()
    chosen, floor = list(evidence.named), MIN_CHANCE * min(1, 2 * likely.max(initial=0.0))
    refused, in_names = set[int](), evidence.held > IN_NAME
    pairs = list(zip(evidence.sources.tolist(), evidence.targets.tolist(), strict=True))
    while len(chosen) < limit:
        wanted = [each for each in best if each not in refused and each not in chosen]
        new_words = (in_names & ~in_names[chosen].any(axis=0)) @ evidence.importance
        worth = likely + NEW_WORDS_GAIN * new_words * np.sqrt(likely)
        offers = (
            each
            for each in _offers(pairs, chosen, wanted, refused, only_below)
            if len(each.path) <= limit - len(chosen)
        )
        gains = (((worth[path].sum() * share + bonus) / len(path), path) for path, share, bonus in offers)
        gain, path = max(gains, key=lambda each: round(each[0], 6), default=(0, []))
        if not path or gain < floor:
            break
        if is_wanted(path[-1]):
            chosen += path
        else:
            refused.add(path[-1])
    return chosen


class _Offer(NamedTuple):
    path: list[int]  # new steps
    share: float = 1.0  # of their worth that counts
    bonus: float = 0.0


def _offers(
    pairs: Pairs, chosen: list[int], wanted: list[int], refused: set[int], only_below: bool
) -> Iterator[_Offer]:
    """A step apart; or a short path up or down from a chosen one, to a wanted one or to another part."""
    below: dict[int, list[int]] = defaultdict(list)
    above: dict[int, list[int]] = defaultdict(list)
    for source, target in pairs:
        below[source].append(target)
        above[target].append(source)
    among = [(source, target) for source in chosen for target in below[source] if target in chosen]
    parts, reached = _parts(among, chosen), {target for _, target in among}
    apart = (each for each in wanted if not only_below and reached.isdisjoint(below[each]))
    yield from (_Offer([each], APART_SHARE if chosen else 1) for each in apart)
    for neighbours in (below,) if only_below else (below, above):
        paths, seen = [[each] for each in chosen], {*chosen, *refused}
        for _ in range(MAX_BETWEEN + 1):
            longer = {new: [*path, new] for path in reversed(paths) for new in neighbours[path[-1]] if new not in seen}
            paths = list(longer.values())
            seen.update(longer)
            for start, *path in paths:
                ends_in = {parts[each] for each in neighbours[path[-1]] if each in parts}
                if len(path) <= MAX_BETWEEN and ends_in - {parts[start]}:
                    yield _Offer(path, bonus=JOINING_GAIN)
                elif path[-1] in wanted:
                    yield _Offer(path, SECOND_WAY_SHARE if neighbours is above and start in reached else 1)


def _parts(pairs: Pairs, chosen: Sequence[int]) -> dict[int, int]:
    """For each chosen node, one of those that it is linked to, which stands for them all."""
    parts = {each: each for each in chosen}
    for source, target in pairs:
        kept, merged = parts[source], parts[target]
        parts = {node: kept if part == merged else part for node, part in parts.items()}
    return parts
