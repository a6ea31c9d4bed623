"""The list of environment reads, those of one variable together."""

from collections.abc import Sequence

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.graph.graph import Graph
from vera.lookup.pages import generated_among, page_of
from vera.records import Hit, Page
from vera.store.view import View
from vera.structure.hits import EnvHit
from vera.structure.sites import FoundSite, in_order

MAX_LISTED = 1000


def list_env_reads(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    by_view = ((view, read) for view in views for read in Graph(view.snapshot, deadline).env_reads())
    reads = in_order([FoundSite(view, read.file, read.site, default=read.default) for view, read in by_view])
    wanted = arguments.query.strip().lower()
    exact = [each for each in reads if each.site.value.lower() == wanted] if wanted else []
    found = exact or [each for each in reads if wanted in each.site.value.lower()]
    found = [each for each in found if not arguments.symbol_type or arguments.wants_symbol(each.symbol)]
    by_variable: dict[str, list[FoundSite]] = {}
    for each in (each for each in found if each.view.admits(each.file)):
        by_variable.setdefault(each.site.value, []).append(each)
    together = [each for same in by_variable.values() for each in same]
    return page_of(together, arguments, _hit, generated_files=generated_among(found), listed=MAX_LISTED)


def _hit(read: FoundSite) -> Hit:
    view, file, site, _, default = read
    place = view.name, file, view.lines(file), site.line, site.end, read.symbol
    return EnvHit.of(*place, line=site.line, variable=site.value, default=default)
