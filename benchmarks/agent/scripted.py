"""A model server on loopback that answers from a script, in the streams of OpenAI and of Anthropic.

Like the real services, it refuses a request in which a call has no result, or that is longer than its window.
"""

import json
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any, Self

Body = dict[str, Any]
Call = tuple[str, dict[str, Any] | str]

CHARS_PER_TOKEN = 4
_TOO_LONG = "The request is too long."


@dataclass
class Say:
    """One reply. With no `finish`, the stream breaks off; with a `hold`, it pauses after the text until that is set."""

    text: str = ""
    calls: list[Call] = field(default_factory=list)
    finish: str | None = "stop"
    status: int = 200
    hold: threading.Event | None = None
    reasoning: str = ""
    call_id: str = ""


Step = Say | str | Call | list[Call] | Callable[[Body], Any]


class ScriptedModel:
    def __init__(self) -> None:
        self.script: deque[Step] = deque()
        self.otherwise: Step = "Done."
        self.window = 10**9
        self.requests: list[Body] = []
        self.refused: list[str] = []
        self._numbers = count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self  # type: ignore[attr-defined]
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def will(self, *steps: Step) -> None:
        """Forget all so far, and give these replies next."""
        self.script, self.requests, self.refused = deque(steps), [], []

    @property
    def environ(self) -> dict[str, str]:
        return {"VERA_COMPLETION_BASE_URL": self.url, "VERA_COMPLETION_MODEL_ID": "scripted"}

    def results(self, request: int = -1) -> list[str]:
        """The tools' results in a request."""
        return [message["content"] for message in self.requests[request]["messages"] if message["role"] == "tool"]

    def reply_to(self, body: Body) -> Say:
        self.requests.append(body)
        if problem := _problem(body, self.window):
            self.refused.append(problem)
            return Say(problem, status=400)
        step = self.script.popleft() if self.script else self.otherwise
        step = step(body) if callable(step) else step
        if isinstance(step, str):
            return Say(step)
        return step if isinstance(step, Say) else Say(calls=step if isinstance(step, list) else [step])

    def calls_of(self, say: Say) -> Iterator[tuple[str, str, str]]:
        for name, arguments in say.calls:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            yield say.call_id or f"call_{next(self._numbers)}", name, text


def _problem(body: Body, window: int) -> str:
    if body["tokens"] > window:
        return _TOO_LONG
    waiting: list[str] = []
    for message in [*body["messages"], {"role": "user"}]:
        if message["role"] == "tool" and message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
        elif waiting or message["role"] == "tool":
            return "Calls and results do not pair up."
        else:
            waiting = [call["id"] for call in message.get("tool_calls") or ()]
    return ""


def _pieces(text: str, size: int = 24) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass

    def do_POST(self) -> None:
        model: ScriptedModel = self.server.model  # type: ignore[attr-defined]
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError, json.JSONDecodeError):  # the client may be killed at any moment
            data = self.rfile.read(int(self.headers["content-length"]))
            facts = {"path": self.path, "headers": {name.lower(): value for name, value in self.headers.items()}}
            body = json.loads(data) | facts | {"tokens": len(data) // CHARS_PER_TOKEN, "time": time.perf_counter()}
            say = model.reply_to(body)
            self.send_response(say.status)
            self.send_header("content-type", "text/event-stream" if say.status == 200 else "application/json")
            self.send_header("retry-after", "0")
            self.end_headers()
            if say.status != 200:
                kind = "exceed_context_size_error" if say.text == _TOO_LONG else "error"
                self.wfile.write(json.dumps({"error": {"message": say.text, "type": kind}}).encode())
                return
            stream = _anthropic if "/messages" in self.path else _openai
            for event in stream(say, list(model.calls_of(say)), body):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if say.finish and stream is _openai:
                self.wfile.write(b"data: [DONE]\n\n")


def _openai(say: Say, calls: list[tuple[str, str, str]], body: Body) -> Iterator[Body]:
    def chunk(finish: str | None = None, **delta: object) -> Body:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": body["model"], "choices": [choice]}

    yield chunk(role="assistant")
    yield from (chunk(reasoning_content=piece) for piece in _pieces(say.reasoning))
    yield from (chunk(content=piece) for piece in _pieces(say.text))
    if say.hold:
        say.hold.wait(60)
    for index, (call_id, name, arguments) in enumerate(calls):
        yield chunk(tool_calls=[{"index": index, "id": call_id, "type": "function", "function": {"name": name}}])
        for piece in _pieces(arguments, 64):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    if say.finish:
        yield chunk("tool_calls" if calls and say.finish == "stop" else say.finish)
        usage = {"prompt_tokens": body["tokens"], "completion_tokens": 10, "total_tokens": body["tokens"] + 10}
        yield chunk() | {"choices": [], "usage": usage}


def _anthropic(say: Say, calls: list[tuple[str, str, str]], body: Body) -> Iterator[Body]:
    usage = {"input_tokens": body["tokens"], "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "model": body["model"], "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": say.text})] if say.text else []
    for call_id, name, arguments in calls:
        start = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        blocks.append((start, {"type": "input_json_delta", "partial_json": arguments}))
    for index, (start, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    if say.finish:
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 10}}
        yield {"type": "message_stop"}
