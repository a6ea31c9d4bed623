"""`vera ask` and `vera chat --print`: one turn, with nobody to give approvals."""

import asyncio
import json
import sys
from pathlib import Path

from vera.agent.clients.connection import Connection, HostGone, Launcher
from vera.agent.clients.wording import call_title, safe
from vera.agent.wire import Message
from vera.errors import VeraError


def print_turn(folder: Path, text: str, options: dict[str, str], *, as_json: bool, with_citations: bool) -> None:
    outcome = asyncio.run(_run(Launcher(), folder, text, options))
    if not with_citations:
        del outcome["citations"]
    citations = outcome.get("citations", [])
    if as_json:
        print(json.dumps(outcome, indent=2))
        return
    print(safe(outcome["answer"].strip()))
    if with_citations:
        print("\nCitations:" if citations else "\nThe answer cites no lines.")
    for each in citations:
        lines = "-".join(map(str, dict.fromkeys([each["line_start"], each["line_end"]])))
        verdict = "verified" if each["verified"] else f"NOT VERIFIED: {each['reason']}"
        print(safe(f"  {each['file_path']}:{lines}  {verdict}"))


async def _run(launcher: Launcher, folder: Path, text: str, options: dict[str, str]) -> Message:
    ends: asyncio.Queue[Message | None] = asyncio.Queue()

    def on_event(event: Message) -> None:
        record = event.get("record", {})
        if event["event"] == "gone" or record.get("type") == "end":
            ends.put_nowait(record or None)
        elif event["event"] == "notice":
            _tell(event["text"])
        elif sys.stderr.isatty():
            for call in record.get("calls", ()):
                _tell(call_title(call))

    connection = await Connection.open(launcher, folder, on_event, is_attended=False)
    await connection.request("open", **options)
    await connection.request("send", text=text)
    if not (end := await ends.get()):
        raise HostGone
    if end["reason"] in ("failed", "stopped"):
        raise VeraError(end["message"], f"`vera chat --resume {connection.state['id']}` reopens the conversation.")
    if end["message"]:
        _tell(end["message"])
    outcome: Message = await connection.request("outcome")
    return outcome | {"answer": outcome["answer"] or end["message"], "stop_reason": end["reason"]}


def _tell(text: str) -> None:
    print(safe(text), file=sys.stderr)
