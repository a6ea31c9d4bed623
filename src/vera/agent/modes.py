"""The permission modes."""

from vera.settings.agent import Mode

# From the narrowest to the widest.
MODES: dict[Mode, str] = {
    "readonly": "Reads the workspace. Edits and commands are refused.",
    "ask": "Reads and edits. A command that does more than read needs a rule or your approval.",
    "auto": "As ask, but a classifier model may approve a command.",
}


def narrowest(*modes: Mode) -> Mode:
    return min(modes, key=list(MODES).index)
