"""Names that a convention derives from other names, by templates such as `get{Name}`."""

import re
from collections.abc import Callable
from functools import lru_cache

from inflection import camelize, pluralize, singularize, underscore

_LEADING_CAPITALS = re.compile(r"\A[A-Z](?:[A-Z](?![a-z]))*")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def _pascal(name: str) -> str:
    return camelize(name.replace("-", "_"))


def _camel(name: str) -> str:
    """`URLPath` is `urlPath`."""
    return _LEADING_CAPITALS.sub(lambda found: found[0].lower(), name[:1] + _pascal(name)[1:])


_FORMS: dict[str, Callable[[str], str]] = {
    "name": str,
    "Name": _pascal,
    "camel": _camel,
    "snake": underscore,
    "lower": str.lower,
    "singular": singularize,
    "Model": lambda name: _pascal(singularize(name)),
}


def spelled(name: str, template: str | None) -> str:
    """`stock_items` by `{Model}[]` is `StockItem[]`."""
    return _PLACEHOLDER.sub(lambda found: _FORMS[found[1]](name), template) if template else name


@lru_cache(4096)
def respelled(word: str, template: str, other: str) -> list[str]:
    """What the names that one template spells as `word` are by the other. Letter case and plurals may leave several."""
    prefix, form, suffix = _PLACEHOLDER.split(template)
    if len(word) <= len(prefix + suffix) or not word.startswith(prefix) or not word.endswith(suffix):
        return []
    stem = word[len(prefix) : len(word) - len(suffix)]
    names = [pluralize(stem)] if form == "singular" else [_camel(stem), underscore(stem), _pascal(stem), stem]
    names.append(re.sub(r"\A[a-z]+", lambda found: found[0].upper(), stem))
    return list(dict.fromkeys(spelled(name, other) for name in names if spelled(name, template) == word))
