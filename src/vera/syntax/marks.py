"""What a framework's query matched, kept as offsets. Its meaning may depend on other files, so a query works it out."""

import json
from typing import NamedTuple

from vera.records import Site

Span = tuple[int, int]


class Mark(NamedTuple):
    kind: str  # its leading capture
    line: int
    start: int
    end: int
    parts: dict[str, list[Span]]  # by capture
    settings: dict[str, str]

    def packed(self) -> str:
        """For a site's `subject`."""
        return json.dumps([self.kind, *self[2:]], separators=(",", ":"))


def mark_of(site: Site) -> Mark:
    kind, *rest = json.loads(site.subject)
    return Mark(kind, site.line, *rest)
