"""The parts of the live area that come from the conversation's state."""

import time

from vera.agent.clients.terminal.rows import DIM, QUESTION, Row, clipped, duration, verbatim, wrapped
from vera.agent.clients.wording import call_title
from vera.system.local import Message

APPROVAL_KEYS = {"1": "once", "2": "always", "3": "deny", "4": "deny"}
REASON_KEY = "4"

_LIVE_TASKS, _QUEUE_ROWS, _GAUGE_CELLS = 6, 3, 8


def checklist(state: Message, width: int, *, is_live: bool) -> list[Row]:
    """Live, it shows only the tasks around the first open one."""
    if not (tasks := state["tasks"]):
        return []
    rows = wrapped(f"Tasks: {sum(is_done for is_done, _ in tasks)}/{len(tasks)} done", width, "bold")
    rows += wrapped(state["tasks_file"], width, DIM, "  ") if is_live else verbatim(state["tasks_file"], DIM, "  ")
    if is_live:
        first_open = next((index for index, (is_done, _) in enumerate(tasks) if not is_done), len(tasks))
        start = max(0, min(first_open - 2, len(tasks) - _LIVE_TASKS))
        tasks = [(is_done, clipped(text, width - 7)) for is_done, text in tasks[start : start + _LIVE_TASKS]]
    for is_done, text in tasks:
        rows += wrapped(text, width, DIM if is_done else "", f"  [{'x' if is_done else ' '}] ")
    return rows


def queue(state: Message, width: int) -> list[Row]:
    if not (texts := [f"Queued: {text}" for _, text in state["queue"]]):
        return []
    more = f"{len(texts) - _QUEUE_ROWS} more are queued. " * (len(texts) > _QUEUE_ROWS)
    rows: list[Row] = [[("", clipped(text, width - 1))] for text in texts[:_QUEUE_ROWS]]
    return rows + wrapped(f"{more}Press ↑ to send now, edit or withdraw.", width, DIM, "  ")


def approval(asked: Message, width: int, has_draft: bool) -> list[Row]:
    labels = {
        "1": "Allow once",
        "2": f"Always allow {clipped(asked['always'], 3 * width)}",
        "3": "Deny",
        REASON_KEY: "Deny, and say why",
    }
    rows = wrapped(f"Allow {clipped(call_title(asked['call']), width - 8)}?", width, QUESTION)
    for key, choice in APPROVAL_KEYS.items():
        rows += (
            wrapped(labels[key], width, DIM if has_draft else "", f"  {key}  ") if choice in asked["choices"] else []
        )
    return rows + wrapped("The keys answer once the prompt is empty.", width, DIM, "  ") * has_draft


def status(state: Message, width: int) -> list[Row]:
    mode = state["mode"]
    if state["effective_mode"] != mode:
        mode = f"{state['effective_mode']} (narrowed from {mode})"
    share = min(1.0, state["tokens"] / state["window"])
    gauge = f"context {('█' * round(share * _GAUGE_CELLS)).ljust(_GAUGE_CELLS, '░')} {share:.0%}"
    working = state["started"] and f"{duration(max(0, time.time() - state['started']))} · Esc stops"
    parts = [f"mode {mode}", state["agent"], state["model"], state["parent"] and "child: /parent goes back", gauge]
    return wrapped(" · ".join(filter(None, [*parts, working or "/help"])), width, DIM)
