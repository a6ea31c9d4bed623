"""The permission modes."""

from typing import Literal

Mode = Literal["readonly", "ask", "auto"]

# From the narrowest to the widest.
MODES: dict[Mode, str] = {
    "readonly": "Reads the workspace. Edits and commands are refused.",
    "ask": "Reads and edits the workspace. A command needs a rule or your approval.",
    "auto": "As ask, but a classifier model may approve a command.",
}


def narrowest(*modes: Mode) -> Mode:
    return min(modes, key=list(MODES).index)
