"""Tool calls, in groups: each with its status and its first line, and in full on request."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vera.agent.clients.terminal.rows import (
    ACCENT,
    DIM,
    ERROR,
    GOOD,
    Row,
    clipped,
    duration,
    patch_rows,
    verbatim,
)
from vera.agent.clients.wording import arguments_of, call_in_full, call_title, first_line, without_colours
from vera.render.text import counted
from vera.system.local import Message

_PATCH_LINES = 20
_INDENT = " " * 4


@dataclass
class Call:
    number: int  # in the conversation, for /expand
    call: Message
    result: Message = field(default_factory=dict)

    @property
    def status(self) -> str:
        return str(self.result["status"] or "failed" * self.result["is_error"])

    def rows(self, width: int, unfinished: str = "") -> list[Row]:
        result = self.result
        mark = (ERROR, "✗") if result.get("is_error") else (GOOD, "✓") if result else (DIM, "·")
        facts = [self.status, duration(result["seconds"]) * (result["seconds"] >= 1)] if result else [unfinished]
        end, number = "".join(f" · {fact}" for fact in facts if fact), f" {self.number} "
        title = clipped(call_title(self.call), width - len(end) - len(number) - 4)
        rows: list[Row] = [
            [("", "  "), mark, (DIM, number), (ACCENT, title), (mark[0] if mark[0] == ERROR else DIM, end)]
        ]
        if result:
            left_out = result["text"].strip().count("\n")
            more = f" (+{counted(left_out, 'line')})" * bool(left_out)
            rows.append([(DIM, _INDENT + clipped(first_line(result["text"]), width - len(more) - 5) + more)])
            rows += short_patch(result["patch"])
        return rows

    def in_full(self) -> list[Row]:
        heading, _, arguments = call_in_full(self.call).partition("\n")
        rows = verbatim(" · ".join(filter(None, [f"Call {self.number}: {heading}", self.status])), "bold")
        if self.result["patch"]:
            return rows + patch_rows(self.result["patch"])
        return rows + verbatim(arguments, DIM) * bool(arguments) + verbatim(without_colours(self.result["text"]))


def short_patch(patch: str) -> list[Row]:
    hunks = patch.split("\n")[2:]
    rows = patch_rows("\n".join(hunks[:_PATCH_LINES]), _INDENT) if hunks else []
    if len(hunks) > _PATCH_LINES:
        rows.append([(DIM, f"{_INDENT}… (+{counted(len(hunks) - _PATCH_LINES, 'line')})")])
    return rows


def proposal(call: Message) -> list[Row]:
    """A call that needs approval, whole."""
    if call["name"] not in ("edit_file", "write_file"):
        return verbatim(call_in_full(call))
    given = arguments_of(call)
    rows = verbatim(f"{call['name']} {given['path']}")
    for name, style, sign in (("old", ERROR, "-"), ("new", GOOD, "+"), ("content", GOOD, "+")):
        rows += verbatim(given[name].removesuffix("\n"), style, f"  {sign}") if given.get(name) else []
    return rows


def finished_group(calls: Sequence[Call], width: int) -> list[Row]:
    failed = sum(call.result["is_error"] for call in calls)
    heading: Row = [("bold", f"● Ran {counted(len(calls), 'call')}"), (ERROR, f", {failed} failed" * bool(failed))]
    return [[*heading, (DIM, " · Ctrl+O expands")], *(row for call in calls for row in call.rows(width))]


def running_group(calls: Sequence[Call], width: int, state: Message) -> list[Row]:
    asked = {approval["call"]["id"] for approval in state["approvals"]}
    hint = " · Ctrl+O expands" * any(call.result for call in calls)
    rows: list[Row] = [[("bold", f"● Running {counted(len(calls), 'call')}"), (DIM, hint)]]
    for each in calls:
        name = each.call["id"]
        rows += each.rows(
            width, "needs approval" if name in asked else "running" if name == state["call"] else "waiting"
        )
    return rows
