"""What an HTTP request must pass before any of its body is read."""

import hmac

import anyio
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEALTH_PATH = "/healthz"
MAX_OPEN_REQUESTS = 256
# So that a client which never finishes sending cannot keep its place among the open requests.
REQUEST_SECONDS = 60


class Gate:
    """ASGI middleware. The health check is open to all, since a probe has neither the token nor the server's name."""

    def __init__(self, app: ASGIApp, security: TransportSecuritySettings, token: str) -> None:
        self._app = app
        self._security = TransportSecurityMiddleware(security)
        self._token = token.encode(errors="surrogateescape")
        self._open_requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] == HEALTH_PATH:
            return await self._app(scope, receive, send)
        request = Request(scope)
        if refusal := await self._security.validate_request(request) or self._refusal(request):
            return await refusal(scope, receive, send)
        has_replied = False

        async def reply(message: Message) -> None:
            nonlocal has_replied
            has_replied = True
            await send(message)

        self._open_requests += 1
        try:
            with anyio.move_on_after(REQUEST_SECONDS) as limit:
                await self._run_while_connected(scope, receive, reply)
        finally:
            self._open_requests -= 1
        if limit.cancelled_caught and not has_replied:
            late = PlainTextResponse("The request did not arrive in time.\n", 408, {"Connection": "close"})
            await late(scope, receive, send)
        return None

    def _refusal(self, request: Request) -> Response | None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_right = scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode("latin-1"), self._token)
        if self._token and not is_right:
            message = "The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`.\n"
            return PlainTextResponse(message, 401, {"WWW-Authenticate": "Bearer"})
        if self._open_requests >= MAX_OPEN_REQUESTS:
            return PlainTextResponse("The server is busy. Ask again.\n", 503, {"Retry-After": "1"})
        return None

    async def _run_while_connected(self, scope: Scope, receive: Receive, send: Send) -> None:
        """With no session, closing the connection is a client's only way to cancel a call."""

        async def cancel_at_disconnect() -> None:
            await receive()
            tasks.cancel_scope.cancel()

        async def receive_body() -> Message:
            message = await receive()
            if not message.get("more_body"):
                tasks.start_soon(cancel_at_disconnect)
            return message

        async with anyio.create_task_group() as tasks:
            await self._app(scope, receive_body, send)
            tasks.cancel_scope.cancel()
