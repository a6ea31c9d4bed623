"""Vera's whole list of routes."""

from collections.abc import Iterator
from typing import Any

from vera import Vera
from vera.records import Hit

PAGE = 200


def route_hits(vera: Vera, **filters: Any) -> Iterator[Hit]:
    offset = 0
    while True:
        hits = vera.structural_search(kind="routes", limit=PAGE, offset=offset, **filters).hits
        yield from hits
        if len(hits) < PAGE:
            return
        offset += PAGE
