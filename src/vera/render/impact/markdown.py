"""An impact as a comment on a pull request. Whatever comes from the repository stands in a code span."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from vera.impact.records import Impact
from vera.render.budget import largest_count
from vera.render.impact.review import PREDICTION, Review, Row
from vera.render.text import fenced, one_line

MAX_CHARS = 60_000  # GitHub takes 65,536
MAX_ENTRIES = 15


def as_markdown(found: Impact, notices: Sequence[str]) -> str:
    review, files = Review(found, _code), found.change.files
    title = f"### Impact of {_code(found.change.title)}"
    notes = [f"> {_code(each)}" for each in notices]
    if all(each.is_cosmetic for each in files):
        return "\n\n".join([f"{title}: {'only comments or format' if files else 'nothing'} changed", *notes])
    rows, commands = review.changes(), "\n".join(found.tests.commands)
    tests = [fenced("sh", commands) * bool(commands), review.doubt(), _bullets(review.tests())]
    lists = {
        "Routes reached": review.routes(),
        "Callers": review.callers(1),
        "May need to change too": review.related(),
    }
    rest = [*["**Tests**"] * any(tests), *tests, *(_folded(*each) for each in lists.items()), *notes, f"_{PREDICTION}_"]

    def text(count: int) -> str:
        left_out = f"And {len(rows) - count:,} more rows, which `vera impact --json` has." * (count < len(rows))
        return "\n\n".join(filter(None, [f"{title}: {review.verdict()}", *_sections(rows[:count]), left_out, *rest]))

    return text(largest_count(len(rows), lambda count: len(text(count)) <= MAX_CHARS))


def _sections(rows: Sequence[Row]) -> Iterator[str]:
    for section, in_section in groupby(rows, attrgetter("section")):
        lines = []
        for entry, in_entry in groupby(in_section, attrgetter("entry")):
            lines += [f"- {entry}"] * bool(entry)
            for problem, alike in groupby(in_entry, attrgetter("problem")):
                lines += [f"  - {problem}"] * bool(problem)
                lines += [f"{'    ' * bool(problem)}- {each.text}" for each in alike]
        yield f"**{section}**\n\n" + "\n".join(lines)


def _folded(title: str, entries: Sequence[str]) -> str:
    more = [f"and {len(entries) - MAX_ENTRIES:,} more"] * (len(entries) > MAX_ENTRIES)
    body = _bullets([*entries[:MAX_ENTRIES], *more])
    return f"<details><summary>{title} ({len(entries):,})</summary>\n\n{body}\n\n</details>" if entries else ""


def _bullets(entries: Sequence[str]) -> str:
    return "\n".join(f"- {each}" for each in entries)


def _code(text: str) -> str:
    fence = max(re.findall("`+", text), key=len, default="") + "`"
    space = " " * ("`" in text or not text)
    return f"{fence}{space}{one_line(text)}{space}{fence}"
