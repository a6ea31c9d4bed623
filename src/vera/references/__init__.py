"""`find_references` and dead code. Other folders use only the names listed here.

`find` walks a `call_tree`. That asks `occurrences` for a name's uses, and `targets` judges each by what `resolve` says
it refers to.
"""

from vera.references.call_tree import CallTree
from vera.references.find import References, references
from vera.references.frameworks import env_reads, routes, sql_statements
from vera.references.frameworks.records import INLINE, Route
from vera.references.frameworks.urls import routes_for_url
from vera.references.hits import ReferenceHit, UnusedHit
from vera.references.homes import homes_meant
from vera.references.links import Link
from vera.references.occurrences import Use
from vera.references.resolve.modules import modules_of, normalized
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver
from vera.references.subject import definitions_meant, definitions_named
from vera.references.unused import list_unused

__all__ = [
    "INLINE",
    "CallTree",
    "Link",
    "Place",
    "ReferenceHit",
    "References",
    "Resolver",
    "Route",
    "UnusedHit",
    "Use",
    "definitions_meant",
    "definitions_named",
    "env_reads",
    "homes_meant",
    "list_unused",
    "modules_of",
    "normalized",
    "references",
    "routes",
    "routes_for_url",
    "sql_statements",
]
