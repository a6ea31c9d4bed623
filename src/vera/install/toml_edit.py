"""Changes one table or value of a TOML file, and nothing else.

tomlkit counts the comments above a header as part of the table before it, so it would part them from their header on
an insert and drop them on a delete. Whole tables are therefore added and cut as text; tomlkit does the rest.
"""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit


def parse(text: str) -> Any:
    """The file's value. Raises ValueError."""
    # Floats stay text, so that a file with `nan` equals itself.
    return tomllib.loads(text, parse_float=str)


def put(text: str, keys: Sequence[str], value: Any) -> str:
    """Sets the value at `keys`. A new table comes last in the file."""
    if isinstance(value, dict):
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        appended = f"{text}{gap}[{'.'.join(keys)}]\n{tomlkit.dumps(value)}"
        # An inline table can't be extended by a header.
        with suppress(tomllib.TOMLDecodeError):
            parse(appended)
            return appended
    document: Any = tomlkit.parse(text)
    reduce(getitem, keys[:-1], document)[keys[-1]] = value
    return tomlkit.dumps(document)


def delete(text: str, keys: Sequence[str]) -> str:
    """Takes out the table at `keys` with its subtables."""
    name = r"[ \t]*\.[ \t]*".join(rf"[\"']?{re.escape(key)}[\"']?" for key in keys)
    header = rf"[ \t]*\[[ \t]*{name}[ \t]*[.\]].*\n?"
    blank_or_comment = r"(?:[ \t]*(?:#.*|\r)?\n)"
    setting = r"[ \t]*[^\s#\[].*\n?"
    text = re.sub(rf"^(?:\r?\n)?{header}(?:{blank_or_comment}*{setting})*", "", text, flags=re.MULTILINE)
    document: Any = tomlkit.parse(text)
    with suppress(KeyError):
        del reduce(getitem, keys[:-1], document)[keys[-1]]
        return tomlkit.dumps(document)
    return text
