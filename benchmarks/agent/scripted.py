"""A model server on loopback that answers from a script, in the stream of whichever vendor the request is meant for.

It refuses what that vendor would, and a request that is longer than its window.
"""

import json
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any, Self

from benchmarks.agent.vendors import Block, Body, vendor_at

Call = tuple[str, dict[str, Any] | str]

CHARS_PER_TOKEN = 4
_TOO_LONG = "The request is too long."


@dataclass
class Say:
    """One reply. With no `finish`, the stream breaks off, unless it `ends_properly`.

    With a `hold`, it pauses after the text until that is set. With `reasoning`, each call follows that and the text.
    """

    text: str = ""
    calls: list[Call] = field(default_factory=list)
    finish: str | None = "stop"
    status: int = 200
    hold: threading.Event | None = None
    reasoning: str = ""
    call_id: str = ""
    refusal: str = ""
    ends_properly: bool = False
    raw: str = ""  # in place of the stream


Step = Say | str | Call | list[Call] | Callable[[Body], Any]


class ScriptedModel:
    def __init__(self) -> None:
        self.script: deque[Step] = deque()
        self.otherwise: Step = "Done."
        self.window = 10**9
        self.requests: list[Body] = []
        self.refused: list[str] = []
        self._numbers = count(1)
        self._signed: dict[str, list[Block]] = {}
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
        self.script, self.requests, self.refused, self._signed = deque(steps), [], [], {}

    @property
    def environ(self) -> dict[str, str]:
        return {"VERA_COMPLETION_BASE_URL": self.url, "VERA_COMPLETION_MODEL_ID": "scripted"}

    def results(self, request: int = -1) -> list[str]:
        """The tools' results in a request."""
        return [message["content"] for message in self.requests[request]["messages"] if message["role"] == "tool"]

    def reply_to(self, body: Body) -> Say:
        self.requests.append(body)
        if problem := _TOO_LONG * (body["tokens"] > self.window) or vendor_at(body["path"]).problem(body, self._signed):
            self.refused.append(problem)
            return Say(problem, status=400)
        step = self.script.popleft() if self.script else self.otherwise
        step = step(body) if callable(step) else step
        if isinstance(step, str):
            return Say(step)
        return step if isinstance(step, Say) else Say(calls=step if isinstance(step, list) else [step])

    def blocks_of(self, say: Say) -> list[Block]:
        def opening() -> list[Block]:
            said = {"thinking": say.reasoning, "text": say.text, "refusal": say.refusal}
            return [Block(kind, text, str(next(self._numbers))) for kind, text in said.items() if text]

        blocks = opening() + [Block("pause", say.hold)] * bool(say.hold)
        for position, (name, arguments) in enumerate(say.calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            blocks += opening() if position and say.reasoning else []
            blocks.append(Block("call", text, say.call_id or f"call_{next(self._numbers)}", name))
        self._signed |= {block.id: blocks for block in blocks if block.kind == "call" and say.reasoning}
        return blocks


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
            if say.raw:
                self.wfile.write(say.raw.encode())
                return
            vendor = vendor_at(self.path)
            for event in vendor.stream(model.blocks_of(say), say.finish, body):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if vendor.ends_with_done and (say.finish or say.ends_properly):
                self.wfile.write(b"data: [DONE]\n\n")
