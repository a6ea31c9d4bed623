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
    foreign: Literal["", "name", "value", "object"] = ""
    is_instance: bool = False  # of its places or of their subtypes
    receivers: tuple[Place, ...] = ()  # the types of an instance that it is a member of, whose subtypes may override it


UNKNOWN = Resolution()
# A library defines it.
FOREIGN_NAME = Resolution(is_certain=True, foreign="name")
# It is of a library's type.
FOREIGN_VALUE = Resolution(is_certain=True, foreign="value")
# A library hands it out, so it may be of the project's type, as a web framework's current user is.
FOREIGN_OBJECT = Resolution(is_certain=True, foreign="object")


def certainly(places: Sequence[Place]) -> Resolution:
    return Resolution(tuple(places), True)


def any_of(resolutions: Sequence[Resolution]) -> Resolution:
    if len(resolutions) == 1:
        return resolutions[0]
    places = tuple(dict.fromkeys(place for each in resolutions for place in each.places))
    module = next((each.module for each in resolutions if each.module), None)
    is_foreign = all(each.foreign for each in resolutions)
    return Resolution(
        places, all(each.is_certain for each in resolutions), module, foreign="name" if is_foreign else ""
    )
