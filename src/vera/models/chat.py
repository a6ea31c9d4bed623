"""Sub-queries for `deep`, written by an OpenAI-compatible chat endpoint from names that really are in the code."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import AliasChoices, Field

from vera.errors import VeraError
from vera.models.embedder import fit_to_send
from vera.models.endpoint import Endpoint, Reply
from vera.settings import Service
from vera.system.encoding import well_formed

_MAX_SUB_QUERIES, _MAX_SUB_QUERY_CHARS = 4, 200
_MAX_NAMES, _MAX_QUERY_CHARS = 30, 4000
_INSTRUCTIONS = (
    f"You help search a code repository. Write up to {_MAX_SUB_QUERIES} short search queries that together find the "
    "code that answers the question, each aimed at a different part of it. The symbols and paths come from a first "
    "search: use those that fit, and words the code is likely to hold. Answer with only a JSON array of strings."
)


class _Part(Reply):
    text: str = ""


class _Message(Reply):
    content: str | list[_Part] | None = None
    # A server may take a reasoning model's whole reply for its thoughts, and leave `content` null.
    reasoning: str | None = Field(None, validation_alias=AliasChoices("reasoning_content", "reasoning"))

    @property
    def text(self) -> str:
        content = "".join(part.text for part in self.content) if isinstance(self.content, list) else self.content
        return content or self.reasoning or ""


class _Choice(Reply):
    message: _Message


class _Completion(Reply):
    choices: list[_Choice] = Field(min_length=1)


class SubQueryWriter:
    def __init__(self, service: Service) -> None:
        self._endpoint = Endpoint(service, "chat/completions")

    def write(self, query: str, symbols: Sequence[str], paths: Sequence[str], deadline: float) -> list[str]:
        facts = {"question": fit_to_send(query, _MAX_QUERY_CHARS), "symbols": _few(symbols), "paths": _few(paths)}
        prompt = json.dumps(facts, ensure_ascii=False)
        # No temperature and no token limit: reasoning models reject the usual names of both.
        messages = [{"role": "system", "content": _INSTRUCTIONS}, {"role": "user", "content": prompt}]
        answer = self._endpoint.post({"messages": messages}, _Completion, deadline).choices[0].message.text
        if not answer:
            raise VeraError("The chat model answered with no text.", "It may have declined, or run out of tokens.")
        written = [" ".join(well_formed(text).split())[:_MAX_SUB_QUERY_CHARS] for text in _listed(answer)]
        if not any(written):
            raise self._endpoint.bad_reply("no list of queries")
        distinct = {text.casefold(): text for text in written if text and text.casefold() != query.strip().casefold()}
        return list(distinct.values())[:_MAX_SUB_QUERIES]


def _few(names: Sequence[str]) -> list[str]:
    return [fit_to_send(name, 200) for name in dict.fromkeys(names)][:_MAX_NAMES]


def _listed(answer: str) -> list[str]:
    """The first JSON array of strings, wherever the model put it; failing that, the items of a Markdown list."""
    answer = answer.rpartition("</think>")[2][:20_000]
    for opening in re.finditer(r'\[\s*"', answer):
        with suppress(ValueError, RecursionError):
            items, _ = json.JSONDecoder().raw_decode(answer, opening.start())
            return [item for item in items if isinstance(item, str)]
    return [item.strip('"`\r ') for item in re.findall(r"(?m)^ *(?:[-*]|\d+[.)]) +(.+)", answer)]
