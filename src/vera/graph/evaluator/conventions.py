"""The tables of `conventions.toml`, which explains their fields."""

import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from vera.records import VALUE_KINDS, Symbol
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages
from vera.syntax.spelling import respelled


class Accessor(NamedTuple):
    kinds: str
    used: Sequence[str]
    defined: str = "{name}"
    used_in: Sequence[str] = ()
    access: str = ""
    returns: str = ""

    def holds_in(self, language: str) -> bool:
        return not self.used_in or language in self.used_in

    def fits(self, name: Expression) -> bool:
        """Whether a name is used as the rule demands. `+=` both reads and writes."""
        holder = name.whole.parent if name.whole.role == "target" else None
        is_read = holder is None or holder.words not in ([], ["="])
        return not self.access or (holder is not None if self.access == "write" else is_read)

    def serves(self, symbol: Symbol) -> bool:
        return symbol.kind in VALUE_KINDS if self.kinds == "value" else symbol.kind == self.kinds


class Members(NamedTuple):
    """Of collections, or of a mapper's models."""

    keeps: Collection[str] = ()
    picks: Collection[str] = ()
    visits: Collection[str] = ()
    parameters: Collection[str] = ()
    of_maps: Collection[str] = ()
    builds: Collection[str] = ()
    runs: Collection[str] = ()
    makers: Collection[str] = ()
    members: Collection[str] = ()
    queries: Collection[str] = ()
    managers: Collection[str] = ()
    scope: str = ""
    takes: Mapping[str, str] = {}
    schema: str = ""
    generated: str = ""
    model_field: str = ""
    lists_own_fields: bool = False
    inherited: Collection[str] = ()

    def has(self, name: str) -> bool:
        return name in self.keeps or name in self.picks or name in self.queries or name in self.takes


class Strings(NamedTuple):
    formats: Collection[str]
    joins_texts: Collection[str]
    joins_paths: Collection[str]
    keeps_value: Collection[str]
    trims: Collection[str]
    uppers: Collection[str]
    lists: Collection[str]
    lists_pairs: Collection[str]
    method_constants: str


@cache
def strings() -> Strings:
    return Strings(**_tables()["strings"])


def other_names(symbol: Symbol, family: str) -> Iterator[tuple[str, Accessor]]:
    for rule in _accessors(family):
        for template in rule.used if rule.serves(symbol) else ():
            names = respelled(symbol.name, rule.defined, template)[:1]
            yield from ((name, rule) for name in names if name != symbol.name)


@lru_cache(4096)
def origins(word: str, language: str) -> list[tuple[str, Accessor]]:
    """The names of the definitions that a word may be another name of."""
    rules = (rule for rule in _accessors(languages()[language].family) if rule.holds_in(language))
    return [(name, rule) for rule in rules for used in rule.used for name in respelled(word, used, rule.defined)]


@cache
def collections() -> Members:
    return Members(**_tables()["collections"])


@cache
def mapper(family: str) -> Members:
    return Members(**_tables()["mappers"].get(family, {}))


def factories() -> list[str]:
    return list(_tables()["factories"])


def builtins(family: str) -> list[str]:
    return list(_tables()["builtins"].get(family, ()))


@cache
def type_roles() -> Mapping[str, str]:
    return dict(_tables()["types"])


@cache
def operators(family: str) -> Mapping[str, Sequence[str]]:
    """The names of the methods that each sign may run."""
    row = dict(_tables()["operators"].get(family, {}))
    template = row.pop("signs", "")
    return {sign: [template.format(sign)] for sign in _tables()["signs"] if template} | row


@lru_cache(1024)
def primitive(name: str) -> str:
    """The one name of a primitive type, or ""."""
    return next((own for own, row in _tables()["primitives"].items() if name == own or name in row["names"]), "")


def widens(primitive: str, other: str) -> bool:
    return other in _tables()["primitives"][primitive]["widens"]


def forwarders() -> list[str]:
    return list(_tables()["forwarders"])


def library_interfaces() -> Mapping[str, Sequence[str]]:
    return dict(_tables()["interfaces"])


def library_methods(interface: str) -> list[str]:
    return list(_tables()["interfaces"].get(interface, ()))


@cache
def _accessors(family: str) -> list[Accessor]:
    return [Accessor(**row) for row in _tables()["accessors"].get(family, ())]


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("conventions.toml").read_text(encoding="utf-8"))
