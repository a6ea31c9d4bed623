"""A manifest's text to its data, and why that fails if it does."""

import json
import re
from typing import Any

from vera.records import Site

INVALID = "invalid"  # the kind of site
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_STRING_OR_NOT_JSON = rf'("(?:[^"\\\n]|\\.)*+"?)|{_COMMENT}|,(?=(?:\s|(?>{_COMMENT}))*+[\]}}])'
_STRICT = ("package.json", "composer.json", "pyproject.toml", "Cargo.toml")
_WITH_COMMENTS = r"[jt]sconfig(?:\.[^/]*)?\.json|deno\.jsonc?"


def manifest_data(path: str, source: bytes) -> dict[str, Any]:
    """Of JSON, where comments and trailing commas are allowed, or of TOML. One that is broken says nothing."""
    try:
        return _load(path, source.decode(), allows_comments=True)
    except (ValueError, RecursionError):
        return {}


def manifest_problems(path: str, source: bytes) -> list[Site]:
    """By the rules of the tool that reads it."""
    name = path.rpartition("/")[2]
    try:
        if name in _STRICT or ("json" in name and re.fullmatch(_WITH_COMMENTS, name)):
            _load(path, source.decode(), allows_comments=name not in _STRICT)
    except (ValueError, RecursionError) as error:
        return [Site(INVALID, 1, 1, f"not valid {'TOML' if name.endswith('.toml') else 'JSON'} ({error})", "")]
    return []


def _load(path: str, text: str, *, allows_comments: bool) -> dict[str, Any]:
    if path.endswith(".toml"):
        import tomllib

        return tomllib.loads(text)
    if allows_comments:  # blanked, so that an error keeps its line and column
        text = re.sub(_STRING_OR_NOT_JSON, lambda found: found[1] or re.sub(".", " ", found[0]), text, flags=re.DOTALL)
    data = json.loads(text) if text.strip() or not allows_comments else {}
    if not isinstance(data, dict):
        raise ValueError("it holds no object")
    return data
