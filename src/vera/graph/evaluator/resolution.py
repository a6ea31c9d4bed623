"""What a name or an expression stands for."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from vera.graph.evaluator.modules import Module
from vera.graph.evaluator.variables import Variable
from vera.records import FileEntry, Symbol


class Place(NamedTuple):
    file: FileEntry
    symbol: Symbol


class Resolution(NamedTuple):
    """Sure and without places, it is provably none of the project's definitions."""

    places: tuple[Place, ...] = ()
    is_certain: bool = False
    module: Module | None = None
    variable: Variable | None = None
    foreign: Literal["", "name", "value", "object", "inherited"] = ""
    is_instance: bool = False  # of its places or of their subtypes
    is_collection: bool = False  # of what is certainly an instance of its places
    is_map: bool = False  # whose values are
    receivers: tuple[Place, ...] = ()  # the types of an instance that it is a member of, whose subtypes may override it
    is_ambiguous: bool = False  # it is one of its places, which are overloads
    type_name: str = ""  # of a library's type
    items: "tuple[Resolution, ...]" = ()  # of a tuple, or of a function's several results


UNKNOWN = Resolution()
NOTHING = Resolution(is_certain=True)
# A library defines it.
FOREIGN_NAME = Resolution(is_certain=True, foreign="name")
# It is of a library's type.
FOREIGN_VALUE = Resolution(is_certain=True, foreign="value")
# A library hands it out, so it may be of the project's type, as a web framework's current user is.
FOREIGN_OBJECT = Resolution(is_certain=True, foreign="object")
# A type of the project has it from a library's.
INHERITED = Resolution(is_certain=True, foreign="inherited")


def certainly(places: Sequence[Place]) -> Resolution:
    return Resolution(tuple(places), True)


def of_library(type_name: str) -> Resolution:
    return Resolution(is_certain=True, foreign="value", type_name=type_name)


def collection_of(element: Resolution, type_name: str = "") -> Resolution:
    """It is not certain, as its own members are a library's. One without a name may pass them on, as a query does."""
    if type_name and not (element.is_certain and element.places):
        return of_library(type_name)
    is_known = element.is_certain and bool(element.places)
    return Resolution(element.places, is_instance=True, is_collection=is_known, type_name=type_name)


def one_of(values: Sequence[Resolution]) -> Resolution:
    """The type of what may be any of some values. It is certain only where they agree."""
    if not values or all(each == values[0] for each in values):
        return values[0] if values else UNKNOWN
    if all(each.foreign == "value" for each in values):
        return FOREIGN_VALUE
    places = tuple(dict.fromkeys(place for each in values for place in each.places))
    is_one = len({each.symbol.name for each in places}) == 1 and all(each.is_certain and each.places for each in values)
    return Resolution(places, is_one, is_instance=True)


def values_of(value: Resolution) -> Resolution:
    """A map's, as a collection. Anything else stays as it is."""
    return value._replace(is_collection=True, is_map=False) if value.is_map else value


def element_of(value: Resolution) -> Resolution:
    """Any other value is its own element."""
    return Resolution(value.places, is_certain=True, is_instance=True) if value.is_collection else value


def any_of(resolutions: Sequence[Resolution]) -> Resolution:
    if len(resolutions) == 1:
        return resolutions[0]
    places = tuple(dict.fromkeys(place for each in resolutions for place in each.places))
    module = next((each.module for each in resolutions if each.module), None)
    is_foreign = all(each.foreign for each in resolutions)
    return Resolution(
        places, all(each.is_certain for each in resolutions), module, foreign="name" if is_foreign else ""
    )
