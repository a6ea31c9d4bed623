"""The kind `definitions`."""

from collections import Counter
from collections.abc import Sequence

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.lookup.definitions import Definition, similar_names
from vera.lookup.pages import count_generated, page_of
from vera.records import Hit, Page
from vera.references import definitions_named
from vera.store.view import View


def list_definitions(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    named = [
        each for each in definitions_named(views, arguments.query, deadline) if arguments.wants_symbol(each.symbol)
    ]
    found = [each for each in named if each.view.admits(each.file)]
    # A model's columns are defined nowhere but in a schema that a tool writes.
    in_schemas = (
        []
        if found
        else [each for each in named if each.symbol.kind == "field" and each.view.hides_as_generated(each.file)]
    )
    found += in_schemas
    # A namespace that many files open would bury the type of the same name under those files' whole text.
    openings = Counter(each.symbol.qualified_name for each in found if each.symbol.kind == "module")
    has_others = openings.total() < len(found)

    def is_aside(each: Definition) -> bool:
        return has_others and each.symbol.kind == "module" and openings[each.symbol.qualified_name] > 1

    found.sort(key=is_aside)
    similar = [] if found else similar_names(views, arguments.query)
    notices = [f"Similar names: {', '.join(similar)}."] if similar else []
    return page_of(
        found,
        arguments,
        lambda each: each.hit(arguments.compact or is_aside(each)),
        notices,
        0 if in_schemas else count_generated(named),
    )
