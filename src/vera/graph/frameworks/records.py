"""Routes, requests and env reads as plain data, which may be kept across revisions."""

import re
from typing import NamedTuple

from vera.records import FileEntry, Site
from vera.syntax.expressions import Expression

INLINE = "(inline)"
MAX_HANDLER_LENGTH = 80
_PAGE_FILE = re.compile(r"(?:(?<!/route)\.[jt]sx|/page\.\w+|\.(?:vue|svelte|astro|mdx?|razor|cshtml|html))$")


class Handler(NamedTuple):
    """Given as code, at `span`, or by the names of a type and its member."""

    text: str
    span: tuple[FileEntry, int, int] | None = None
    type_name: str = ""
    member: str = ""


def written(handler: Expression | None) -> Handler:
    """One that is given as code. Its text is the same however a formatter has wrapped it."""
    if handler is None:
        return Handler("")
    is_inline = any(
        each.kind in ("function", "object", "block")
        for each in (handler, *handler.walk(skipping=frozenset({"function"})))
    )
    text = INLINE if is_inline else re.sub(r"(?<=[({\[.]) |,? (?=[)}\].])", "", " ".join(handler.content.split()))
    return Handler(text if len(text) <= MAX_HANDLER_LENGTH else INLINE, span=(handler.file, *handler.span))


class Route(NamedTuple):
    file: FileEntry
    line: int
    method: str  # verbs joined by commas, or "ANY"
    path: str
    handler: Handler
    name: str = ""  # by which code asks for its URL
    is_tried_in_order: bool = False  # its framework takes the first route that fits, and not the most specific

    @property
    def title(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def is_a_page(self) -> bool:
        return bool(_PAGE_FILE.search(self.file.path))

    def accepts(self, method: str) -> bool:
        """An empty method is any."""
        verbs = self.method.split(",")
        return not method or method in verbs or "ANY" in verbs or (method == "HEAD" and "GET" in verbs)


def without_stand_ins(routes: list[Route]) -> list[Route]:
    """A test's own routes are stand-ins, unless there are no others."""
    return [each for each in routes if each.file.scope != "tests"] or routes


class EnvRead(NamedTuple):
    file: FileEntry
    site: Site
    default: str | None


class Request(NamedTuple):
    """A call that sends one, and a route that it reaches."""

    file: FileEntry
    offset: int
    callee: str
    method: str
    route: Route
    is_certain: bool
