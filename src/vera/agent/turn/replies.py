"""A conversation's requests to its model."""

import asyncio

from vera.agent.conversation import Conversation
from vera.agent.records import End, Note, Reply, Spent, User, prompt_message
from vera.agent.request import Request
from vera.errors import VeraError


async def stream_reply(conversation: Conversation, request: Request) -> tuple[Reply, End | None]:
    """The reply, and the turn's end if it is no answer."""
    from vera.agent.model import complete

    def on_text(text: str) -> None:
        conversation.partial_text += text
        conversation.emit({"event": "text", "text": text})

    def on_retry(reason: str) -> None:
        conversation.partial_text = ""
        conversation.emit({"event": "notice", "text": reason})

    conversation.used_tokens = conversation.tokens_of(request)
    conversation.changed()
    try:
        reply, end = await complete(conversation.endpoint, request, conversation.limits, on_text, on_retry)
    except asyncio.CancelledError:
        # The user may refer to what they saw. Thoughts and calls are left out: services refuse unfinished ones.
        if (text := conversation.partial_text).strip():
            parts = [{"part_kind": "text", "content": text}]
            conversation.add(Reply(message={"kind": "response", "parts": parts, "state": "interrupted"}))
            conversation.add(Note(message=prompt_message("[The user interrupted that reply.]")))
        raise
    finally:
        conversation.partial_text = ""
    conversation.token_ratio = max(1.0, reply.usage.input_tokens / request.tokens)
    conversation.used_tokens = reply.usage.input_tokens + reply.usage.output_tokens
    return reply, end


async def consult(conversation: Conversation, instructions: str, text: str, model: str = "") -> str:
    """One question outside the conversation, tried once: its callers have a fallback."""
    from vera.agent.model import complete

    endpoint = conversation.setup.endpoints.get(model or conversation.options.model)
    request = Request(instructions, [User(message=prompt_message(text))])
    reply, end = await complete(endpoint, request, conversation.limits._replace(retries=0))
    conversation.add(Spent(usage=reply.usage))
    if end and end.reason != "tokens":
        raise VeraError(end.message, "Try another model.")
    return reply.text
