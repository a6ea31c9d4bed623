"""What a name or an expression stands for."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from vera.records import FileEntry, Local, Symbol
from vera.references.resolve.modules import Module


class Place(NamedTuple):
    file: FileEntry
    symbol: Symbol


class Resolution(NamedTuple):
    """Sure and without places, it is provably none of the project's definitions."""

    places: tuple[Place, ...] = ()
    is_certain: bool = False
    module: Module | None = None
    variable: tuple[FileEntry, Local] | None = None
    foreign: Literal["", "name", "value", "object", "inherited"] = ""
    is_instance: bool = False  # of its places or of their subtypes
    is_collection: bool = False  # of what is certainly an instance of its places
    is_map: bool = False  # whose values are
    receivers: tuple[Place, ...] = ()  # the types of an instance that it is a member of, whose subtypes may override it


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


def collection_of(element: Resolution) -> Resolution:
    """It is not certain, since its own members are a library's."""
    return Resolution(element.places, is_instance=True, is_collection=element.is_certain and bool(element.places))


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
