"""The uses that a change left behind. Each module compares the two `Sides` of a change for one kind of them."""

from functools import partial
from itertools import chain

from vera.impact.breaks.arguments import misfit_calls
from vera.impact.breaks.interfaces import unmet_interfaces
from vera.impact.breaks.keys import one_sided_keys
from vera.impact.breaks.names import stale_names
from vera.impact.breaks.routes import stale_requests
from vera.impact.breaks.serialised import stale_readers
from vera.impact.breaks.sides import Break, Sides
from vera.impact.breaks.values import unsuited_values
from vera.impact.breaks.variables import one_sided_variables

__all__ = ["Break", "Sides", "find_breaks"]

_FINDERS = (
    stale_names,
    misfit_calls,
    unmet_interfaces,
    unsuited_values,
    stale_requests,
    stale_readers,
    one_sided_keys,
    one_sided_variables,
)


def find_breaks(sides: Sides) -> list[Break]:
    """One for each line and subject, the certain ones first."""
    found = sides.deadline.gather(chain.from_iterable(find(sides) for find in _FINDERS))
    first: dict[object, Break] = {}
    # An import of a file that is gone stands for those of its names.
    imports = {each.edge[:2] for each in found if each.subject.name == each.subject.file_path}
    found = [each for each in found if each.edge[:2] not in imports or each.subject.name == each.subject.file_path]
    for each in sorted(map(partial(_unless_expected, sides), found), key=lambda each: not each.edge.is_certain):
        first.setdefault((each.edge.file.path, each.edge.line, each.subject), each)
    return list(first.values())


def _unless_expected(sides: Sides, found: Break) -> Break:
    """The compiler may have been told to accept the line."""
    above = sides.after.table.code(found.edge.file).lines[max(0, found.edge.line - 2)]
    is_silenced = b"@ts-expect-error" in above or b"@ts-ignore" in above
    return found._replace(edge=found.edge._replace(is_certain=False)) if is_silenced else found
