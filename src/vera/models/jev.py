"""Jev as a reranker: a decision model that gives, for each region, the probability that the task needs it.

A request holds the task and some regions as its state, and one yes-or-no question a region. A region that is too large
is judged in parts and scores as its best part.
"""

import json
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from vera.models.background import run_each
from vera.models.cache import AnswerCache, fingerprint
from vera.models.embedder import fit_to_send
from vera.models.endpoint import Endpoint, InputTooLong, Reply
from vera.settings import Service

_QUERY_CHARS = 8000
_PART_CHARS = 6000
# The limit is 32,000 tokens, and code runs to about three bytes a token. A refused request is halved.
_REQUEST_BYTES = 64_000
_QUESTION = "Would an engineer need to read or change the code in regions.{name} to deal with the task?"


class _Answer(Reply):
    type: Literal["noul"]
    noul: float = Field(ge=0, le=1)


class _Usage(Reply):
    input_tokens: int = 0
    output_tokens: int = 0


class _Verdicts(Reply):
    answers: dict[str, _Answer]
    usage: _Usage | None = None


class JevReranker:
    def __init__(self, service: Service, cache_dir: Path) -> None:
        self._service = service
        self._endpoint = Endpoint(service, "systemone")
        self._cache = AnswerCache(cache_dir / "jev.db")

    def score(self, query: str, documents: Sequence[str], deadline: float, fresh: bool) -> tuple[list[float], str]:
        task = fit_to_send(query, _QUERY_CHARS)
        asked = (self._service.base_url, self._service.model_id, _QUESTION, task)
        regions = [list(_parts(fit_to_send(document, len(document)))) for document in documents]
        keys = {part: fingerprint(*asked, part) for parts in regions for part in parts}
        rows = {} if fresh else self._cache.get(list(keys.values()))
        known = {key: row for key, row in rows.items() if len(row) == 8 and 0 <= struct.unpack("<d", row)[0] <= 1}
        cached = sum(all(keys[part] in known for part in parts) for parts in regions)
        usage: list[_Usage] = []

        def judge(parts: list[str]) -> None:
            try:
                probabilities, used = self._ask(task, parts, deadline)
            except InputTooLong:
                if len(parts) == 1:
                    raise
                judge(parts[: len(parts) // 2])
                judge(parts[len(parts) // 2 :])
                return
            answers = {keys[part]: struct.pack("<d", value) for part, value in zip(parts, probabilities, strict=True)}
            self._cache.put(answers)
            known.update(answers)
            usage.append(used)

        missing = [part for part, key in keys.items() if key not in known]
        run_each(judge, list(_requests(task, missing)), self._service.concurrency, None)
        scores = [max(struct.unpack("<d", known[keys[part]])[0] for part in parts) for parts in regions]
        sent, received = sum(used.input_tokens for used in usage), sum(used.output_tokens for used in usage)
        return scores, (
            f"Jev judged {len(documents)} regions, {cached} from its cache "
            f"(requests: {len(usage)}; tokens: {sent:,} in, {received:,} out)."
        )

    def _ask(self, task: str, parts: list[str], deadline: float) -> tuple[list[float], _Usage]:
        named = {f"r{number}": part for number, part in enumerate(parts)}
        # The model never sees a question's id, so the question itself names its region.
        questions = {name: {"type": "noul", "instructions": _QUESTION.format(name=name)} for name in named}
        request = {"state": {"task": task, "regions": named}, "questions": questions}
        reply = self._endpoint.post(request, _Verdicts, deadline)
        if reply.answers.keys() != named.keys():
            raise self._endpoint.bad_reply(f"{len(reply.answers)} answers that don't match {len(named)} questions")
        return [reply.answers[name].noul for name in named], reply.usage or _Usage()


def _parts(document: str) -> Iterator[str]:
    """The region in pieces that end at line ends where they can, each under the line that says where it is."""
    heading, _, text = document.partition("\n")
    while len(text) > _PART_CHARS:
        end = text.rfind("\n", _PART_CHARS // 2, _PART_CHARS) + 1 or _PART_CHARS
        yield f"{heading}\n{text[:end]}"
        text = text[end:]
    yield f"{heading}\n{text}"


def _requests(task: str, parts: list[str]) -> Iterator[list[str]]:
    def size(text: str) -> int:
        return len(json.dumps(text, ensure_ascii=False).encode()) + 2 * len(_QUESTION)

    request: list[str] = []
    total = size(task)
    for part in parts:
        if request and total + size(part) > _REQUEST_BYTES:
            yield request
            request, total = [], size(task)
        request.append(part)
        total += size(part)
    if request:
        yield request
