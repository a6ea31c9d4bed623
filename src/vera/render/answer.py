"""What every tool returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from vera.errors import some_of
from vera.records import H, Hit, Page
from vera.render.blocks import render_blocks
from vera.render.budget import fitted
from vera.render.text import one_line

MAX_NOTICE_CHARS = 1500
FOOTER_CHARS = 80


@dataclass
class Answer:
    """`text` is what an agent reads, notices first. `data` is the same answer whole, ready for JSON."""

    data: Any
    render: Callable[[int], str] = field(repr=False)
    hits: list[Hit] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    budget: int = field(default=0, repr=False)

    @cached_property
    def text(self) -> str:
        head = "".join(f"{one_line(notice)[:MAX_NOTICE_CHARS]}\n" for notice in self.notices)
        head += "\n" if head else ""
        return fitted(head + self.render(max(0, self.budget - len(head))), self.budget)


def answer_with_hits(
    page: Page[H], render: Callable[[Sequence[H], int], tuple[str, int]], *, if_empty: str, noun: str
) -> Answer:
    """The text ends with the total, and says where a next page starts."""
    return _answer(page, partial(render, [*page.hits, *page.more]), if_empty, noun)


def answer_with_passages(page: Page[Hit], *, if_empty: str, noun: str = "") -> Answer:
    """Without a `noun`, the text has no total. Where there are no hits, a passage is a guess at what was meant."""
    if page.passages and not page.hits:
        answer = answer_with_page(page, str, if_empty)
        guesses = partial(render_blocks, page.passages)
        return replace(answer, render=lambda budget: f"{if_empty}\n{guesses(budget - len(if_empty) - 1)[0]}")
    return _answer(page, partial(render_blocks, page.passages), if_empty, noun)


def _answer(page: Page[Hit], render: Callable[[int], tuple[str, int]], if_empty: str, noun: str) -> Answer:
    def text(budget: int) -> str:
        body, shown = render(budget - FOOTER_CHARS)
        if noun:
            total = f"{noun}: {'' if page.is_counted else 'at least '}{page.total:,}"
            return f"{body}\n{footer(total, page, shown)}"
        return f"{body}\n\n{_next_page(page, shown)}".rstrip()

    return answer_with_page(page, text, if_empty)


def answer_with_page(page: Page[Hit], render: Callable[[int], str], if_empty: str) -> Answer:
    if page.offset and page.total:
        if_empty = f"Nothing at offset {page.offset}: the total is {page.total:,}."
    text = render if page.hits else lambda _: if_empty
    notices = [*filter(None, [generated_notice(page.generated_files)]), *page.notices]
    return Answer(list(map(as_json, page.hits)), text, list(page.hits), notices)


def generated_notice(paths: Sequence[str]) -> str:
    return f"Generated files left out: {len(paths):,} (see include_generated). In {some_of(paths, 3)}." if paths else ""


def footer(total: str, page: Page[Hit], shown: int) -> str:
    next_page = _next_page(page, shown)
    span = f"Showing {page.offset + 1}-{page.offset + shown}. " if next_page or page.offset else ""
    return f"{total}. {span}{next_page}".rstrip()


def _next_page(page: Page[Hit], shown: int) -> str:
    end = page.offset + shown
    return f"Next: offset={end}" if end < page.total else ""


def as_json(hit: Hit) -> dict[str, object]:
    always = ("file_path", "line_start", "line_end", "content", "symbol_name", "symbol_type")
    optional = {
        name: value for name in ("repo", "line", "kind", "certain") if (value := getattr(hit, name)) is not None
    }
    owner = {"symbol_owner": hit.owner} if hit.owner else {}
    return {name: getattr(hit, name) for name in always} | owner | optional | dict(hit.details)
