"""The kinds of structural search."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.records import Hit, Page
from vera.references import list_unused
from vera.store.view import View
from vera.structure.definitions import list_definitions
from vera.structure.implementations import list_implementations
from vera.structure.patterns import list_pattern_matches
from vera.structure.sites import list_env_reads, list_routes, list_statements


class Kind(NamedTuple):
    find: Callable[[Sequence[View], StructuralArguments, Deadline], Page[Hit]]
    noun: str
    advice: str  # for an empty result
    shows_bodies: bool = False
    shows_mentions: bool = False  # whether an empty result shows where the query occurs as text
    is_definition: bool = False  # whether a hit is its symbol, rather than a line in it


KINDS = {
    "definitions": Kind(
        list_definitions,
        "Definitions",
        "Names match whole. Try search_code.",
        shows_bodies=True,
        is_definition=True,
    ),
    "implementations": Kind(
        list_implementations,
        "Implementations",
        "For an interface that is satisfied without being named, list the definitions of one of its methods.",
    ),
    "env_reads": Kind(
        list_env_reads, "Env reads", "For reads through a wrapper, try regex_search for the name.", shows_mentions=True
    ),
    "route_handlers": Kind(
        list_routes, "Routes", "A router's prefix may be set elsewhere: try the path's last part, or regex_search."
    ),
    "sql_queries": Kind(list_statements, "SQL statements", "Query builders and ORMs are not listed: try search_code."),
    "unused": Kind(list_unused, "Unused symbols", "To check one name, try find_references.", is_definition=True),
    "pattern": Kind(
        list_pattern_matches,
        "Matches",
        "A pattern is one whole expression or statement; $NAME matches a node and $$$ any number. Set lang.",
        shows_bodies=True,
    ),
}
