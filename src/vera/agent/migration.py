"""Brings a conversation from version 1 of the format to version 2. Each line keeps its number."""

import json
from collections.abc import Iterator, Sequence

from vera.agent.records import VERSION, Json, ToolCall, prompt_message, return_message


def is_question(first_options: Json) -> bool:
    """Version 1 did not mark the conversations of `vera ask`, which always starts with these options."""
    return (first_options.get("mode"), first_options.get("agent")) == ("readonly", "investigate")


def migrated(lines: Sequence[bytes]) -> Iterator[bytes]:
    queue: list[int] = []
    unanswered: list[str] = []
    for number, line in enumerate(lines):
        try:
            record = json.loads(line)
            match record["type"]:
                case "conversation":
                    options = json.loads(lines[1]) if b'"options"' in b"".join(lines[1:2]) else {}
                    record |= {"version": VERSION, "is_question": is_question(options)}
                case "queued":
                    queue.append(number)
                case "user":
                    record["queued_line"] = queue.pop(0) if record.pop("was_queued", False) and queue else None
                    record["message"] = prompt_message(record.pop("text"))
                case "reply":
                    unanswered = [call["id"] for call in record.get("calls", ())]
                    record["message"] = _response(record)
                case "result":
                    call = ToolCall(id=record.pop("call_id", ""), name=record.pop("name", ""), arguments="")
                    unanswered = [each for each in unanswered if each != call.id]
                    record["message"] = return_message(call, record.pop("text"), record.get("is_error", False))
            yield json.dumps(record).encode()
        except (ValueError, LookupError, TypeError, AttributeError):
            yield line
    if unanswered:  # calls ran in order, so only the first may have begun
        yield json.dumps({"type": "started", "call_id": unanswered[0]}).encode()


def _response(reply: Json) -> Json:
    """Takes the fields out of `reply`. The order of its parts was not saved."""
    parts = [
        {"part_kind": "thinking", "content": each["text"], "provider_name": each.get("provider")}
        | {name: each.get(name) for name in ("id", "signature")}
        for each in reply.pop("reasoning", ())
    ]
    if text := reply.pop("text", ""):
        parts.append({"part_kind": "text", "content": text})
    parts += [
        {"part_kind": "tool-call", "tool_call_id": call["id"], "tool_name": call["name"], "args": call["arguments"]}
        for call in reply.pop("calls", ())
    ]
    return {
        "kind": "response",
        "parts": parts,
        "model_name": reply.pop("model_id", None),
        "provider_name": next((part["provider_name"] for part in parts if "provider_name" in part), None),
        "finish_reason": "length" if reply.pop("is_cut", False) else None,
    }
