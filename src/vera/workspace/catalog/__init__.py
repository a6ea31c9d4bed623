"""`catalog:NAME` and `catalog:GLOB` as `repo`, and putting repositories there."""

from pathlib import Path

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.settings import Settings
from vera.workspace.location import Location
from vera.workspace.roots import Roots

MAX_NAME_CHARS = 100


def locate(given: str, roots: Roots, settings: Settings, deadline: Deadline) -> Location:
    """The catalog is not asked yet: which repositories a glob leads to depends on the question."""
    pattern = given.partition(":")[2].strip().lstrip("/")
    if not is_name(pattern.replace("*", "x").replace("?", "x")):
        raise VeraError("No repository's name follows catalog:.", "Write catalog:NAME, or a glob such as catalog:*.")
    return Location(Path("catalog:", pattern), pattern, f"catalog:{pattern}", is_published=True)


def is_name(name: str) -> bool:
    """It starts the paths in an answer, so it must do as a folder's name."""
    is_plain = name.isprintable() and name == name.strip() and not set(name) & set("*?/\\")
    return is_plain and bool(name.strip(".")) and len(name) <= MAX_NAME_CHARS
