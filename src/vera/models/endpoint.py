"""JSON over HTTP to a model service: deadlines, retries, checked replies, and errors that never show the key."""

import json
import logging
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeVar, cast

import httpx2
import tenacity
from pydantic import BaseModel, ConfigDict, ValidationError

from vera.errors import VeraError
from vera.models.background import run_each
from vera.settings import OPTIONS, Service

log = logging.getLogger(__name__)

_ATTEMPTS, _RATE_LIMITED_ATTEMPTS = 3, 8
_REST_SECONDS, _MAX_REST_SECONDS = 30, 3600
_FAIR_SECONDS = 2  # A failure with less time than this says little about the service.
_MAX_REPLY_BYTES = 256 << 20
_MAX_ERROR_CHARS = 2000
# No service has a status of its own for this, and each has its own words.
_TOO_LONG = re.compile(
    r"too (large|long|many tokens)|max_tokens_exceeded|context (length|size|window)|\bmax(imum)?\b.*\btokens"
    r"|less than \d+ (tokens|characters)|batch size|in one batch"
)
_BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=5) + tenacity.wait_random(0, 0.25)


class Reply(BaseModel):
    """The base of every reply's shape. Further fields are ignored; a wrong type or a NaN is not."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Indexed(Reply):
    """The result for the text at `index` of a request."""

    index: int = 0  # Gemini leaves out a field that is 0


Shape = TypeVar("Shape", bound=BaseModel)
Result = TypeVar("Result", bound=Indexed)


class InputTooLong(VeraError):
    """Sending the same again is useless, but sending less may work."""


class _Transient(VeraError):
    """A failure that a later attempt may not meet."""

    retry_after = 0.0
    attempts = _ATTEMPTS


class Endpoint:
    def __init__(self, service: Service, path: str) -> None:
        self._service = service
        self._url = f"{service.base_url}/{path}"
        self._subject = f"The {service.name} endpoint {self._url}"
        if not service.model_id:
            raise VeraError(f"{self._subject} has no model.", self._how_to_set("model_id"))
        headers = {"Content-Type": "application/json", "User-Agent": "vera"}
        if service.api_key:
            headers["Authorization"] = f"Bearer {service.api_key}"
        try:
            self._client = httpx2.Client(headers=headers, trust_env=not _is_loopback(httpx2.URL(self._url).host))
        except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
            remedy = "Check its URL, and your proxy and certificate variables."
            raise VeraError(f"{self._subject} cannot be used ({type(error).__name__}).", remedy) from None
        self._outage: VeraError | None = None
        self._rest_until = 0.0

    def post(self, request: Mapping[str, Any], shape: type[Shape], deadline: float) -> Shape:
        """Send `request` with the model's name. Returns or raises by `deadline`, a `time.monotonic()` value."""
        if self._outage and time.monotonic() < self._rest_until:
            raise self._outage.with_traceback(None)
        body = json.dumps({"model": self._service.model_id, **request}).encode()
        had_time = deadline - time.monotonic() >= _FAIR_SECONDS
        try:
            content = self._with_retries(body, deadline)
        except _Transient as error:
            # Calls that follow an outage answer at once, instead of each waiting it out again.
            if had_time or error.retry_after:
                self._outage = error
                self._rest_until = time.monotonic() + min(error.retry_after or _REST_SECONDS, _MAX_REST_SECONDS)
            raise
        try:
            return shape.model_validate_json(content)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            place = ".".join(map(str, first["loc"])) or "body"
            raise self.bad_reply(_error_text(content, or_whole=False) or f"{place}: {first['msg']}") from None

    def bad_reply(self, fault: str) -> VeraError:
        remedy = f"Check {self._service.name}.base_url and {self._service.name}.model_id with `vera doctor`."
        return VeraError(f"{self._subject} sent an unusable reply ({self._safe(fault)}).", remedy)

    def in_order(self, results: list[Result], count: int) -> list[Result]:
        ordered = sorted(results, key=lambda result: result.index)
        if [result.index for result in ordered] != list(range(count)):
            raise self.bad_reply(f"{len(results)} results that are not one for each of {count} texts")
        return ordered

    def _with_retries(self, body: bytes, deadline: float) -> bytes:
        def failure(state: tenacity.RetryCallState) -> _Transient:
            return cast(_Transient, state.outcome and state.outcome.exception())

        def is_over(state: tenacity.RetryCallState) -> bool:
            return state.attempt_number >= failure(state).attempts or time.monotonic() + state.upcoming_sleep > deadline

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Transient),
            stop=is_over,
            wait=lambda state: max(_BACK_OFF(state), failure(state).retry_after),
            before_sleep=lambda state: log.info("Retrying in %.1f s: %s", state.upcoming_sleep, failure(state)),
            reraise=True,
        )
        return retrying(self._attempt, body, deadline)

    def _attempt(self, body: bytes, deadline: float) -> bytes:
        if time.monotonic() >= deadline:
            raise VeraError(f"No time was left to ask {self._url}.", "Search again.")
        try:
            # The client's timeout is for each read, so a reply that trickles in would outlast it.
            [(response, content)] = run_each(lambda _: self._send(body, deadline), [None], 1, deadline)
        except (TimeoutError, httpx2.TimeoutException):
            raise _Transient(f"{self._subject} did not answer in time.", "Check the service's load.") from None
        except httpx2.HTTPError as error:
            problem = f"{self._subject} could not be reached ({self._safe(str(error) or type(error).__name__)})."
            raise _Transient(problem, f"Start the service, or correct {self._service.name}.base_url.") from None
        if not response.is_success:
            raise self._refusal(response, content)
        return content

    def _send(self, body: bytes, deadline: float) -> tuple[httpx2.Response, bytes]:
        content = bytearray()
        timeout = max(0.01, deadline - time.monotonic())
        with self._client.stream("POST", self._url, content=body, timeout=timeout) as response:
            for part in response.iter_bytes():
                content += part
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(content) > _MAX_REPLY_BYTES:
                    raise self.bad_reply(f"over {_MAX_REPLY_BYTES >> 20} MiB")
        return response, bytes(content)

    def _refusal(self, response: httpx2.Response, content: bytes) -> VeraError:
        status, text, name = response.status_code, _error_text(content, or_whole=True), self._service.name
        if status in (401, 403):  # Their text often quotes a part of the key.
            problem = "refused the key" if self._service.api_key else "needs a key"
            return VeraError(f"{self._subject} {problem} ({status}).", self._how_to_set("api_key"))
        problem = f"{self._subject} answered {status}" + (f" ({self._safe(text)})." if text else ".")
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(text[:_MAX_ERROR_CHARS].lower())):
            return InputTooLong(problem, "Raise the server's context or batch size, or send it shorter texts.")
        if status == 402 or (status == 429 and b"insufficient_quota" in content):
            return VeraError(problem, "Add credit to the account.")
        if status in (408, 429) or (status >= 500 and status != 501):
            error = _Transient(problem, "Try again later.")
            error.retry_after = _retry_after(response.headers)
            error.attempts = _RATE_LIMITED_ATTEMPTS if status == 429 else _ATTEMPTS
            return error
        return VeraError(problem, f"Check {name}.base_url, which usually ends in /v1, and {name}.model_id.")

    def _how_to_set(self, field: str) -> str:
        name = f"{self._service.name}.{field}"
        return f"Set {OPTIONS[name].variable}, or run `vera config set {name}`."

    def _safe(self, text: str) -> str:
        """A service's own words as one short, printable line without the key."""
        if key := self._service.api_key:
            text = text.replace(key, "***").replace(json.dumps(key)[1:-1], "***")
        return " ".join("".join(char if char.isprintable() else " " for char in text[:160]).split())


def _is_loopback(host: str) -> bool:
    """Code meant for a local server must not travel through a proxy."""
    return re.fullmatch(r"localhost|::1|127(\.\d+){3}", host) is not None


def _error_text(content: bytes, or_whole: bool) -> str:
    """The message in any of the vendors' error envelopes."""
    try:
        found = json.loads(content)
    except (ValueError, RecursionError):
        found = None
    if isinstance(found, list) and found:  # Gemini's
        found = found[0]
    while isinstance(found, dict):
        found = found.get("error") or found.get("message") or found.get("detail")
    if isinstance(found, str):
        return found
    return content.decode(errors="replace") if or_whole else ""


def _retry_after(headers: httpx2.Headers) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(0.0, mktime_tz(date) - time.time()) if date else 0.0
    except (ValueError, OverflowError):
        return 0.0
