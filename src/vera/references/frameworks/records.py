"""Routes, requests and env reads as plain data, which may be kept for as long as a revision."""

from typing import NamedTuple

from vera.records import FileEntry, Site

INLINE = "(inline)"


class Handler(NamedTuple):
    """Given as code, at `span`, or by the names of a type and its member."""

    text: str
    span: tuple[FileEntry, int, int] | None = None
    type_name: str = ""
    member: str = ""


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

    def accepts(self, method: str) -> bool:
        """An empty method is any."""
        verbs = self.method.split(",")
        return not method or method in verbs or "ANY" in verbs or (method == "HEAD" and "GET" in verbs)


class EnvRead(NamedTuple):
    file: FileEntry
    site: Site
    key_offset: int | None = None  # of what names the variable, unless that is its very name on the site's line


class Request(NamedTuple):
    """A call that sends one, and a route that it reaches."""

    file: FileEntry
    offset: int
    callee: str
    method: str
    route: Route
    is_certain: bool
