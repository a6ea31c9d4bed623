"""The forms that `repo` can take besides a folder. A form's module is imported only when a call uses it."""

import re
from importlib import import_module
from typing import NamedTuple

from vera.deadline import Deadline
from vera.settings import Settings
from vera.workspace.location import Location
from vera.workspace.roots import Roots


class Form(NamedTuple):
    prefix: str  # a regex
    needs: tuple[str, ...]  # what a confined server must allow
    module: str  # with a function `locate(given, roots, settings, deadline) -> Location`


FORMS: tuple[Form, ...] = ()


def locate(given: str, roots: Roots, settings: Settings, deadline: Deadline) -> Location:
    for form in FORMS:
        if re.match(form.prefix, given, re.IGNORECASE):
            for need in form.needs:
                roots.access.check(need)
            location: Location = import_module(form.module).locate(given, roots, settings, deadline)
            return location
    return Location(roots.resolve(given))
