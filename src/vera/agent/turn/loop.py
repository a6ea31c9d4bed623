"""The agent's loop, and the child conversations that run it too."""

import asyncio
from functools import partial

from vera.agent.conversation import Conversation
from vera.agent.journal import Journal
from vera.agent.records import Delegated, End, Queued, Reply, Spent, User, prompt_message
from vera.agent.request import ContextOverflow, tokens_in
from vera.agent.tools.base import Context, Output
from vera.agent.turn.attachments import attach_instructions, attach_mentions
from vera.agent.turn.calls import run_call
from vera.agent.turn.compaction import compact
from vera.agent.turn.replies import stream_reply
from vera.errors import VeraError

_OUTPUT_SHARE = 0.12  # of the window


def send(conversation: Conversation, text: str) -> None:
    """Start a turn, or queue the message for the one that is running."""
    if not text.strip():
        raise VeraError("The message is empty.", "Say what you want.")
    if tokens_in(text) > (most := conversation.compaction_tokens):
        problem = f"The message is about {tokens_in(text):,} tokens, and the model's window has room for {most:,}."
        raise VeraError(problem, "Put it in a file, and name that.")
    if conversation.turn:
        conversation.add(Queued(text=text))
    else:
        conversation.add(User(message=prompt_message(text)))
        conversation.start(run_turn)


async def run_turn(conversation: Conversation) -> End:
    """Ask the model and run its calls, until it makes none or a limit is reached."""
    await conversation.prepare()
    limits, journal = conversation.limits, conversation.journal
    for _ in range(limits.steps):
        if conversation.turn_tokens >= limits.turn_tokens:
            return End(reason="tokens", message=f"Stopped at the limit of {limits.turn_tokens:,} tokens a turn.")
        conversation.join_queue()
        await attach_mentions(conversation, context_of(conversation))
        attach_instructions(conversation)
        reply, end = await _next_reply(conversation)
        conversation.add(reply)
        if end:
            return end
        for call in reply.calls:
            await run_call(conversation, call, context_of(conversation))
        if not reply.calls and not journal.queue:
            return End(reason="done")
    return End(reason="steps", message=f"Stopped at the limit of {limits.steps:,} steps a turn.")


def context_of(conversation: Conversation) -> Context:
    setup, limits = conversation.setup, conversation.limits
    return Context(
        setup,
        conversation.journal,
        room=min(limits.output_chars, conversation.chars_in(_OUTPUT_SHARE)),
        seconds=limits.command_seconds,
        write=partial(conversation.edits.apply, conversation.turn_name),
        workspace=partial(conversation.toolbox.workspace, setup),
        delegate=partial(_delegate, conversation),
    )


async def _next_reply(conversation: Conversation) -> tuple[Reply, End | None]:
    request = conversation.request()
    if conversation.tokens_of(request) > conversation.compaction_tokens and await compact(conversation):
        request = conversation.request()
    try:
        return await stream_reply(conversation, request)
    except ContextOverflow:  # the window is smaller than the settings say
        conversation.refused_tokens = conversation.tokens_of(request)
        if not await compact(conversation):
            raise
    return await _next_reply(conversation)


async def _delegate(parent: Conversation, agent: str, task: str) -> Output:
    setup = parent.setup
    options = parent.options.model_copy(update={"mode": parent.mode, "agent": agent})
    journal = Journal.create(setup.state, setup.root, options, parent.id)
    child = Conversation(journal, setup, parent.toolbox, parent)
    send(child, task)
    try:
        parent.add(Delegated(child=child.id, agent=agent, task=task))
        assert child.turn
        await asyncio.wait([child.turn])
    finally:
        await child.stop()
        parent.add(Spent(usage=child.turn_usage))
    end = journal.last(End) or End(reason="failed")
    text = "\n".join(filter(None, [child.answer, end.message])) or "The child gave no answer."
    return Output(text=context_of(parent).fitted(text), is_error=end.reason != "done")
