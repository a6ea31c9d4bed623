"""Paths to and between the functions that the user named."""

import heapq
from collections.abc import Collection

from vera.deadline import Deadline
from vera.trace.network import Network

MAX_VISITED = 300
MAX_CALLERS_TRIED = 6
MAX_STEPS_ABOVE, MAX_OTHER_CALLERS = 4, 2
UNCERTAIN_COST = 3


def path_between(network: Network, starts: Collection[int], ends: Collection[int], deadline: Deadline) -> list[int]:
    """Empty if there is none near enough. It searches from both sides, from the one with fewer to try first."""
    ahead, behind = list(starts), list(ends)
    seen_ahead, seen_behind, most = set(starts), set(ends), len(network.links_from) + MAX_VISITED
    while not (path := _cheapest(network, starts, ends)) and (ahead or behind):
        is_forward = not behind or 0 < len(ahead) <= len(behind)
        seen, found = seen_ahead if is_forward else seen_behind, list[int]()
        for number in ahead if is_forward else behind:
            if len(network.links_from) > most or deadline.stops_work():
                return _cheapest(network, starts, ends)
            found += [link.target for link in network.follow(number)] if is_forward else network.linked_callers(number)
        new = [each for each in dict.fromkeys(found) if each not in seen]
        seen.update(new)
        ahead, behind = (new, behind) if is_forward else (ahead, new)
    return path


def ways_in(network: Network, number: int, deadline: Deadline) -> list[int]:
    """One way from an entry down to a function, nearest first, and then a few of its other callers."""
    path = [number]
    while len(path) <= MAX_STEPS_ABOVE and not deadline.stops_work():
        if not (callers := [each for each in _callers(network, path[-1]) if each not in path]):
            break
        path.append(callers[0])
    return list(dict.fromkeys([*path, *_callers(network, number)[: 1 + MAX_OTHER_CALLERS]]))[1:]


def _callers(network: Network, number: int) -> list[int]:
    """The used and the certain first, then entries. What draws a component does not run its handlers."""
    callers = network.linked_callers(number, MAX_CALLERS_TRIED)
    doubts = {each: _doubt(network, each, number) for each in callers}
    return sorted((each for each in callers if not doubts[each][0]), key=doubts.__getitem__)


def _doubt(network: Network, caller: int, target: int) -> tuple[bool, ...]:
    edge = next(link.edge for link in network.links_from[caller] if link.target == target)
    _, flow, place = network.nodes[caller]
    is_its_own = place.file == network.nodes[target].place.file and place.file.language in ("tsx", "jsx")
    only_draws = edge.label == "renders" or (edge.via == "callback" and is_its_own)
    return only_draws, flow.is_unused(place), not edge.is_certain, not flow.entry(place).routes, edge.via == "callback"


def _cheapest(network: Network, starts: Collection[int], ends: Collection[int]) -> list[int]:
    queue, seen = [(0, [each]) for each in sorted(starts)], set[int]()
    while queue:
        cost, path = heapq.heappop(queue)
        if path[-1] in ends:
            return path
        for link in network.links_from.get(path[-1], ()) if path[-1] not in seen else ():
            heapq.heappush(queue, (cost + (1 if link.edge.is_certain else UNCERTAIN_COST), [*path, link.target]))
        seen.add(path[-1])
    return []


def below(network: Network, number: int) -> set[int]:
    """All that a function leads to, as far as the network has been followed."""
    found = [number]
    for each in found:
        found += [link.target for link in network.links_from.get(each, ()) if link.target not in found]
    return set(found)
