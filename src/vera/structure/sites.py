"""Lists of what was found at index time: env reads, routes and SQL."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.lookup.order import file_order
from vera.lookup.pages import count_generated, page_of
from vera.records import FileEntry, Hit, Page, Site
from vera.store.view import View
from vera.structure.hits import EnvHit, RouteHit, SqlHit, SubtypeHit

_PARAMETER = re.compile(r"[:{<\[(*]")


class FoundSite(NamedTuple):
    view: View
    file: FileEntry
    site: Site
    via: str | None = None  # of a subtype


def list_env_reads(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    reads = sites_of_kind(views, "env")
    wanted = arguments.query.strip().lower()
    exact = [each for each in reads if each.site.value.lower() == wanted] if wanted else []
    return page_of_sites(exact or [each for each in reads if wanted in each.site.value.lower()], arguments)


def list_routes(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    words = arguments.query.lower().split()
    routes = sites_of_kind(views, "route")
    found = [each for each in routes if all(word in each.site.value.lower() for word in words)]
    found = found or _routes_serving(words, routes)
    described = ((each, f"{each.site.value} {each.site.subject} {each.file.path}".lower()) for each in routes)
    return page_of_sites(found or [each for each, text in described if all(word in text for word in words)], arguments)


def list_statements(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    statements = sites_of_kind(views, "sql")
    wanted = " ".join(arguments.query.lower().split())
    holding = [each for each in statements if wanted in each.site.value.lower()]
    word = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)", re.IGNORECASE)
    return page_of_sites([each for each in holding if wanted and word.search(each.site.value)] or holding, arguments)


def sites_of_kind(views: Sequence[View], kind: str) -> list[FoundSite]:
    return in_order([FoundSite(view, file, site) for view in views for file, site in view.snapshot.sites(kind)])


def in_order(found: list[FoundSite]) -> list[FoundSite]:
    return sorted(found, key=lambda each: (file_order(each.view, each.file), each.site))


def page_of_sites(found: list[FoundSite], arguments: StructuralArguments) -> Page[Hit]:
    if arguments.symbol_type:
        symbols = (each.view.snapshot.outline(each.file).symbol_at(each.site.line) for each in found)
        found = [each for each, symbol in zip(found, symbols, strict=True) if arguments.wants_symbol(symbol)]
    shown = [each for each in found if each.view.admits(each.file)]
    return page_of(shown, arguments, _hit, generated_files=count_generated(found))


def _routes_serving(words: list[str], routes: list[FoundSite]) -> list[FoundSite]:
    """Those that fit most of a real URL. They are matched at its end, since a router may be mounted under a prefix."""
    if not words:
        return []
    *methods, url = words
    steps = re.split(r"[?#]", url)[0].strip("/").split("/")

    def fit(route: FoundSite) -> tuple[int, int]:
        """How many of its fixed steps match, and how many steps it has."""
        method, _, path = route.site.value.lower().partition(" ")
        parts = path.strip("/").split("/")
        if len(parts) > len(steps) or (methods and method not in (*methods, "any")):
            return 0, 0
        pairs = zip(reversed(parts), reversed(steps), strict=False)
        fixed = [part == step for part, step in pairs if not _PARAMETER.search(part)]
        return (len(fixed), len(parts)) if all(fixed) else (0, 0)

    best = max(map(fit, routes), default=(0, 0))
    return [each for each in routes if best[0] and fit(each) == best]


def _hit(found: FoundSite) -> Hit:
    view, file, site, via = found
    place = view.name, file, view.lines(file), site.line, site.end, view.snapshot.outline(file).symbol_at(site.line)
    match site.kind:
        case "route":
            method, _, route = site.value.partition(" ")
            return RouteHit.of(*place, line=site.line, method=method, route=route, handler=site.subject)
        case "env":
            return EnvHit.of(*place, line=site.line, variable=site.value)
        case "sql":
            return SqlHit.of(*place, line=site.line, statement=site.value)
    return SubtypeHit.of(*place, line=site.line, supertype=site.value, subtype=site.subject, via=via)
