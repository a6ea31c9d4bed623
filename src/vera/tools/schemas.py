"""Pydantic models of the tools' arguments: flat JSON schemas out, leniently read values in."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import Field, fields
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, create_model

from vera.arguments import Arguments
from vera.errors import VeraError, unknown_name

A = TypeVar("A", bound=Arguments)
_JSON_TYPES = {bool: "boolean", int: "integer", str: "string", tuple: "array"}
_EXPECTED = {bool: "true or false", int: "a whole number", str: "text", tuple: "a list of texts"}


def input_schema(declaration: type[Arguments]) -> dict[str, Any]:
    """One `type` a property and no combinators: several model providers reject anything else."""
    offered = declaration.offered("mcp")
    required = [each.name for each in offered if each.metadata.get("required")]
    schema = {"type": "object", "properties": {each.name: _property(each) for each in offered}}
    return schema | ({"required": required} if required else {})


def read_arguments(declaration: type[A], given: Mapping[str, Any]) -> A:
    declared = {each.name: each for each in fields(declaration)}
    if unknown := [name for name in given if name not in declared]:
        raise unknown_name("argument", unknown[0], (each.name for each in declaration.offered("mcp")))
    stated = {name: value for name, value in given.items() if value is not None and value != ""}
    if isinstance(stated.get("query"), list) and "queries" in declared and "queries" not in stated:
        stated["queries"] = stated.pop("query")
    try:
        return declaration(**_model(declaration).model_validate(stated).__dict__)  # type: ignore[arg-type]
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        expected = _EXPECTED[type(declared[name].default)]
        raise VeraError(f"{name} cannot be {repr(stated[name])[:80]}.", f"Give {expected}.") from None


def _property(declared: Field[Any]) -> dict[str, Any]:
    rules, kind = declared.metadata, type(declared.default)
    schema: dict[str, Any] = {"type": _JSON_TYPES[kind], "description": rules["help"]}
    if kind is tuple:
        schema["items"] = {"type": "string"}
    if "choices" in rules and not rules.get("open"):
        schema["enum"] = list(rules["choices"])
    return schema | ({"default": declared.default} if declared.default else {})


@cache
def _model(declaration: type[Arguments]) -> type[BaseModel]:
    text = Annotated[str, BeforeValidator(_as_text)]
    annotations = {bool: bool, int: int, str: text, tuple: Annotated[list[text], BeforeValidator(_as_list)]}
    declared: dict[str, Any] = {
        each.name: (annotations[type(each.default)], each.default) for each in fields(declaration)
    }
    return create_model(declaration.__name__, __config__=ConfigDict(coerce_numbers_to_str=True), **declared)


def _as_text(value: object) -> object:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _as_list(value: object) -> object:
    """`"a"` and `'["a"]'` both mean `["a"]`, and `"[id].tsx"` is a name."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            if all(isinstance(item, str) for item in json.loads(value)):
                return json.loads(value)
    return value if isinstance(value, list | tuple) else [value]
