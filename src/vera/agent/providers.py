"""The library's model for an endpoint. The library chooses the API, the reply's limit and what is cached."""

import re
from collections.abc import AsyncIterator
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import httpx2
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider
from pydantic_ai.settings import ModelSettings

from vera.agent.endpoints import Endpoint

_END_MARK = b"[DONE]"


class StreamEnd(httpx2.AsyncByteStream):
    """Only a chat stream's last line tells a whole reply that has no finish reason from a cut one. The SDK hides it."""

    stream: httpx2.AsyncByteStream
    _tail = b""

    @property
    def has_come(self) -> bool:
        return self._tail.rstrip().endswith(_END_MARK)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self.stream:
            self._tail = (self._tail + chunk)[-64:]
            yield chunk

    async def aclose(self) -> None:
        await self.stream.aclose()


stream_end: ContextVar[StreamEnd] = ContextVar("stream_end")


@lru_cache(maxsize=16)
def model_for(endpoint: Endpoint) -> tuple[Model, ModelSettings]:
    """Kept, for its connections. The first call imports the provider's SDK."""
    provider = _provider(endpoint)
    api = endpoint.provider
    if api == "openai" and not endpoint.is_at_vendor and not _needs_responses(provider, endpoint.model_id):
        api = "openai-chat"  # the one that compatible servers have
    model = infer_model(f"{api}:{endpoint.model_id}", lambda _: provider)
    settings: Any = {"max_tokens": endpoint.reply_tokens} if endpoint.reply_tokens else {}
    if api in ("openai", "openai-responses"):
        settings["openai_store"] = False  # or the vendor would keep each conversation
    # The library would rewrite the system prompt, and so void the cache, at the first file that holds `<system>`.
    return model, settings | {"max_retries": 0, "framing_announcement": "never"}


def _needs_responses(provider: Provider[Any], model_id: str) -> bool:
    profile: Any = provider.model_profile(model_id) or {}
    return all(map(profile.get, ["openai_chat_function_tools_require_reasoning_off", "thinking_enabled_by_default"]))


def _provider(endpoint: Endpoint) -> Provider[Any]:
    url, key = endpoint.base_url, endpoint.api_key or "none"  # the clients insist on one, and would look elsewhere
    if endpoint.provider == "anthropic":
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicProvider(base_url=url.removesuffix("/v1"), api_key=key)
    if endpoint.provider == "google":
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleProvider(base_url=re.sub(r"/v1(?:beta)?(?:/openai)?$", "", url), api_key=key)
    from openai import DefaultAsyncHttpxClient

    client = DefaultAsyncHttpxClient(event_hooks={"response": [_watch_the_end]})
    if endpoint.provider == "openrouter":
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        return OpenRouterProvider(base_url=url, api_key=key, http_client=client)
    from pydantic_ai.providers.openai import OpenAIProvider

    return OpenAIProvider(base_url=url, api_key=key, http_client=client)


async def _watch_the_end(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    end = stream_end.get()
    end.stream, response.stream = response.stream, end
