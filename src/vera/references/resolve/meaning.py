"""What a name or an expression stands for."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from vera.records import FileEntry, Local, Symbol
from vera.references.resolve.modules import Module


class Place(NamedTuple):
    file: FileEntry
    symbol: Symbol


class Meaning(NamedTuple):
    """Sure and without places, it is provably none of the project's definitions."""

    places: tuple[Place, ...] = ()
    is_sure: bool = False
    module: Module | None = None
    variable: tuple[FileEntry, Local] | None = None
    foreign: Literal["", "name", "value", "object"] = ""
    is_instance: bool = False  # of its places or of their subtypes
    receivers: tuple[Place, ...] = ()  # the types of an instance that it is a member of, whose subtypes may override it


UNKNOWN = Meaning()
# A library defines it.
FOREIGN_NAME = Meaning(is_sure=True, foreign="name")
# It is of a library's type.
FOREIGN_VALUE = Meaning(is_sure=True, foreign="value")
# A library hands it out, so it may be of the project's type, as a web framework's current user is.
FOREIGN_OBJECT = Meaning(is_sure=True, foreign="object")


def surely(places: Sequence[Place]) -> Meaning:
    return Meaning(tuple(places), True)


def any_of(meanings: Sequence[Meaning]) -> Meaning:
    if len(meanings) == 1:
        return meanings[0]
    places = tuple(dict.fromkeys(place for each in meanings for place in each.places))
    module = next((each.module for each in meanings if each.module), None)
    is_foreign = all(each.foreign for each in meanings)
    return Meaning(places, all(each.is_sure for each in meanings), module, foreign="name" if is_foreign else "")
