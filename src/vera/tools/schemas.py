"""The tools' arguments as JSON: flat schemas out, leniently read values in."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import Field, fields
from typing import Any, TypeVar

from vera.arguments import Arguments
from vera.errors import VeraError, unknown_name

A = TypeVar("A", bound=Arguments)
_JSON_TYPES = {bool: "boolean", int: "integer", str: "string", tuple: "array"}
_EXPECTED = {bool: "true or false", int: "a whole number", str: "text", tuple: "a list of texts"}


def input_schema(declaration: type[Arguments]) -> dict[str, Any]:
    """One `type` a property and no combinators: several model providers reject anything else."""
    offered = declaration.offered("mcp")
    required = [each.name for each in offered if each.metadata.get("required") is True]
    schema = {"type": "object", "properties": {each.name: _property(each) for each in offered}}
    return schema | ({"required": required} if required else {})


def read_arguments(declaration: type[A], given: Mapping[str, object]) -> A:
    declared = {each.name: each for each in fields(declaration)}
    if unknown := [name for name in given if name not in declared]:
        raise unknown_name("argument", unknown[0], (each.name for each in declaration.offered("mcp")))
    stated = {name: value for name, value in given.items() if value is not None and value != ""}
    if isinstance(stated.get("query"), list) and "queries" in declared and "queries" not in stated:
        stated["queries"] = stated.pop("query")
    if _is_text(stated.get("trace")):  # the flow itself, in place of `true`
        stated |= {"queries": [*_as_list(stated.get("queries", [])), *_as_list(stated["trace"])], "trace": True}
    values = {}
    for name, value in stated.items():
        kind = type(declared[name].default)
        try:
            values[name] = _as_type(kind, value)
        except ValueError:
            raise VeraError(f"{name} cannot be {repr(value)[:80]}.", f"Give {_EXPECTED[kind]}.") from None
    arguments = declaration(**values)
    arguments.stated = frozenset(values)
    return arguments


def without_nulls(declaration: type[Arguments], given: Mapping[str, object]) -> dict[str, object]:
    """Some clients fill in an optional argument as `"null"`. A query that the call needs is still that word."""
    required = {each.name for each in fields(declaration) if each.metadata.get("required") is True}
    stated = {name: value for name, value in given.items() if name in required or not _is_null(value)}
    try:
        read_arguments(declaration, stated)
    except VeraError:
        return stated | {name: given[name] for name in ("query", "queries") if name in given}
    return stated


def _is_text(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, str) and value.lower() not in ("true", "false", "0", "1"))


def _is_null(value: object) -> bool:
    return value == "[null]" or all(item in (None, "null") for item in _as_list(value))


def _property(declared: Field[Any]) -> dict[str, Any]:
    rules, kind = declared.metadata, type(declared.default)
    schema: dict[str, Any] = {"type": _JSON_TYPES[kind], "description": rules["help"]}
    if kind is tuple:
        schema["items"] = {"type": "string"}
    if "choices" in rules and not rules.get("open"):
        schema["enum"] = list(rules["choices"])
    return schema | ({"default": declared.default} if declared.default and not rules.get("adapts") else {})


def _as_type(kind: type, value: object) -> Any:
    if kind is tuple:
        return tuple(_as_type(str, item) for item in _as_list(value))
    if kind is str and isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if type(value) is kind:
        return value
    from pydantic import TypeAdapter  # slow to import, and a command's values need no conversion

    return TypeAdapter(kind, config={"coerce_numbers_to_str": True}).validate_python(value)


def _as_list(value: object) -> Any:
    """`"a"` and `'["a"]'` both mean `["a"]`, and `"[id].tsx"` is a name."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            if all(isinstance(item, str) for item in json.loads(value)):
                return json.loads(value)
    return value if isinstance(value, list | tuple) else [value]
