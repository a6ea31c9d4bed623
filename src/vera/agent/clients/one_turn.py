"""`vera ask` and `vera chat --print`: one turn, with nobody to give approvals."""

import asyncio
import json
import sys
from pathlib import Path

from vera.agent.clients.connection import Connection
from vera.agent.clients.launcher import Launcher
from vera.agent.clients.wording import call_title, safe
from vera.agent.commands import is_host_command
from vera.agent.line import HostGone
from vera.errors import VeraError
from vera.system.local import Message


def print_turn(folder: Path, text: str, options: dict[str, str], *, as_json: bool, is_question: bool) -> None:
    """A question has its citations checked."""
    outcome = asyncio.run(_run(Launcher(), folder, text, options, is_question))
    if not is_question:
        del outcome["citations"]
    citations = outcome.get("citations", [])
    if as_json:
        print(json.dumps(outcome, indent=2))
        return
    print(safe(outcome["answer"].strip()))
    if is_question:
        print("\nCitations:" if citations else "\nThe answer cites no lines.")
    for each in citations:
        lines = "-".join(map(str, dict.fromkeys([each["line_start"], each["line_end"]])))
        verdict = "verified" if each["verified"] else f"NOT VERIFIED: {each['reason']}"
        print(safe(f"  {each['file_path']}:{lines}  {verdict}"))


async def _run(launcher: Launcher, folder: Path, text: str, options: dict[str, str], is_question: bool) -> Message:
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

    connection = Connection(launcher, folder, on_event, is_attended=False)
    await connection.request("open", is_question=is_question, **options)
    action = "command" if is_host_command(text) and not is_question else "send"
    if (report := await connection.request(action, text=text)) is not None:
        usage = dict.fromkeys(("input_tokens", "output_tokens", "requests", "tool_calls"), 0)
        return {
            "answer": report,
            "citations": [],
            "usage": usage,
            "conversation": connection.state["id"],
            "stop_reason": "done",
        }
    if not (end := await ends.get()):
        raise HostGone
    if end["reason"] in ("failed", "refused", "stopped"):
        raise VeraError(end["message"], f"`vera chat --resume {connection.state['id']}` reopens the conversation.")
    if end["message"]:
        _tell(end["message"])
    outcome: Message = await connection.request("outcome")
    return outcome | {"answer": outcome["answer"] or end["message"], "stop_reason": end["reason"]}


def _tell(text: str) -> None:
    print(safe(text), file=sys.stderr)
