"""The slash commands that the host carries out for any client, and how a message names a command or a skill."""

import re

HOST_COMMANDS = {
    "undo": "Take back the last turn's edits",
    "diff": "Show the conversation's edits, and the other uncommitted changes",
    "context": "Show what fills the model's window",
    "compact": "Summarize the conversation now",
    "customize": "Browse the instructions, skills, definitions, extensions and rules",
    "settings": "Show the limits, and override those of the context",
}


def parse_command(text: str) -> tuple[str, str]:
    """The name and the rest; empty for a message such as `/etc/hosts is wrong`."""
    command = re.fullmatch(r"/([\w:-]+)(?:\s+(.*))?", text.strip(), re.DOTALL)
    return (command[1].lower(), command[2] or "") if command else ("", "")


def is_host_command(text: str) -> bool:
    """`/diff is too slow` is a message."""
    name, rest = parse_command(text)
    return name in HOST_COMMANDS and (not rest or name == "undo" or (name == "settings" and len(rest.split()) <= 2))
