"""Follow the graph from the likeliest functions, a round at a time, until the flow's surroundings are known."""

from collections.abc import Sequence

import numpy as np

from vera.deadline import Deadline
from vera.search.corpus import Column
from vera.trace.chances import Evidence, chances
from vera.trace.network import HOPS, Network
from vera.trace.wording import Wording

# In each round, how many more functions are asked what they hand over to, and how many who hands over to them
ROUNDS = ((12, 4), (12, 4), (10, 3), (8, 2), (6, 0))
CALLERS_FOLLOWED = 2
LIKELY_NODES = 10  # what one of these hands over to needs no other caller


def explore(
    network: Network, wording: Wording, named: Sequence[int], deadline: Deadline, *, is_needed: bool
) -> Evidence:
    for number in deadline.in_time([*named, *wording.leads]):
        network.follow(number)
    asked: list[int] = []
    for forward, backward in deadline.in_time(ROUNDS if is_needed and network.nodes else ()):
        likely = chances(_evidence(network, wording, named))
        for number in asked:
            for caller in _likeliest(likely, network.callers[number])[:CALLERS_FOLLOWED]:
                network.follow(caller)
        order = _likeliest(likely, range(len(likely)))
        for number in deadline.in_time([each for each in order if each not in network.links_from][:forward]):
            network.follow(number)
        reached = {link.target for each in order[:LIKELY_NODES] for link in network.links_from.get(each, ())}
        asked = [each for each in order if each not in network.callers and each not in reached][:backward]
        asked = list(deadline.in_time(asked))
        for number in asked:
            network.look_back(number)
    return _evidence(network, wording, named)


def _likeliest(likely: Column, numbers: Sequence[int]) -> list[int]:
    return sorted(numbers, key=lambda number: -round(float(likely[number]), 6))


def _evidence(network: Network, wording: Wording, named: Sequence[int]) -> Evidence:
    own, nodes, links = wording.signals(), network.nodes, network.links
    sources, targets = (np.array([link[end] for link in links], np.intp) for end in (0, 1))
    users = np.maximum(np.bincount(targets, minlength=len(nodes)), network.user_counts())
    of_links = {
        "hop": [link.edge.via in HOPS for link in links],
        "callback": [link.edge.via == "callback" for link in links],
        "guard": [link.edge.label == "guard" for link in links],
        "aside": [link.is_aside for link in links],
        "uncertain": [not link.edge.is_certain for link in links],
        "same_file": [nodes[link.source].file is nodes[link.target].file for link in links],
        "fan_in": np.log(np.maximum(1, users[targets])),
        "fan_out": np.log(np.bincount(sources, minlength=len(nodes))[sources]),
    }
    signals = {name: np.asarray(column, float) for name, column in of_links.items()}
    return Evidence(own, signals, sources, targets, wording.held, wording.importance, wording.of_stages(), list(named))
