"""An impact for an agent: the breaks and the change, the commands, and then a few entries of each other list."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from vera.arguments import ReferenceArguments
from vera.impact.records import Impact
from vera.render.budget import largest_count
from vera.render.impact.review import PREDICTION, Review, Row
from vera.render.text import fenced, one_line

COMMANDS_SHARE_OF_BUDGET = 0.4
FIRST_ENTRIES = 4  # of each list, unless a limit is stated


def as_text(found: Impact, arguments: ReferenceArguments, budget: int) -> str:
    """An offset counts the rows of the change, and then the same run of entries in each other list."""
    title, review = one_line(found.change.title), Review(found, str)
    if not (files := found.change.files):
        return f"Nothing changed ({title}). To ask about committed work give since or base, or name files or symbols."
    head = f"Change ({title}) of {len(files):,} file{'s' * (len(files) > 1)}"
    if all(each.is_cosmetic for each in files):
        return f"{head}. Only comments or format changed, so no symbol did."
    rows, start = review.changes(), arguments.offset
    lists = {
        "Routes reached": review.routes(),
        "Callers": review.callers(arguments.depth),
        "May need to change too": review.related(),
    }
    end = len(rows) + max(map(len, lists.values()))
    if start and start >= end:
        return f"Nothing at offset {start}: the last is {end - 1:,}."

    def text(stop: int, *, with_tests: bool = True) -> str:
        entries = slice(max(0, start - len(rows)), max(0, stop - len(rows)))
        parts = [f"{head}: {review.verdict()}.", *_rows(rows[start:stop])]
        parts += () if start else _tests(found, review, budget, with_tests=with_tests)
        parts += (line for name, each in lists.items() for line in _list(name, each, entries))
        return "\n".join([*parts, PREDICTION + f" Next: offset={stop}" * (stop < end)])

    count = arguments.limit if start or "limit" in arguments.stated else FIRST_ENTRIES
    most = min(end, max(start, len(rows)) + count) - start
    with_tests = len(text(len(rows))) <= budget
    shown = largest_count(most, lambda count: len(text(start + count, with_tests=with_tests)) <= budget)
    return text(start + shown, with_tests=with_tests)


def _rows(rows: Sequence[Row]) -> Iterator[str]:
    for section, in_section in groupby(rows, attrgetter("section")):
        yield f"{section}:"
        for entry, in_entry in groupby(in_section, attrgetter("entry")):
            yield from [one_line(f"- {entry}")] * bool(entry)
            for problem, alike in groupby(in_entry, attrgetter("problem")):
                yield from [one_line(f"  {problem}:")] * bool(problem)
                yield from (one_line(f"{'    ' if problem else '- '}{each.text}") for each in alike)


def _tests(found: Impact, review: Review, budget: int, *, with_tests: bool) -> Iterator[str]:
    commands, room = found.tests.commands, int(budget * COMMANDS_SHARE_OF_BUDGET)
    shown = largest_count(len(commands), lambda count: len("\n".join(commands[:count])) <= room)
    if commands and len(commands[0]) > room:
        yield f"Commands: {len(commands):,}, too long to show here. `vera impact --json` has them."
    elif commands:
        yield "Run, from the repository's top:\n" + fenced("sh", "\n".join(commands[:shown]))
        yield from [f"and {len(commands) - shown:,} more, which `vera impact --json` has"] * (shown < len(commands))
    yield from filter(None, [one_line(review.doubt())])
    if with_tests and (tests := review.tests()):
        yield "Tests that this runs:" if commands else "Tests, for which Vera found no runner:"
        yield from (one_line(f"- {each}") for each in tests)


def _list(title: str, entries: Sequence[str], page: slice) -> Iterator[str]:
    if shown := entries[page]:
        yield (
            f"{title} ({page.start + 1}-{page.start + len(shown)} of {len(entries):,}):"
            if len(shown) < len(entries)
            else f"{title}:"
        )
        yield from (one_line(f"- {each}") for each in shown)
