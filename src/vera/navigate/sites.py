"""Lists of what was found at index time: env reads, routes, SQL and implementations."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vera.arguments import StructuralArguments
from vera.navigate.definitions import split_name
from vera.navigate.order import file_order
from vera.records import FileEntry, Hit, Page, Site
from vera.store.view import View
from vera.syntax.languages import languages

_PARAMETER = re.compile(r"[:{<\[(*]")


class _Found(NamedTuple):
    view: View
    file: FileEntry
    site: Site
    details: dict[str, str]


def list_env_reads(views: Sequence[View], arguments: StructuralArguments, deadline: float) -> Page:
    reads = _sites(views, "env", lambda site: {"variable": site.value})
    wanted = arguments.query.strip().lower()
    exact = [each for each in reads if each.site.value.lower() == wanted] if wanted else []
    return _page(exact or [each for each in reads if wanted in each.site.value.lower()], arguments)


def list_routes(views: Sequence[View], arguments: StructuralArguments, deadline: float) -> Page:
    def describe(site: Site) -> dict[str, str]:
        method, _, path = site.value.partition(" ")
        return {"method": method, "route": path, "handler": site.subject}

    words = arguments.query.lower().split()
    routes = _sites(views, "route", describe)
    found = [each for each in routes if all(word in each.site.value.lower() for word in words)]
    found = found or _routes_serving(words, routes)
    described = ((each, f"{each.site.value} {each.site.subject} {each.file.path}".lower()) for each in routes)
    return _page(found or [each for each, text in described if all(word in text for word in words)], arguments)


def list_statements(views: Sequence[View], arguments: StructuralArguments, deadline: float) -> Page:
    statements = _sites(views, "sql", lambda site: {"statement": site.value})
    wanted = " ".join(arguments.query.lower().split())
    holding = [each for each in statements if wanted in each.site.value.lower()]
    word = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)", re.IGNORECASE)
    return _page([each for each in holding if wanted and word.search(each.site.value)] or holding, arguments)


def list_implementations(views: Sequence[View], arguments: StructuralArguments, deadline: float) -> Page:
    """Direct subtypes, then theirs."""
    by_supertype: dict[str, list[_Found]] = {}
    for each in _sites(views, "supertype", lambda site: {"supertype": site.value, "subtype": site.subject}):
        by_supertype.setdefault(each.site.value, []).append(each)
    name = split_name(re.sub(r"[<\[].*", "", arguments.query.strip()))[-1]
    spellings = [name] if name in by_supertype else [each for each in by_supertype if each.lower() == name.lower()]
    direct = [each for spelling in spellings for each in by_supertype[spelling]]
    direct = _in_order([*direct, *_through_aliases(views, name, by_supertype)])
    direct = direct or _in_order([each for view in views for each in _by_method_names(view, name)])
    return _page([*direct, *_descendants(direct, by_supertype)], arguments)


def _routes_serving(words: list[str], routes: list[_Found]) -> list[_Found]:
    """Those that fit most of a real URL. They are matched at its end, since a router may be mounted under a prefix."""
    if not words:
        return []
    *methods, url = words
    steps = re.split(r"[?#]", url)[0].strip("/").split("/")

    def fit(route: _Found) -> tuple[int, int]:
        method, _, path = route.site.value.lower().partition(" ")
        parts = path.strip("/").split("/")
        if len(parts) > len(steps) or (methods and method not in (*methods, "any")):
            return 0, 0
        pairs = zip(reversed(parts), reversed(steps), strict=False)
        fixed = [part == step for part, step in pairs if not _PARAMETER.search(part)]
        return (len(fixed), len(parts)) if all(fixed) else (0, 0)

    best = max(map(fit, routes), default=(0, 0))
    return [each for each in routes if best[0] and fit(each) == best]


def _through_aliases(views: Sequence[View], name: str, by_supertype: dict[str, list[_Found]]) -> Iterator[_Found]:
    for view in views:
        for file in view.snapshot.files_using(name):
            for imported in view.snapshot.names(file).imports:
                if split_name(imported.name)[-1] == name and imported.alias != name:
                    yield from (each for each in by_supertype.get(imported.alias, ()) if each.file is file)


def _by_method_names(view: View, name: str) -> Iterator[_Found]:
    """Where an interface need not be named, the types that have a method for each of its own."""
    snapshot = view.snapshot
    for home, interface in snapshot.definitions(name):
        language = languages()[home.language]
        if interface.kind != "interface" or not language.structural_types:
            continue
        members = (each for each in snapshot.outline(home).symbols if each.owner == interface.qualified_name)
        owners = [
            {
                (file.path.rpartition("/")[0], symbol.owner)
                for file, symbol in snapshot.definitions(method)
                if symbol.name == method and languages()[file.language].family == language.family
            }
            for method in {each.name for each in members if each.kind == "method"}
        ]
        for folder, owner in set.intersection(*owners) if owners else ():
            for file, symbol in snapshot.definitions(owner):
                if file.path.rpartition("/")[0] == folder and symbol.name == owner and symbol.kind != "interface":
                    site = Site("supertype", symbol.line, symbol.line, name, owner)
                    yield _Found(view, file, site, {"supertype": name, "subtype": owner, "via": "its method names"})


def _descendants(direct: list[_Found], by_supertype: dict[str, list[_Found]]) -> Iterator[_Found]:
    """Names are all there is to go by, so a line is followed only through a name that one type has."""
    seen = {(each.file.path, each.site.line) for each in direct}
    queue = list(direct)
    for parent in queue:
        name = split_name(parent.site.subject)[-1]
        if name not in by_supertype:
            continue
        homes = {file.id for file, symbol in parent.view.snapshot.definitions(name) if symbol.name == name}
        for child in by_supertype[name]:
            is_same_family = languages()[child.file.language].family == languages()[parent.file.language].family
            is_this_one = len(homes) == 1 or child.file is parent.file
            if is_same_family and is_this_one and (child.file.path, child.site.line) not in seen:
                seen.add((child.file.path, child.site.line))
                queue.append(child)
                yield child._replace(details=child.details | {"via": name})


def _sites(views: Sequence[View], kind: str, describe: Callable[[Site], dict[str, str]]) -> list[_Found]:
    found = [_Found(view, file, site, describe(site)) for view in views for file, site in view.snapshot.sites(kind)]
    return _in_order(found)


def _in_order(found: list[_Found]) -> list[_Found]:
    return sorted(found, key=lambda each: (file_order(each.view, each.file), each.site))


def _page(found: list[_Found], arguments: StructuralArguments) -> Page:
    found = [each for each in found if each.file.id in each.view.files]
    if arguments.symbol_type:
        symbols = (each.view.snapshot.outline(each.file).symbol_at(each.site.line) for each in found)
        found = [each for each, symbol in zip(found, symbols, strict=True) if arguments.wants_symbol(symbol)]
    return Page(list(map(_hit, found[arguments.offset :][: arguments.limit])), arguments.offset, len(found))


def _hit(found: _Found) -> Hit:
    view, file, site, details = found
    symbol = view.snapshot.outline(file).symbol_at(site.line)
    return view.hit(file, view.lines(file), site.line, site.end, symbol, line=site.line, details=details)
