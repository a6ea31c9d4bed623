"""Checks what a model or a user wrote against a declaration."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from vera.errors import VeraError

M = TypeVar("M", bound=BaseModel)


def read_as(model: type[M], values: Mapping[str, Any], source: str, remedy: str) -> M:
    """The error never repeats a value: it may be a key in the wrong place."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]]
        raise VeraError(f"{source} {'; '.join(problems)}.", remedy) from None
