"""The list of SQL statements, and what it shares with those of subtypes and env reads."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.graph.graph import Graph
from vera.lookup.order import file_order
from vera.lookup.pages import generated_among, page_of
from vera.records import FileEntry, Hit, Page, Site, Symbol
from vera.store.view import View
from vera.structure.hits import SqlHit, SubtypeHit


class FoundSite(NamedTuple):
    view: View
    file: FileEntry
    site: Site
    via: str | None = None  # of a subtype
    default: str | None = None  # of an env read

    @property
    def symbol(self) -> Symbol | None:
        return self.view.snapshot.outline(self.file).symbol_at(self.site.line)


def list_statements(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    statements = in_order(
        [FoundSite(view, *each) for view in views for each in Graph(view.snapshot, deadline).statements()]
    )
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
        found = [each for each in found if arguments.wants_symbol(each.symbol)]
    shown = [each for each in found if each.view.admits(each.file)]
    return page_of(shown, arguments, _hit, generated_files=generated_among(found))


def _hit(found: FoundSite) -> Hit:
    view, file, site, via, _ = found
    place = view.name, file, view.lines(file), site.line, site.end, found.symbol
    if site.kind == "sql":
        return SqlHit.of(*place, line=site.line, statement=site.value)
    return SubtypeHit.of(*place, line=site.line, supertype=site.value, subtype=site.subject, via=via)
