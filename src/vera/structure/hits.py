"""The hits of the kinds that have fields of their own."""

from dataclasses import dataclass

from vera.records import Hit


@dataclass(frozen=True, kw_only=True)
class RouteHit(Hit):
    method: str
    route: str
    handler: str


@dataclass(frozen=True, kw_only=True)
class EnvHit(Hit):
    variable: str
    default: str | None = None  # as the source writes it


@dataclass(frozen=True, kw_only=True)
class SqlHit(Hit):
    statement: str


@dataclass(frozen=True, kw_only=True)
class SubtypeHit(Hit):
    supertype: str
    subtype: str
    via: str | None = None  # how it is reached, unless it names the type that was asked about
