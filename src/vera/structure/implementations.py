"""The types that extend or implement a type."""

import re
from collections.abc import Iterator, Sequence

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.graph import Graph
from vera.graph.languages import dialect_of
from vera.graph.subject import definitions_meant
from vera.lookup.definitions import Definition
from vera.lookup.names import last_name
from vera.lookup.symbols import files_using, symbols_named
from vera.records import NAMESPACE_KINDS, Hit, Page, Site
from vera.store.view import View
from vera.structure.sites import FoundSite, in_order, page_of_sites, sites_of_kind
from vera.syntax.languages import languages

_TYPE_ARGUMENTS = re.compile(r"[<\[].*")
_BySupertype = dict[str, list[FoundSite]]


def list_implementations(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    """Direct subtypes, then theirs."""
    by_supertype: _BySupertype = {}
    for each in sites_of_kind(views, "supertype"):
        by_supertype.setdefault(each.site.value, []).append(each)
    query = _TYPE_ARGUMENTS.sub("", arguments.query.strip())
    name = last_name(query)
    spellings = [name] if name in by_supertype else [each for each in by_supertype if each.lower() == name.lower()]
    direct = [each for spelling in spellings for each in by_supertype[spelling]]
    direct += _through_aliases(views, name, by_supertype, deadline)
    evaluators = {view.name: Graph(view.snapshot, deadline).evaluator for view in views}
    meant = [each for each in definitions_meant(views, query, deadline) if each.symbol.kind in NAMESPACE_KINDS]
    if query != name:
        direct = [each for each in direct if _extends_one_of(each, meant, evaluators[each.view.name])]
    by_subtype = {_subtype(each): each for each in direct}
    for interface in meant:
        language = languages()[interface.file.language]
        if dialect_of(interface.file).has_implicit_interfaces or (language.structural_types and not direct):
            for found in _implicit(interface, evaluators[interface.view.name]):
                direct += [found] if by_subtype.setdefault(_subtype(found), found) is found else []
    direct = in_order(direct)
    return page_of_sites([*direct, *_descendants(direct, by_supertype, deadline)], arguments)


def _through_aliases(
    views: Sequence[View], name: str, by_supertype: _BySupertype, deadline: Deadline
) -> Iterator[FoundSite]:
    for view in views:
        for file in deadline.in_time(files_using(view.snapshot, name)):
            for imported in view.snapshot.names(file).imports:
                if last_name(imported.name) == name and imported.alias != name:
                    yield from (each for each in by_supertype.get(imported.alias, ()) if each.file is file)


def _extends_one_of(found: FoundSite, meant: Sequence[Definition], evaluator: Evaluator) -> bool:
    """In doubt it does."""
    supertype = evaluator.types.supertype(found.file, found.site)
    places = {Place(each.file, each.symbol) for each in meant if each.view is found.view}
    return not supertype.is_certain or not places or not places.isdisjoint(supertype.places)


def _implicit(interface: Definition, evaluator: Evaluator) -> Iterator[FoundSite]:
    """Where an interface need not be named, the types that have a method for each of its own."""
    view, home, symbol = interface
    for file, subtype in evaluator.subtypes.implementers(Place(home, symbol)):
        site = Site("supertype", subtype.line, subtype.line, symbol.name, subtype.name)
        yield FoundSite(view, file, site, via="its method names")


def _descendants(direct: list[FoundSite], by_supertype: _BySupertype, deadline: Deadline) -> Iterator[FoundSite]:
    """Names are all there is to go by, so a line is followed only through a name that one type has."""
    seen = set(map(_place, direct))
    queue = list(direct)
    for parent in deadline.in_time(queue):
        name = last_name(parent.site.subject)
        if name not in by_supertype:
            continue
        homes = {file.path for file, symbol in symbols_named(parent.view.snapshot, name) if symbol.name == name}
        for child in by_supertype[name]:
            is_same_family = languages()[child.file.language].family == languages()[parent.file.language].family
            is_this_one = len(homes) == 1 or child.file is parent.file
            if is_same_family and is_this_one and _place(child) not in seen:
                seen.add(_place(child))
                queue.append(child)
                yield child._replace(via=name)


def _subtype(found: FoundSite) -> tuple[str | None, str, str]:
    return found.view.name, found.file.folder, found.site.subject


def _place(found: FoundSite) -> tuple[str | None, str, int]:
    return found.view.name, found.file.path, found.site.line
