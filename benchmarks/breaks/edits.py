"""The four edits of a definition, as splices of its file's text."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

KINDS = ("rename", "remove", "add-parameter", "drop-parameter")

Splice = tuple[int, int, str]


def applies(kind: str, definition: Any) -> bool:
    signature = definition.get("signature")
    if kind == "drop-parameter":
        return bool(signature) and any(may_go for _, _, may_go in signature["parameters"])
    if kind == "add-parameter":
        return bool(signature)
    return kind == "remove" or definition["what"] != "constructor"


def splices_of(kind: str, definition: Any, text: str, at: Callable[[int], int], draw: random.Random) -> list[Splice]:
    """`at` turns the compiler's offsets into indexes of `text`."""
    if kind == "rename":
        ends = [at(start) + len(definition["name"]) for start in definition["names"]]
        return [(end, end, "Renamed") for end in ends]
    if kind == "remove":
        start, end = at(definition["start"]), at(definition["end"])
        line_start = text.rfind("\n", 0, start) + 1
        if not text[line_start:start].strip() and (rest := re.match(r",?[ \t]*(//.*)?\r?\n", text[end:])):
            return [(line_start, end + rest.end(), "")]
        return [(start, end + text.startswith(",", end), "")]
    signature = definition["signature"]
    spans = [(at(start), at(end)) for start, end, _ in signature["parameters"]]
    if kind == "add-parameter":
        if not spans:
            return [(at(signature["opening"]), at(signature["opening"]), signature["extra"])]
        if signature["is_open"]:  # nothing required can follow an optional or variadic parameter
            return [(spans[0][0], spans[0][0], f"{signature['extra']}, ")]
        return [(spans[-1][1], spans[-1][1], f", {signature['extra']}")]
    index = draw.choice([index for index, (_, _, may_go) in enumerate(signature["parameters"]) if may_go])
    start, end = spans[index]
    if index + 1 < len(spans):
        return [(start, spans[index + 1][0], "")]
    return [(spans[index - 1][1], end, "") if index else (start, end + text.startswith(",", end), "")]


@contextmanager
def edited(file: Path, splices: Sequence[Splice]) -> Iterator[str]:
    """The file holds the yielded text until the block ends."""
    original = file.read_bytes()
    text = original.decode()
    for start, end, replacement in sorted(splices, reverse=True):
        text = text[:start] + replacement + text[end:]
    try:
        file.write_bytes(text.encode())
        yield text
    finally:
        file.write_bytes(original)
