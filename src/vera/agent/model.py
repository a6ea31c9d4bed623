"""One streamed request to a model, with retries. Only this module knows pydantic-ai, which takes a second to import."""

import asyncio
import logging
import re
import secrets
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import Any

import httpx2
import tenacity
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from vera.agent.config import Limits
from vera.agent.endpoints import Endpoint
from vera.agent.records import Reasoning, Reply, Result, ToolCall, Usage, User
from vera.agent.request import ContextOverflow, Request, tokens_in
from vera.errors import VeraError

log = logging.getLogger(__name__)

_ANTHROPIC_REPLY_TOKENS = 16_000  # its API needs a number
_LONGEST_WAIT_SECONDS = 60
_BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=30) + tenacity.wait_random(0, 0.25)
_REMEDIES = {401: "Check the key.", 403: "Check the key.", 404: "Check the base URL and the model's id."}


class _CutStream(Exception):
    pass


async def complete(
    endpoint: Endpoint,
    request: Request,
    limits: Limits,
    on_text: Callable[[str], None] = lambda text: None,
    on_retry: Callable[[str], None] = lambda reason: None,
) -> Reply:
    """Raises `VeraError`. After `on_retry`, the text starts again."""

    def announce(attempt: tenacity.RetryCallState) -> None:
        assert attempt.outcome
        problem = _describe(attempt.outcome.exception(), endpoint)
        log.info("Retrying: %s", problem)
        on_retry(f"{problem} Retrying in {attempt.upcoming_sleep:.1f} s.")

    retrying = tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(limits.retries + 1),
        wait=_wait,
        before_sleep=announce,
        reraise=True,
    )
    try:
        response: messages.ModelResponse = await retrying(_stream, endpoint, request, limits, on_text)
    except (exceptions.AgentRunError, exceptions.UserError, httpx2.HTTPError, _CutStream, ValueError) as error:
        if _is_overflow(error):
            raise ContextOverflow(_describe(error, endpoint), "Set context_tokens to the model's window.") from None
        remedy = _REMEDIES.get(getattr(error, "status_code", 0), "Check the service, and try again.")
        raise VeraError(_describe(error, endpoint), remedy) from None
    return _as_reply(response, request, endpoint)


async def _stream(
    endpoint: Endpoint, request: Request, limits: Limits, on_text: Callable[[str], None]
) -> messages.ModelResponse:
    model, settings = await asyncio.to_thread(_model, endpoint)  # the first call imports the provider's SDK
    tools = [
        ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False)
        for tool in request.tools
    ]
    async with model_request_stream(
        model,
        list(_messages(request, endpoint)),
        model_settings=settings | ModelSettings(timeout=limits.model_seconds),
        model_request_parameters=ModelRequestParameters(function_tools=tools),
        instrument=False,
    ) as stream:
        async for event in stream:
            if isinstance(event, messages.PartStartEvent) and isinstance(event.part, messages.TextPart):
                on_text(event.part.content)
            elif isinstance(event, messages.PartDeltaEvent) and isinstance(event.delta, messages.TextPartDelta):
                on_text(event.delta.content_delta)
        response = stream.get()
    if "finish_reason" not in (response.provider_details or {}):
        raise _CutStream("the reply broke off")
    return response


@lru_cache(maxsize=16)
def _model(endpoint: Endpoint) -> tuple[Model, ModelSettings]:
    """Kept, for its connections."""
    key = endpoint.api_key or "none"  # the clients insist on one, and would look in the environment
    settings: Any = {"max_tokens": endpoint.reply_tokens} if endpoint.reply_tokens else {}
    if endpoint.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        client = AsyncAnthropic(base_url=endpoint.base_url.removesuffix("/v1"), api_key=key, max_retries=0)
        defaults = {
            "max_tokens": _ANTHROPIC_REPLY_TOKENS,
            "anthropic_cache_instructions": True,
            "anthropic_cache_messages": True,
        }
        return AnthropicModel(
            endpoint.model_id, provider=AnthropicProvider(anthropic_client=client)
        ), defaults | settings
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(openai_client=AsyncOpenAI(base_url=endpoint.base_url, api_key=key, max_retries=0))
    return OpenAIChatModel(endpoint.model_id, provider=provider), settings


def _messages(request: Request, endpoint: Endpoint) -> Iterator[messages.ModelMessage]:
    parts: list[messages.ModelRequestPart] = [messages.SystemPromptPart(_valid(request.system))]
    for record in request.history:
        if isinstance(record, User):
            parts.append(messages.UserPromptPart(_valid(record.text)))
        elif isinstance(record, Result):
            text = f"Error: {record.text}" if record.is_error else record.text
            parts.append(messages.ToolReturnPart(record.name, _valid(text), record.call_id))
        elif record.text.strip() or record.calls:
            yield messages.ModelRequest(parts)
            yield messages.ModelResponse(list(_reply_parts(record, endpoint)))
            parts = []
    yield messages.ModelRequest(parts)


def _reply_parts(reply: Reply, endpoint: Endpoint) -> Iterator[messages.ModelResponsePart]:
    for each in reply.reasoning if reply.model_id == endpoint.model_id else ():
        yield messages.ThinkingPart(
            _valid(each.text), id=each.id, signature=each.signature, provider_name=each.provider
        )
    if reply.text.strip():
        yield messages.TextPart(_valid(reply.text))
    for call in reply.calls:
        yield messages.ToolCallPart(call.name, _valid(call.arguments), call.id)


def _as_reply(response: messages.ModelResponse, request: Request, endpoint: Endpoint) -> Reply:
    reply = Reply(model_id=endpoint.model_id, is_cut=response.finish_reason == "length")
    used = {record.call_id for record in request.history if isinstance(record, Result)}
    for part in response.parts:
        if isinstance(part, messages.TextPart):
            reply.text += part.content
        elif isinstance(part, messages.ThinkingPart):
            reasoning = Reasoning(text=part.content, id=part.id, signature=part.signature, provider=part.provider_name)
            reply.reasoning.append(reasoning)
        elif isinstance(part, messages.ToolCallPart) and not reply.is_cut:
            arguments = part.args if isinstance(part.args, str) and part.args.strip() else part.args_as_json_str()
            reply.calls.append(ToolCall(id=_call_id(part.tool_call_id, used), name=part.tool_name, arguments=arguments))
            used.add(reply.calls[-1].id)
    # Some servers report no usage, and the limits must hold with them too.
    reply.usage = Usage(
        input_tokens=response.usage.input_tokens or request.tokens,
        output_tokens=response.usage.output_tokens or tokens_in(reply),
        requests=1,
        tool_calls=len(reply.calls),
    )
    return reply


def _call_id(given: str, used: Collection[str]) -> str:
    """Some servers repeat ids, or use characters that the next provider would refuse."""
    return (
        given if given not in used and re.fullmatch(r"[\w-]{1,64}", given, re.ASCII) else f"call_{secrets.token_hex(8)}"
    )


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def _is_overflow(error: BaseException) -> bool:
    """The library knows the vendors' words for it, but not llama.cpp's."""
    return isinstance(error, exceptions.ModelContextWindowExceededError) or "exceed_context_size" in str(error)


def _may_pass(error: BaseException) -> bool:
    if _is_overflow(error) or isinstance(
        error, exceptions.ModelRequestRejectedError | exceptions.ModelQuotaExceededError
    ):
        return False
    if isinstance(error, exceptions.ModelHTTPError):
        return error.status_code in (408, 409, 429) or error.status_code >= 500
    return isinstance(error, exceptions.ModelAPIError | httpx2.TransportError | _CutStream)


def _wait(attempt: tenacity.RetryCallState) -> float:
    assert attempt.outcome
    asked: float | None = getattr(attempt.outcome.exception(), "retry_after", None)
    return _BACK_OFF(attempt) if asked is None else min(asked, _LONGEST_WAIT_SECONDS)


def _describe(error: BaseException | None, endpoint: Endpoint) -> str:
    detail = str(error) or type(error).__name__
    if isinstance(error, exceptions.ModelHTTPError):
        body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        detail = f"HTTP {error.status_code}: {body}"
    if endpoint.api_key:
        detail = detail.replace(endpoint.api_key, "[key]")
    return f"The model at {endpoint.base_url} failed: {' '.join(detail.split())[:300].rstrip('.')}."
