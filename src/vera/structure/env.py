"""The list of environment reads, those of one variable together."""

from collections.abc import Sequence
from functools import cache

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.lookup.pages import generated_among, page_of
from vera.records import FileEntry, Hit, Page
from vera.references import env_reads
from vera.store.view import View
from vera.structure.hits import EnvHit
from vera.structure.sites import FoundSite, in_order
from vera.syntax.defaults import default_of
from vera.syntax.trees import FileTree

MAX_LISTED = 1000


def list_env_reads(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    by_view = ((view, read) for view in views for read in env_reads(view.snapshot, deadline))
    reads = in_order([FoundSite(view, read.file, read.site, key_offset=read.key_offset) for view, read in by_view])
    wanted = arguments.query.strip().lower()
    exact = [each for each in reads if each.site.value.lower() == wanted] if wanted else []
    found = exact or [each for each in reads if wanted in each.site.value.lower()]
    found = [each for each in found if not arguments.symbol_type or arguments.wants_symbol(each.symbol)]
    by_variable: dict[str, list[FoundSite]] = {}
    for each in (each for each in found if each.view.admits(each.file)):
        by_variable.setdefault(each.site.value, []).append(each)
    named = {view.name: view for view in views}

    @cache
    def tree_of(repository: str | None, file: FileEntry) -> FileTree:
        return FileTree(file, named[repository].lines(file))

    def hit(read: FoundSite) -> Hit:
        view, file, site, _, key_offset = read
        tree = tree_of(view.name, file)
        default = None if deadline.stops_work() else default_of(tree, site.line, site.value, key_offset)
        place = view.name, file, tree.lines, site.line, site.end, read.symbol
        return EnvHit.of(*place, line=site.line, variable=site.value, default=default)

    together = [each for same in by_variable.values() for each in same]
    return page_of(together, arguments, hit, generated_files=generated_among(found), listed=MAX_LISTED)
