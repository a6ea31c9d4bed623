"""One streamed request to a model, with retries. It imports pydantic-ai, which takes a second."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from typing import NamedTuple

import httpx2
import tenacity
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from vera.agent.endpoints import Endpoint
from vera.agent.providers import StreamEnd, model_for, stream_end
from vera.agent.records import End, Reply, Result, Usage
from vera.agent.request import ContextOverflow, Request, tokens_in
from vera.errors import VeraError
from vera.settings.agent import Limits
from vera.system.encoding import well_formed

log = logging.getLogger(__name__)

messages.ModelMessagesTypeAdapter.rebuild()  # here, while the user types, and not in the first step

_LONGEST_WAIT_SECONDS = 60
_BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=30) + tenacity.wait_random(0, 0.25)
_REMEDIES = {401: "Check the key.", 403: "Check the key.", 404: "Check the base URL and the model's id."}


class Completion(NamedTuple):
    """With an `end`, the reply is no answer, and its calls must not run."""

    reply: Reply
    end: End | None


class _CutStream(Exception):
    pass


async def complete(
    endpoint: Endpoint,
    request: Request,
    limits: Limits,
    on_text: Callable[[str], None] = lambda text: None,
    on_retry: Callable[[str], None] = lambda reason: None,
) -> Completion:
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
    except (AttributeError, LookupError, TypeError) as error:  # the SDKs don't check what a stream holds
        log.warning("A reply could not be read", exc_info=error)
        problem = f"The model at {endpoint.base_url} sent a reply that is not in the format of {endpoint.provider}."
        raise VeraError(problem, "Check the base URL and the provider.") from None
    return Completion(_recorded(response, request), _premature_end(response))


async def _stream(
    endpoint: Endpoint, request: Request, limits: Limits, on_text: Callable[[str], None]
) -> messages.ModelResponse:
    model, settings = await asyncio.to_thread(model_for, endpoint)
    tools = [
        ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False)
        for tool in request.tools
    ]
    instructions = [messages.InstructionPart(well_formed(request.system))]
    stream_end.set(end := StreamEnd())
    has_text = False
    async with model_request_stream(
        model,
        # It joins the results of a step, and pairs each call with one even if the file lost a line.
        messages.repair_messages([record.parsed for record in request.history]),
        model_settings=settings | ModelSettings(timeout=limits.model_seconds, cache=bool(tools)),
        model_request_parameters=ModelRequestParameters(function_tools=tools, instruction_parts=instructions),
        instrument=False,
    ) as stream:
        async for event in stream:
            if isinstance(event, messages.PartStartEvent) and isinstance(event.part, messages.TextPart):
                on_text("\n\n" * has_text + event.part.content)
                has_text = True
            elif isinstance(event, messages.PartDeltaEvent) and isinstance(event.delta, messages.TextPartDelta):
                on_text(event.delta.content_delta)
        response = stream.get()
    is_ended = end.has_come or {"finish_reason", "refusal", "block_reason"} & set(response.provider_details or ())
    if response.state == "incomplete" or not is_ended:
        raise _CutStream("the reply broke off")
    return response


def _recorded(response: messages.ModelResponse, request: Request) -> Reply:
    used = {record.call_id for record in request.history if type(record) is Result}
    for call in response.tool_calls:
        if call.tool_call_id in used:  # some servers repeat ids, and a result names its call by no other means
            call.tool_call_id = f"call_{secrets.token_hex(8)}"
        used.add(call.tool_call_id)
    reply = Reply(message=messages.ModelMessagesTypeAdapter.dump_python([response], mode="json")[0])
    # Some servers report no usage, and the limits must hold with them too.
    reply.usage = Usage(
        input_tokens=response.usage.input_tokens or request.tokens,
        output_tokens=response.usage.output_tokens or tokens_in(reply),
        requests=1,
        tool_calls=len(reply.calls),
    )
    return reply


def _premature_end(response: messages.ModelResponse) -> End | None:
    details = response.provider_details or {}
    why = " ".join(str(details.get("refusal") or details.get("block_reason") or details.get("finish_reason")).split())
    if response.finish_reason == "content_filter":
        return End(reason="refused", message=f"The model or its content filter refused to answer ({why[:300]}).")
    if response.finish_reason == "length":
        return End(reason="tokens", message="The reply reached the model's limit on output.")
    if response.finish_reason == "error":
        return End(reason="failed", message=f"The model ended its reply with an error ({why[:300]}).")
    if not response.tool_calls and not (response.text or "").strip():
        return End(reason="failed", message="The model sent an empty reply.")
    return None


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
