"""The texts that name a place outright: a function, `path:line` or a route."""

import re

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.records import without_stand_ins
from vera.graph.frameworks.urls import routes_for_url, url_in
from vera.graph.subject import definitions_meant
from vera.trace.network import Network

MAX_MEANINGS = 20
MAX_NAME_LENGTH = 400
_PLACE = re.compile(r"[^:\n]+\.\w+:\d+(?:-\d+)?")


def named_by(text: str, network: Network, deadline: Deadline) -> list[int]:
    """The nodes that a text may mean. None, if it is only words."""
    text = text.strip().strip("`")
    if len(text) > MAX_NAME_LENGTH:
        return []
    method, url = url_in(text)
    is_a_url = bool(method and "/" in url) or url.startswith(("/", "http://", "https://"))
    is_a_line = bool(_PLACE.fullmatch(text))
    found = _functions(text, network, deadline) if is_a_line or " " not in text else []
    if not found and is_a_line and not is_a_url:
        raise VeraError(
            f"No indexed function holds {text!r}.", "Give a line inside a function, or the function's name."
        )
    if not found and is_a_url and not (found := _handlers(method, url, network)):
        remedy = "Check it against the list of routes, or say it in words."
        raise VeraError(f"No function of this repository serves {text!r}.", remedy)
    numbers = (network.add(repository, place, is_named=True) for repository, place in found[:MAX_MEANINGS])
    return list(dict.fromkeys(each for each in numbers if each is not None))


def _functions(text: str, network: Network, deadline: Deadline) -> list[tuple[int, Place]]:
    views = [flow.view for flow in network.flows]
    definitions = definitions_meant(views, text.removesuffix("()"), deadline)
    meant = [(views.index(view), Place(file, symbol)) for view, file, symbol in definitions]
    meant = [each for each in meant if network.flows[each[0]].graph.runs(each[1])]
    found = [(number, each) for number, place in meant for each in network.flows[number].running(place)] or meant
    found = [each for each in found if views[each[0]].admits(each[1].file)] or found
    in_source = [each for each in found if each[1].file.scope == "source"]
    return in_source or ([] if re.fullmatch("[a-z]+", text) else found)


def _handlers(method: str, url: str, network: Network) -> list[tuple[int, Place]]:
    found = []
    for repository, flow in enumerate(network.flows):
        routes = without_stand_ins(flow.graph.routes.all())
        stated = [each for each in routes if each.path == url and each.accepts(method)]
        sure, possible = (stated, []) if stated else routes_for_url(routes, method, url)
        handlers = (each for route in sure or possible for each in flow.graph.handlers.of(route, method))
        found += [(repository, each) for each in handlers if flow.graph.runs(each)]
    return found
