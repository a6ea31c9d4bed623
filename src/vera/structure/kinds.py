"""The kinds of structural search."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import NamedTuple

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.records import Hit, Page
from vera.store.view import View


class Kind(NamedTuple):
    finder: str  # imported when it runs, since most kinds need none of the others' code
    noun: str
    advice: str  # for an empty result
    shows_mentions: bool = False  # whether an empty result shows where the query occurs as text
    asks_by_name: bool = False  # whether a file must spell a word of the query to hold a hit

    def find(self, views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
        page: Page[Hit] = resolve_name(self.finder)(views, arguments, deadline)
        return page


KINDS = {
    "definitions": Kind(
        "vera.structure.definitions:list_definitions",
        "Definitions",
        "Names match whole, and a place is path:line. Try search_code.",
        asks_by_name=True,
    ),
    "implementations": Kind(
        "vera.structure.implementations:list_implementations",
        "Implementations",
        "For an interface that is satisfied without being named, list the definitions of one of its methods.",
        asks_by_name=True,
    ),
    "env_reads": Kind(
        "vera.structure.env:list_env_reads",
        "Env reads",
        "For a name that is built at run time, try regex_search.",
        shows_mentions=True,
        asks_by_name=True,
    ),
    "route_handlers": Kind(
        "vera.structure.routes:list_routes",
        "Routes",
        "A route may be registered at run time: try a part of its path, or regex_search.",
    ),
    "sql_queries": Kind(
        "vera.structure.sites:list_statements",
        "SQL statements",
        "Query builders and ORMs are not listed: try search_code.",
    ),
    "unused": Kind("vera.references.unused:list_unused", "Unused symbols", "To check one name, try find_references."),
    "pattern": Kind(
        "vera.structure.patterns:list_pattern_matches",
        "Matches",
        "A pattern is one whole expression or statement; $NAME matches a node and $$$ any number. Set lang.",
    ),
}
