"""The forms that `repo` can take besides a folder. A form's module is imported only when a call uses it."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from vera.deadline import Deadline
from vera.settings import Settings
from vera.workspace.access import FOLDERS
from vera.workspace.location import Location
from vera.workspace.roots import Roots


class Form(NamedTuple):
    prefix: str  # a regex
    needs: tuple[str, ...]  # what a confined server must allow
    module: str  # with a function `locate(given, roots, settings, deadline) -> Location`


FORMS = (
    Form("dep:", ("deps",), "vera.workspace.dependencies"),
    Form("catalog:", ("catalog",), "vera.workspace.catalog"),
    Form("file:", ("urls", FOLDERS), "vera.workspace.clones"),  # it reaches any folder
    Form(r"[a-z][a-z\d+.-]+://|[\w.-]+@(?:[\w.-]+|\[.*\]):", ("urls",), "vera.workspace.clones"),
)


def form_of(given: str) -> Form | None:
    return next((form for form in FORMS if re.match(form.prefix, given.lstrip(), re.IGNORECASE)), None)


def locate(given: str, roots: Roots, settings: Settings, deadline: Deadline, first: Location | None = None) -> Location:
    if (form := form_of(given)) is None:
        return Location(roots.resolve(given))
    for need in form.needs:
        roots.access.check(need)
    roots = roots.with_default(first.root) if first and not first.label else roots
    location: Location = import_module(form.module).locate(given, roots, settings, deadline)
    return location


def locate_all(names: Sequence[str], roots: Roots, settings: Settings, deadline: Deadline) -> list[Location]:
    """A form that depends on a repository, as `dep:` does, means the first one named, if that is a folder."""
    first = locate(names[0], roots, settings, deadline)
    return [first, *(locate(name, roots, settings, deadline, first) for name in names[1:])]
