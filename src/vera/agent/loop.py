"""The agent's loop."""

from typing import TYPE_CHECKING

from vera.agent.compaction import THRESHOLD, compact
from vera.agent.records import End, Reply
from vera.agent.request import ContextOverflow
from vera.agent.tools.toolbox import run_call

if TYPE_CHECKING:
    from vera.agent.conversation import Conversation


async def run_turn(conversation: "Conversation") -> End:
    """Ask the model and run its calls, until it makes none or a limit is reached."""
    limits = conversation.setup.limits
    for _ in range(limits.steps):
        if conversation.turn_tokens >= limits.turn_tokens:
            return End(reason="tokens", message=f"Stopped at the limit of {limits.turn_tokens:,} tokens a turn.")
        conversation.join_queue()
        reply = await _next_reply(conversation)
        conversation.add(reply)
        if reply.is_cut:
            return End(reason="tokens", message="The reply reached the model's limit on output.")
        for call in reply.calls:
            conversation.add(await run_call(conversation, call))
        if not reply.calls and not conversation.journal.queue:
            return End(reason="done")
    return End(reason="steps", message=f"Stopped at the limit of {limits.steps:,} steps a turn.")


async def _next_reply(conversation: "Conversation") -> Reply:
    request = conversation.request()
    if conversation.tokens_of(request) > conversation.window * THRESHOLD and await compact(conversation):
        request = conversation.request()
    try:
        return await conversation.stream(request)
    except ContextOverflow:  # the window is smaller than the settings say
        conversation.refused_tokens = conversation.tokens_of(request)
        if not await compact(conversation):
            raise
    return await _next_reply(conversation)
