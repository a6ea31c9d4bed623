"""A loopback stand-in for every model service and for the hub, in the vendors' wire formats.

It judges by words: `groups` of synonyms share a vector's axis, and a reranker likes documents that hold `favourite`.
"""

import hashlib
import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from harness import Project

KEY = "sk-stand-in-0123456789abcdef"
DIALECTS = ["cohere", "jina", "voyage", "openrouter", "llama.cpp"]


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict | None
    time: float


class Answer(NamedTuple):
    body: object = b""
    status: int = 200
    headers: dict | None = None


SILENCE, HANG_UP, TRICKLE = "silence", "hang up", "trickle"


class StandIn:
    """`script` holds what the next requests get; `always` what every later one gets; otherwise, a right answer.

    Each may be an `Answer`, SILENCE, HANG_UP, TRICKLE, or a function that spoils the right answer's JSON.
    """

    def __init__(self, groups=(), favourite="favourite"):
        self.groups, self.favourite = groups, favourite
        self.dialect, self.chat_answer, self.longest_text = "cohere", '["first", "second"]', None
        self.script, self.always, self.requests = [], None, []
        self.hub = {}  # model name -> folder
        self.slow_file, self.slow_seconds = "", 0  # a hub file that arrives in small pieces, over so long
        self.gate, self.closed = threading.Event(), threading.Event()  # Requests wait while the gate is clear.
        self.gate.set()
        self.active = self.most_active = 0
        self.changed = threading.Condition()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.gate.set()
        self._server.shutdown()
        self._server.server_close()

    def environ(self, *services):
        """The variables that point "embedding", "reranker", "jev" or "completion" here."""
        stems = {
            "embedding": ("EMBEDDING_MODEL", "ID"),
            "reranker": ("RERANKER_MODEL", "ID"),
            "jev": ("VERA_JEV", "MODEL_ID"),
            "completion": ("VERA_COMPLETION", "MODEL_ID"),
        }
        return {
            f"{stems[service][0]}_{suffix}": value
            for service in services
            for suffix, value in {"BASE_URL": self.url, stems[service][1]: f"my-{service}", "API_KEY": KEY}.items()
        }

    def bodies(self, ending):
        return [request.body for request in self.requests if request.path.endswith(ending)]

    def embedded(self):
        return [text for body in self.bodies("/embeddings") for text in body["input"]]

    def wait_for(self, condition):
        with self.changed:
            assert self.changed.wait_for(condition, timeout=30)

    def answer(self, path, body):
        if body is None:
            return self._hub_file(path)
        route = {"embeddings": self._embed, "rerank": self._rerank, "systemone": self._judge, "completions": self._chat}
        if not path.startswith("/v1/"):
            return Answer({"error": {"message": "no such route"}}, 404)
        return route[path.rpartition("/")[2]](body)

    def _embed(self, body):
        assert body.keys() == {"model", "input"}
        if not all(body["input"]):
            return Answer({"error": {"message": "input cannot be an empty string"}}, 400)
        if self.longest_text and max(map(len, body["input"])) > self.longest_text:
            return Answer({"error": {"message": "This model's maximum context length is 8192 tokens"}}, 400)
        data = [{"index": index, "embedding": self._vector(text)} for index, text in enumerate(body["input"])]
        return Answer({"object": "list", "data": data[::-1], "model": body["model"]})

    def _vector(self, text):
        words = re.findall(r"[a-z]+", text.lower())
        return [*(3 * sum(word in group for word in words) for group in self.groups), 0.25]

    def _rerank_as_tei(self, body):
        if "texts" not in body:
            return Answer(b"Failed to deserialize the JSON body into the target type: missing field `texts`", 422)
        if len(body["texts"]) > 32:
            return Answer({"error": "batch size > maximum allowed batch size 32", "error_type": "Validation"}, 422)
        items = [{"index": at, "score": float(self.favourite in text)} for at, text in enumerate(body["texts"])]
        return Answer(sorted(items, key=lambda item: -item["score"]))

    def _rerank(self, body):
        if self.dialect == "tei":
            return self._rerank_as_tei(body)
        assert body.keys() == {"model", "query", "documents"}
        if self.longest_text and max(map(len, body["documents"])) > self.longest_text:
            message = "input (608 tokens) is too large to process. increase the physical batch size"
            return Answer({"error": {"code": 500, "message": message, "type": "server_error"}}, 500)
        low, high = (-9, 4.5) if self.dialect == "llama.cpp" else (0.125, 0.875)
        items = [
            {"index": index, "relevance_score": high if self.favourite in text else low}
            | ({"document": {"text": text}} if self.dialect in ("jina", "openrouter") else {})
            for index, text in enumerate(body["documents"])
        ]
        items.sort(key=lambda item: -item["relevance_score"])
        envelopes = {
            "cohere": {"id": "1", "results": items, "meta": {"billed_units": {"search_units": 1}}},
            "jina": {"model": body["model"], "results": items, "usage": {"total_tokens": 9}},
            "voyage": {"object": "list", "data": items, "model": body["model"], "usage": {"total_tokens": 9}},
            "openrouter": {"id": "1", "model": body["model"], "results": items, "usage": {"cost": 0.001}},
            "llama.cpp": {"object": "list", "model": body["model"], "results": items, "usage": {"prompt_tokens": 9}},
        }
        return Answer(envelopes[self.dialect])

    def _judge(self, body):
        if len(json.dumps(body)) > (self.longest_text or 3 * 32_000):
            return Answer({"detail": {"error_type": "max_tokens_exceeded"}}, 400)
        answers = {}
        for question_id, question in reversed(body["questions"].items()):
            # Like the model, this sees a question's words and not its id.
            region = body["state"]["regions"][re.search(r"regions\.(\w+)", question["instructions"])[1]]
            answers[question_id] = {"type": question["type"], "noul": 0.875 if self.favourite in region else 0.125}
        return Answer({"model": body["model"], "answers": answers, "usage": {"input_tokens": 1200, "output_tokens": 7}})

    def _chat(self, body):
        return Answer({"choices": [{"index": 0, "message": {"role": "assistant", "content": self.chat_answer}}]})

    def _hub_file(self, path):
        found = re.fullmatch(r"/(.+?)/resolve/([^/]+)/(.+)", path)
        if not found or found[1] not in self.hub:
            return Answer(status=403)
        commit = {"X-Repo-Commit": found[2] if len(found[2]) == 40 else "a" * 40}
        file = self.hub[found[1]] / found[3]
        if not file.exists():
            return Answer(status=404, headers=commit | {"X-Error-Code": "EntryNotFound"})
        return Answer(
            file.read_bytes(), headers=commit | {"ETag": f'"{hashlib.sha256(file.read_bytes()).hexdigest()}"'}
        )


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        stand_in = self.server.stand_in
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(content) if content else None
        with stand_in.changed:
            stand_in.requests.append(Request(self.path, dict(self.headers), body, time.monotonic()))
            plan = stand_in.script.pop(0) if stand_in.script else stand_in.always
            stand_in.active += 1
            stand_in.most_active = max(stand_in.most_active, stand_in.active)
            stand_in.changed.notify_all()
        stand_in.gate.wait()
        if plan == SILENCE:
            self._wait_for_the_client_to_leave()
        with stand_in.changed:
            stand_in.active -= 1
            stand_in.changed.notify_all()
        with suppress(OSError):
            self._reply(stand_in, plan, body)

    do_GET = do_HEAD = do_POST = _serve

    def _wait_for_the_client_to_leave(self):
        with suppress(OSError):
            self.rfile.read(1)

    def _reply(self, stand_in, plan, body):
        if plan in (SILENCE, HANG_UP):
            return
        answer = plan if isinstance(plan, Answer) else stand_in.answer(self.path, body)
        if callable(plan):
            plan(answer.body)
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {
            "Content-Length": 10**6 if plan == TRICKLE else len(content),
            **(answer.headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        while plan == TRICKLE and not stand_in.closed.wait(0.05):
            self.wfile.write(b" ")
        pieces = 20 if self.path.endswith(f"/{stand_in.slow_file}") else 1
        for piece in range(pieces if self.command != "HEAD" else 0):
            time.sleep(stand_in.slow_seconds / pieces if piece else 0)
            self.wfile.write(content[len(content) * piece // pieces : len(content) * (piece + 1) // pieces])

    def log_message(self, *_):
        pass


class User:
    """Runs the real CLI in a small repository, with a home folder of its own and the stand-in as the only hub."""

    def __init__(self, folder, stand_in, files=None):
        self.home, self.repo = folder / "user", folder / "repo"
        self._project = Project(self.repo, self.home)
        for name, text in (files or {}).items():
            self._project.write(name, text)
        self.settings = folder / "settings"
        self.environ = self._project.env | {
            "VERA_HOME": str(self.settings),
            "VERA_MODEL": "",
            "HF_ENDPOINT": stand_in.root,
        }

    def run(self, *arguments, status=0, typed="", **environ):
        environ = self.environ | {name: str(value) for name, value in environ.items()}
        done = self._project.run(*arguments, env=environ, input=typed)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
        assert KEY not in done.stdout + done.stderr
        return done

    def found(self, *arguments, **environ):
        """The files that a search finds, best first, and its notices."""
        done = self.run("search", *arguments, "--json", **environ)
        return [hit["file_path"] for hit in json.loads(done.stdout)], done.stderr.splitlines()
