"""`/diff` and `/undo`."""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import suppress

from vera.agent.conversation import Conversation
from vera.agent.edits import patch
from vera.agent.permissions.paths import Paths
from vera.agent.records import Note, prompt_message
from vera.agent.tools.base import shortened
from vera.files.git import Git, GitFailed
from vera.files.source import read_source
from vera.files.unwanted import content_exclusion

_FILE_CHARS, _OTHERS_CHARS = 60_000, 200_000


async def diff(conversation: Conversation) -> str:
    return await asyncio.to_thread(_diff, conversation) or "No changes."


def undo(conversation: Conversation) -> str:
    shown = conversation.setup.paths.shown
    text = "\n".join(f"{verb} {shown(path)}. {reason}".strip() for path, verb, reason in conversation.edits.undo())
    said = (
        f"The user took back the edits of the latest turn that had any. Read a file again before you edit it.\n{text}"
    )
    conversation.add(Note(message=prompt_message(said), shown=text, source="/undo"))
    return text


def _diff(conversation: Conversation) -> str:
    paths = conversation.setup.paths
    edited = {paths.shown(path): texts for path, *texts in conversation.edits.changes()}
    own = "\n".join(shortened(patch(name, *texts), _FILE_CHARS) for name, texts in edited.items())
    others = shortened("\n".join(filter(None, _uncommitted(paths, edited))), _OTHERS_CHARS)
    sections = {"Edits of this conversation": own, f"{'Other u' if own else 'U'}ncommitted changes": others}
    return "\n\n".join(f"{heading}:\n{text}" for heading, text in sections.items() if text)


def _uncommitted(paths: Paths, left_out: Collection[str]) -> Iterator[str]:
    if not (git := Git.around(paths.root)).top:
        return
    with suppress(GitFailed):
        inside = [name for name in left_out if not name.startswith("/")]
        yield git.diff(paths=[f":(exclude,literal){name}" for name in inside]).strip("\n")
        for name in git.list_files("--others", "--exclude-standard"):
            if name not in left_out:
                source = read_source(paths.root, name)
                is_shown = source and not content_exclusion(source) and not paths.protection(paths.root / name)
                yield patch(name, None, source.decode()) if is_shown else f"New: {name}"
