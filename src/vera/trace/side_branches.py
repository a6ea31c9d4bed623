"""Functions that may match a question and are no step of its flow."""

import re

from vera.search.clutter import is_accessor
from vera.search.paths import name_parts
from vera.search.query import Query
from vera.syntax.log_calls import is_log_call
from vera.trace.chances import Evidence
from vera.trace.network import HOPS, Link, Network
from vera.trace.wording import IN_FOLDER

MANY_USERS = 10  # files
_ASKS_ABOUT_LOGS = re.compile(r"(?i)\blog(?:s|ged|ger|ging)?\b(?! (?:in|out)\b)")
_ASKS_ABOUT_FAILURES = re.compile(r"(?i)\b(?:fail|error|exception|retr[yi]|roll(?:s|ed)? ?back|reject|invalid|wrong)")


def is_a_step(network: Network, evidence: Evidence, query: Query, number: int) -> bool:
    """Not a getter, a logger, an error's handler, everyone's helper, a rival implementation or dead code."""
    file, flow, place = network.nodes[number]
    name = f"{place.symbol.owner.rpartition('.')[2]}.{place.symbol.name}".lstrip(".")
    ways_in = [link for link in network.links if link.target == number]
    if is_log_call(f"{name}(") or file.facts.stem in ("log", "logger", "logging"):
        return bool(_ASKS_ABOUT_LOGS.search(query.text))
    if is_accessor(file, place.symbol) and not any(link.edge.via in HOPS for link in ways_in):
        return bool(flow.entry(place).routes)
    if ways_in and all(link.is_aside for link in ways_in) and not _ASKS_ABOUT_FAILURES.search(query.text):
        return False
    if ways_in and all(_has_a_better_sibling(network, evidence, link) for link in ways_in):
        return False
    is_named = evidence.own["name_in_query"][number] > 0
    # Users are counted by the word, which says little about a name such as `run`.
    users = network.user_counts()[number] if len(name_parts(place.symbol.name)) > 1 else 0
    if not is_named and max(len(ways_in), users) > MANY_USERS and not any(each.edge.label for each in ways_in):
        return False
    return not flow.is_unused(place) or _may_be_an_entry(network, number)


def _has_a_better_sibling(network: Network, evidence: Evidence, link: Link) -> bool:
    """Of the implementations that one call may run, the question names another by its type or its folder."""
    if not link.edge.label.startswith("implements"):
        return False
    siblings = [each.target for each in network.links_from[link.source] if each.edge == link.edge]
    in_homes = evidence.held[[each for each in siblings if each < len(evidence.held)]] >= IN_FOLDER
    telling = in_homes.sum(axis=0) == 1  # the terms that tell one from the others
    return bool(telling.any() and not (evidence.held[link.target][telling] >= IN_FOLDER).any())


def _may_be_an_entry(network: Network, number: int) -> bool:
    """Nothing in a repository calls its library's or its client's first function. No used one does the same, though."""
    links = network.follow(number)
    targets = {link.target for link in links}
    rivals = {link.source for link in network.links if link.target in targets} - targets - {number}
    if not links or any(not flow.is_unused(place) for _, flow, place in map(network.nodes.__getitem__, rivals)):
        return False
    return any(link.edge.via in HOPS for link in links) or not any(flow.graph.routes.all() for flow in network.flows)
