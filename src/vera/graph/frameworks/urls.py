"""Which routes a URL reaches. Every framework's spelling of a parameter is understood everywhere."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import re2

from vera.graph.evaluator.constants import UNKNOWN_PART
from vera.graph.frameworks.records import Route

MAX_URL_STEPS = 40
HOLE = "\x00"  # in a URL, a part that only the running program knows
# How much a step of a route says. The most specific route wins, step by step from the left.
REST, ANY_WORD, TYPED, PARTLY_FIXED, FIXED = range(5)
_GROUP = r"\((?:\\.|[^()\\]|\((?:\\.|[^()\\]|\([^()]*\))*\))*\)"
_PIECE = re.compile(
    r"(?P<unknown>\{\?[\w.]*\})"
    r"|\{[\w.]+=(?P<template>[^{}]*[/*][^{}]*)\}"
    r"|(?P<maybe_rest>/?(?:\[\[\.\.\.\w+\]\]|:\w+\*|\{\w*\.\.\.\}|\{\*\*?\w+\}|<\w+\.\.>|\{/\*\w+\})|/\*{1,2}\w*$)"
    r"|(?P<rest>\[\.\.\.\w*\]|<path:\w+>|\{\w+:path\}|:\w+\+|\*\*|\*\w+|\.[*+])"
    r"|(?P<optional>/(?::\w+\?|\{\w+(?::\w+)?\?\}|\{\w+=[^{}/*]*\}|\[\[\w+\]\]|\{/:\w+\})|\{/:\w+\})"
    r"|(?P<end>\{\$\})"
    r"|<(?:(?P<converter>\w+)(?:\([^()]*\))?:)?\w+>"
    r"|\{[\w.-]+(?::\s*(?P<constraint>(?:[^{}]|\{[\d,]+\})+)|<(?P<requirement>[^<>]+)>)?\}"
    rf"|(?<![\w}}]):[A-Za-z_]\w*(?P<inline>(?!\([/.]){_GROUP})?|\[[A-Za-z_][\w=]*\](?![*+{{])|\*"
    r"|(?P<maybe>\((?=[/.]:?[\w*:]|:)|\[(?=/))"
    rf"|(?P<regex>(?:{_GROUP}|\[[^\]]+\]|\\[dwS])(?:[?*+]|\{{[\d,]+\}})?)"
    r"|(?P<close>[)\]])|(?P<slash>/\??)|\\?(?P<fixed>.)",
    re.DOTALL,
)
_TYPES = {"int": r"-?\d+", "long": r"-?\d+", "float": r"[\d.]+", "uuid": "[0-9a-f-]{32,36}", "guid": "[0-9a-f-]{32,36}"}
_SIMPLE_PIECES = {
    "unknown": (REST, ".*"),
    "rest": (REST, ".+"),
    "optional": (ANY_WORD, "(?:/[^/]+)?"),
    "word": (ANY_WORD, "[^/]+"),
    "end": (FIXED, ""),
    "slash": (FIXED, "/"),
    "maybe": (FIXED, "(?:"),
    "close": (FIXED, ")?"),
}
_REQUEST = re.compile(r"(?i)(?:(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|WEBSOCKET)\s+(?=\S+$)|(?=\S*/))(\S+)")
_ADDRESS = re.compile(r"^(?:\w+:)?//([^/?#]*)")
_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.case_sensitive = False


class Shape(NamedTuple):
    regex: str
    ranks: tuple[int, ...]
    fixed_steps: tuple[str, ...]  # that every URL of the route has


class Matcher:
    def __init__(self, routes: Sequence[Route]) -> None:
        self._by_step: dict[str, list[Route]] = defaultdict(list)
        self.by_name: dict[str, list[Route]] = defaultdict(list)
        for route in routes:
            self._by_step[max(shape_of(route.path).fixed_steps, key=len, default="")].append(route)
            self.by_name[route.name].append(route)
        self._routes = routes

    def exactly(self, method: str, path: str) -> list[Route]:
        """The most specific of those that match all of a path."""
        steps = set(re.split("[/.]", path.lower())) | set(path.lower().split("/"))
        candidates = (route for step in sorted(steps) for route in self._by_step.get(step, ()))
        return _most_specific([each for each in candidates if each.accepts(method) and _matches(each.path, path)])

    def under_a_prefix(self, method: str, path: str) -> list[Route]:
        """Those that match the path's end, since a router may be mounted in a way that is not seen."""
        steps = path.split("/")[:MAX_URL_STEPS]
        endings = ("/" + "/".join(steps[start:]) for start in range(2, len(steps)))
        return next(filter(None, (list(filter(is_telling, self.exactly(method, each))) for each in endings)), [])

    def after_a_base(self, method: str, path: str) -> list[Route]:
        """Those whose own end the path is, as it is for a client with a base URL."""
        first = path.split("/")[1] if "/" in path else ""
        found: dict[int, list[Route]] = defaultdict(list)
        for route in self._routes if first and HOLE not in first else ():
            base, slash, _ = f"{route.path.lower()}/".partition(f"/{first.lower()}/")
            is_fixed = base and all(rank == FIXED for rank in shape_of(base).ranks)
            if slash and is_fixed and route.accepts(method) and _matches(route.path, base + path):
                found[base.count("/")].append(route)
        return _most_specific(found[min(found)]) if found else []


def split_url(url: str) -> tuple[str, str]:
    """Its host, and its path with `HOLE` for each unknown part."""
    url = UNKNOWN_PART.sub(HOLE, url)
    address = _ADDRESS.match(url)
    path = re.split(r"[?#]", url[address.end() if address else 0 :])[0]
    return address[1] if address else "", path if path.startswith(("/", HOLE)) else f"/{path}"


def is_telling(route: Route) -> bool:
    """Whether it has a fixed part, so that a match says something."""
    return max(shape_of(route.path).ranks, default=FIXED) >= PARTLY_FIXED


def is_wholly_known(route: Route, path: str) -> bool:
    """Whether a path matches with nothing in the place of the route's unknown parts."""
    return _matches(re.sub("/+", "/", UNKNOWN_PART.sub("", route.path)), path)


@lru_cache(20_000)
def shape_of(path: str) -> Shape:
    regex, depth = [], 0
    steps: list[list[tuple[int, str]]] = [[]]
    for kind, rank, pattern in _pieces(path.replace("/(:", "(/:")):
        if kind == "close" and not depth:
            continue
        depth += (kind == "maybe") - (kind == "close")
        regex.append(pattern)
        if kind in ("slash", "optional", "maybe_rest") and not depth:
            steps.append([])
        if kind not in ("slash", "end", "maybe", "close") and not depth:
            steps[-1].append((rank, pattern))
    steps = [step for step in steps if step]
    fixed = ("".join(text[-1] for _, text in step).lower() for step in steps if min(step)[0] == FIXED)
    ranks = (PARTLY_FIXED if max(step)[0] == FIXED > min(step)[0] else min(step)[0] for step in steps)
    return Shape("".join(regex).removesuffix("/") + ")?" * depth + "/?", tuple(ranks), tuple(fixed))


def _pieces(path: str) -> Iterator[tuple[str, int, str]]:
    """Each with its rank and its regex."""
    for found in _PIECE.finditer(path):
        match kind := found.lastgroup or "word":
            case "template":
                yield from _pieces(found[kind].replace("**", "{rest:path}").replace("*", "{id}"))
            case "fixed":
                yield kind, FIXED, re.escape(found[kind])
            case "converter" | "constraint" | "requirement" | "inline" | "regex":
                yield _typed(kind, found[kind])
            case "maybe_rest":
                yield kind, REST, "(?:/.*)?" if "/" in found[0] else ".*"
            case _:
                yield kind, *_SIMPLE_PIECES[kind]


def _typed(kind: str, constraint: str) -> tuple[str, int, str]:
    name = constraint.partition(":")[0]
    if name.isidentifier():
        return (kind, TYPED, f"(?:{_TYPES[name]}|{HOLE})") if name in _TYPES else (kind, ANY_WORD, "[^/]+")
    pattern = re.sub(r"\(\?P?<\w+>", "(?:", constraint)
    if not _compiled(pattern):
        return kind, ANY_WORD, "[^/]+"
    rank = REST if re.search(r"(?<![\\\[])\.[*+]", pattern) else ANY_WORD if "[^/" in pattern else TYPED
    return kind, rank, f"(?:{pattern}|{HOLE})"


def _matches(route_path: str, path: str) -> bool:
    pattern = _compiled(re.sub(r"^/\.\*", ".*", shape_of(route_path).regex))
    return bool(pattern and pattern.fullmatch(path.encode(errors="replace")))


@lru_cache(2000)
def _compiled(pattern: str) -> Any:
    """RE2 runs a route's own regex in linear time. None for one that it doesn't support."""
    try:
        return re2.compile(pattern.encode(errors="replace"), _OPTIONS)
    except re2.error:
        return None


def _most_specific(routes: list[Route]) -> list[Route]:
    """With those that are tried before them. Only the running program knows whether these pass a request on."""
    # A route that ends with the URL says more than one that may go on.
    ranks = [(*shape_of(each.path).ranks, TYPED) for each in routes]
    best = max(ranks, default=None)
    found = [each for each, rank in zip(routes, ranks, strict=True) if rank == best]
    in_order = (each for each, rank in zip(routes, ranks, strict=True) if each.is_tried_in_order and REST not in rank)
    earlier = [each for each in in_order if all(each.file == own.file and each.line < own.line for own in found)]
    return [*earlier, *found]


def url_in(text: str) -> tuple[str, str]:
    """The method and the URL, if a text is a URL or a path with or without a method."""
    found = _REQUEST.fullmatch(text)
    return ((found[1] or "").upper(), found[2]) if found else ("", "")


def routes_for_url(routes: Sequence[Route], method: str, url: str) -> tuple[list[Route], list[Route]]:
    """Those that serve all of a URL by some fixed part of theirs, and else those that may serve it."""
    matcher, path = Matcher(routes), split_url(url)[1]
    exact = matcher.exactly(method, path)
    if telling := list(filter(is_telling, exact)):
        return telling, []
    return [], exact or matcher.under_a_prefix(method, path) or matcher.after_a_base(method, path)
