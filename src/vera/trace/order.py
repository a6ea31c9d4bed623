"""The chosen steps as trees, in reading order."""

from collections.abc import Iterator, Sequence

import numpy as np

from vera.search.corpus import Column
from vera.trace.chances import Evidence
from vera.trace.network import Link, Network

MAIN_SHARE = 0.4  # of the likeliest tree's chances, from which a tree is a part of the flow and not a mere guess

Tree = list[tuple[int, Link | None]]  # each step with the link from its parent


def in_reading_order(network: Network, chosen: Sequence[int], evidence: Evidence, likely: Column) -> Tree:
    """The surest links from the likeliest steps make the trees."""
    parents: dict[int, Link] = {}

    def root(number: int) -> int:
        return root(parents[number].source) if number in parents else number

    links = [link for each in chosen for link in network.links_from.get(each, ()) if link.target in chosen]
    entered = _depths(links, set(chosen) - {link.target for link in links})

    def doubt(link: Link) -> tuple[bool, float]:
        """In a circle, the step that is entered first is the parent."""
        is_in_a_circle = link.source in _depths(links, {link.target})
        goes_back = is_in_a_circle and entered.get(link.source, 0) > entered.get(link.target, 0)
        return goes_back, -likely[link.source] * (1 + link.edge.is_certain)

    for link in sorted(links, key=doubt):
        if link.target not in parents and root(link.source) != link.target:
            parents[link.target] = link

    def tree(number: int) -> Iterator[tuple[int, Link | None]]:
        yield number, parents.get(number)
        for link in network.links_from.get(number, ()):
            yield from tree(link.target) if parents.get(link.target) is link else ()

    trees = [list(tree(each)) for each in chosen if each not in parents]

    return [step for steps in _in_order(trees, evidence, likely) for step in steps]


def _in_order(trees: list[Tree], evidence: Evidence, likely: Column) -> list[Tree]:
    """The parts of the flow as the question names them, and then the guesses, likeliest first."""
    weighted = evidence.held * evidence.importance
    lateness = weighted @ np.arange(weighted.shape[1]) / (weighted.sum(axis=1) + 1e-9)
    numbers = [[number for number, _ in tree] for tree in trees]
    masses = np.array([likely[each].sum() for each in numbers])
    is_a_guess = masses < masses.max(initial=0.0) * (1 if evidence.named else MAIN_SHARE)
    places = np.where(is_a_guess, -masses, [lateness[each] @ likely[each] for each in numbers] / masses)
    return [trees[position] for position in np.lexsort((places, is_a_guess))]


def _depths(links: Sequence[Link], starts: set[int]) -> dict[int, int]:
    """Of all that some nodes lead to."""
    depths = dict.fromkeys(starts, 0)
    while new := {
        each.target: depths[each.source] + 1 for each in links if each.source in depths and each.target not in depths
    }:
        depths |= new
    return depths
