"""Checks one setting's value, by its kind. Errors never repeat the value: it may be a key in the wrong place."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from vera.errors import VeraError
from vera.settings.options import NO_MAXIMUM, option_for
from vera.settings.values import DEFAULT_MODEL, DEFAULT_RESCORER, NO_MODEL


def parse_text(name: str, text: str, label: str) -> Any:
    """A setting typed on a command line or in the environment. `label` names it in an error."""
    kind = option_for(name).kind
    value: object = int(text) if isinstance(kind, range) and re.fullmatch(r"\s*[0-9]{1,18}\s*", text) else text
    if kind in ("list", "table"):
        import tomllib

        with suppress(tomllib.TOMLDecodeError):
            value = tomllib.loads(f"value = {text}")["value"]
    return validated(name, value, label, Path())


def validated(name: str, value: object, label: str, base: Path) -> Any:
    """`base` is where a relative path starts."""
    kind = option_for(name).kind
    if isinstance(kind, range):
        if type(value) is not int or value not in kind:
            upper = "up" if kind.stop == NO_MAXIMUM else f"to {kind[-1]}"
            raise VeraError(f"{label} is invalid.", f"Use a whole number from {kind[0]} {upper}, unquoted.")
        return value
    if kind == "list":
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise VeraError(f"{label} is not a list of texts.", 'Write it like ["one", "two"].')
        return tuple(value)
    if kind == "table":
        if not isinstance(value, dict) or not all(isinstance(each, str) for each in value.values()):
            raise VeraError(f"{label} is not a table of texts.", 'Write it like { NAME = "value" }.')
        return value
    if not isinstance(value, str):
        raise VeraError(f"{label} is not text.", "Put the value in quotes.")
    if kind == "text":
        return value
    text = value.strip()
    if not text or not text.isprintable():
        raise VeraError(f"{label} is blank or holds a control character.", "In TOML, put paths in 'single quotes'.")
    if isinstance(kind, tuple):
        if text.lower() not in kind:
            raise VeraError(f"{label} is invalid.", f"Use one of: {', '.join(kind)}.")
        return text.lower()
    if kind == "key" and not name.endswith("password") and not re.fullmatch(r"[!-~]+", text):
        raise VeraError(f"{label} holds a space or a character that no key has.", "Paste the key alone.")
    if kind == "index" and not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", text):
        raise VeraError(f"{label} cannot start an index's name.", "Use lower-case letters, digits, - and _.")
    if kind == "language":
        return _language(text, label)
    if kind == "url":
        return _base_url(text, label)
    if kind == "model" and text.lower() == NO_MODEL:
        return NO_MODEL if name in ("model", "rescorer") else ""
    if kind in ("folder", "file") or (kind == "model" and _names_folder(text, base)):
        return os.path.abspath(base / os.path.expanduser(text))
    return text


def is_hub_name(model: str) -> bool:
    """Whether this has the shape `owner/name` or `owner/name@revision`."""
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*)?", model, re.ASCII) is not None


def _base_url(text: str, label: str) -> str:
    """Without the route, which people often paste along."""
    host = r"\[[0-9a-f:]+\]|[^\s/:@?#\[\]]+"
    if not re.fullmatch(rf"(?i)https?://({host})(:\d{{1,5}})?(/[^\s?#]*)?", text):
        remedy = "Write it like http://localhost:8080/v1, with no password or query in it."
        raise VeraError(f"{label} is not a service's base URL.", remedy)
    return re.sub(r"/(embeddings|rerank|systemone|chat/completions)$", "", text.rstrip("/"))


def _names_folder(model: str, base: Path) -> bool:
    # `models/typo` is a missing folder if `models` is there. No folder can stand in for a default model.
    is_default = model in (DEFAULT_MODEL, DEFAULT_RESCORER)
    return not is_hub_name(model) or (not is_default and os.path.isdir(base / model.split("/")[0]))


def _language(name: str, label: str) -> str:
    from vera.syntax.languages import language_named

    try:
        return language_named(name).name
    except VeraError as error:
        raise VeraError(f"{label}:", str(error)) from None
