"""Asks the client which folders it has open."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anyio
import mcp_types as types
from anyio.abc import TaskGroup
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError

log = logging.getLogger(__name__)

# How long a call waits for the reply. A client that was slow once may never reply, so later calls wait less.
FIRST_WAIT_SECONDS = 2.0
LATER_WAIT_SECONDS = 0.2
# How long a request stays open after its call, for a late reply.
REPLY_SECONDS = 60
_SET_ASIDE = "vera/roots"

Context = ServerRequestContext[Any]


class _LenientRoots(BaseModel):
    """The SDK's own result type refuses the bare paths that some clients send."""

    roots: list[dict[str, Any]] = []

    def uris(self) -> list[str]:
        return [str(root.get("uri")) for root in self.roots]


class ClientRoots:
    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._uris: list[str] = []
        self._wait_seconds = FIRST_WAIT_SECONDS

    async def get(self, context: Context) -> Sequence[str] | types.InputRequiredResult:
        capabilities = context.session.client_capabilities
        if capabilities is None or capabilities.roots is None:
            return ()
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return _of_this_call(context.params or {})
        if not self._uris:
            replied = anyio.Event()
            self._tasks.start_soon(self._ask, context, self._uris, replied)
            with anyio.move_on_after(self._wait_seconds) as waiting:
                await replied.wait()
            self._wait_seconds = LATER_WAIT_SECONDS if waiting.cancelled_caught else FIRST_WAIT_SECONDS
        return tuple(self._uris)

    async def forget(self, context: Context, params: object) -> None:
        """A reply that is still on its way goes into the old list."""
        self._uris, self._wait_seconds = [], FIRST_WAIT_SECONDS

    async def _ask(self, context: Context, uris: list[str], replied: anyio.Event) -> None:
        try:
            reply = await context.session.send_request(types.ListRootsRequest(), _LenientRoots, REPLY_SECONDS)
            uris[:] = reply.uris()
        except Exception as error:
            log.debug("The client gave no roots (%r); the next call asks again", error)
        replied.set()


async def set_roots_aside(ctx: Context, call_next: CallNext) -> HandlerResult:
    """Middleware. The SDK would refuse a whole stateless call for one root that is not a file URI."""
    params = dict(ctx.params or {})
    if isinstance(responses := params.pop("inputResponses", None), dict):
        ctx = replace(ctx, params={**params, _SET_ASIDE: responses.get("roots")})
    return await call_next(ctx)


def _of_this_call(params: Mapping[str, Any]) -> Sequence[str] | types.InputRequiredResult:
    """The stateless protocol never says that roots changed, so the client repeats each call with them."""
    if _SET_ASIDE not in params:
        return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
    with suppress(ValidationError):
        return _LenientRoots.model_validate(params[_SET_ASIDE]).uris()
    return ()
