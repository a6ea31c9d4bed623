"""Work that the user starts, and that takes the place of a turn."""

from vera.agent.conversation import Conversation
from vera.agent.records import End, Note, prompt_message
from vera.agent.tools import commands
from vera.agent.tools.base import Interrupted
from vera.agent.turn.compaction import compact
from vera.agent.turn.loop import context_of, run_turn
from vera.secrets.tokens import masked


async def compact_now(conversation: Conversation) -> End:
    await conversation.prepare()
    return await _go_on(
        conversation, "" if await compact(conversation, keep=0) else "There is nothing to summarize yet."
    )


async def run_users_command(conversation: Conversation, command: str) -> End:
    """It needs no permission. The model gets its output with the next message."""

    def note(output: str) -> None:
        shown = masked(f"$ {command}\n{output}").rstrip()
        conversation.add(Note(message=prompt_message(f"The user ran a command:\n{shown}"), shown=shown, source="!"))

    try:
        note((await commands.TOOL.plan(context_of(conversation), {"command": command}).run()).text)
    except Interrupted as interruption:
        note(f"{interruption.text}\nInterrupted.".lstrip())
        raise
    return await _go_on(conversation)


async def _go_on(conversation: Conversation, message: str = "") -> End:
    return await run_turn(conversation) if conversation.journal.queue else End(reason="done", message=message)
