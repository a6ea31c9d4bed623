"""How every client words calls and results. Nothing that a model or a tool wrote can act on a terminal."""

import json
import re
from typing import Any

from vera.render.text import printable
from vera.system.local import Message

_MAIN_ARGUMENTS = ("command", "query", "pattern", "symbol", "path", "task", "kind")
_REORDERS = re.compile("[\u202a-\u202e\u2066-\u2069]")  # these could make a command read as another
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_ROW_CHARS = 400


def safe(text: str) -> str:
    return _REORDERS.sub(lambda match: f"\\u{ord(match[0]):04x}", printable(text.replace("\r\n", "\n")))


def without_colours(text: str) -> str:
    return _COLOURS.sub("", text)


def first_line(text: str) -> str:
    line = safe(without_colours(text).strip().partition("\n")[0].lstrip("`"))
    return line if len(line) <= _ROW_CHARS else f"{line[: _ROW_CHARS - 1]}…"


def arguments_of(call: Message) -> dict[str, Any]:
    try:
        arguments = json.loads(call["arguments"])
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def call_title(call: Message) -> str:
    arguments = arguments_of(call)
    main = next((arguments[name] for name in _MAIN_ARGUMENTS if arguments.get(name)), "")
    return first_line(" ".join(f"{call['name']} {main}".split()))


def call_in_full(call: Message) -> str:
    """For an approval, which must hide nothing."""
    lines = [call["name"]]
    for name, value in arguments_of(call).items():
        text = printable(value) if isinstance(value, str) else json.dumps(value)
        lines.append(f"  {name}: " + text.replace("\n", "\n    "))
    return safe("\n".join(lines))
