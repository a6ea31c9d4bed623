"""The types that extend or implement a type."""

import re
from collections.abc import Iterator, Sequence

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.lookup.names import last_name
from vera.lookup.symbols import files_using, symbols_named
from vera.records import Hit, Page, Site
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
    name = last_name(_TYPE_ARGUMENTS.sub("", arguments.query.strip()))
    spellings = [name] if name in by_supertype else [each for each in by_supertype if each.lower() == name.lower()]
    direct = [each for spelling in spellings for each in by_supertype[spelling]]
    direct = in_order([*direct, *_through_aliases(views, name, by_supertype, deadline)])
    direct = direct or in_order([each for view in views for each in deadline.checked(_by_method_names(view, name))])
    return page_of_sites([*direct, *_descendants(direct, by_supertype, deadline)], arguments)


def _through_aliases(
    views: Sequence[View], name: str, by_supertype: _BySupertype, deadline: Deadline
) -> Iterator[FoundSite]:
    for view in views:
        for file in deadline.checked(files_using(view.snapshot, name)):
            for imported in view.snapshot.names(file).imports:
                if last_name(imported.name) == name and imported.alias != name:
                    yield from (each for each in by_supertype.get(imported.alias, ()) if each.file is file)


def _by_method_names(view: View, name: str) -> Iterator[FoundSite]:
    """Where an interface need not be named, the types that have a method for each of its own."""
    snapshot = view.snapshot
    for home, interface in symbols_named(snapshot, name):
        language = languages()[home.language]
        if interface.kind != "interface" or not language.structural_types:
            continue
        members = (each for each in snapshot.outline(home).symbols if each.owner == interface.qualified_name)
        owners = [
            {
                (file.folder, symbol.owner)
                for file, symbol in symbols_named(snapshot, method)
                if symbol.name == method and languages()[file.language].family == language.family
            }
            for method in {each.name for each in members if each.kind == "method"}
        ]
        for folder, owner in set.intersection(*owners) if owners else ():
            for file, symbol in symbols_named(snapshot, owner):
                if file.folder == folder and symbol.name == owner and symbol.kind != "interface":
                    site = Site("supertype", symbol.line, symbol.line, name, owner)
                    yield FoundSite(view, file, site, via="its method names")


def _descendants(direct: list[FoundSite], by_supertype: _BySupertype, deadline: Deadline) -> Iterator[FoundSite]:
    """Names are all there is to go by, so a line is followed only through a name that one type has."""
    seen = set(map(_place, direct))
    queue = list(direct)
    for parent in deadline.checked(queue):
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


def _place(found: FoundSite) -> tuple[str | None, str, int]:
    return found.view.name, found.file.path, found.site.line
