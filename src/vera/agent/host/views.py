"""What clients are sent of a conversation."""

from vera.agent.conversation import Approval, Conversation
from vera.agent.prompt import TASKS_FILE
from vera.agent.records import ERROR_MARK, Record, Reply, Result, User
from vera.system.local import Message


def record_view(record: Record) -> Message:
    view = record.model_dump(exclude={"message", "seen"} if hasattr(record, "parts") else None)
    if isinstance(record, User | Reply):
        view["text"] = record.text
    if isinstance(record, Reply):
        view["calls"] = [call.model_dump() for call in record.calls]
    if isinstance(record, Result):
        view |= {
            "call_id": record.call_id,
            "name": record.name,
            "text": record.text[len(ERROR_MARK) * record.is_error :],
        }
    return view


def state_view(conversation: Conversation) -> Message:
    call = conversation.running_call
    return {
        "event": "state",
        **conversation.options.model_dump(exclude={"type"}),
        "id": conversation.id,
        "workspace": str(conversation.setup.root),
        "parent": conversation.journal.header.parent,
        "effective_mode": conversation.mode,
        "started": conversation.turn_started if conversation.turn else None,
        "is_busy": conversation.is_busy,
        "tokens": conversation.used_tokens,
        "window": conversation.window,
        "call": call and call.id,
        "queue": list(conversation.journal.queue.items()),
        "tasks": conversation.tasks,
        "tasks_file": str(conversation.journal.scratch / TASKS_FILE),
        "approvals": list(map(_approval_view, conversation.root.approvals)),
    }


def _approval_view(approval: Approval) -> Message:
    verdict = approval.verdict
    always = ", ".join(text if kind != "command" else f"exactly {text}" for kind, text in verdict.grants)
    call = approval.call.model_dump()
    return {"id": approval.id, "call": call, "reason": verdict.reason, "choices": approval.choices, "always": always}
