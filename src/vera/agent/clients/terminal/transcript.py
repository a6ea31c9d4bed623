"""The conversation as the terminal shows it. What is finished goes to the scrollback; the rest is drawn live."""

import os
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from prompt_toolkit import print_formatted_text
from prompt_toolkit.formatted_text import FormattedText

from vera.agent.clients.terminal.calls import Call, finished_group, proposal, running_group, short_patch
from vera.agent.clients.terminal.panels import checklist
from vera.agent.clients.terminal.rows import DIM, ERROR, QUESTION, Row, duration, joined, verbatim, wrapped
from vera.agent.clients.wording import without_colours
from vera.system.local import Message

_REPLAYED_RECORDS = 200
_GROUP_CALLS = 6


def markdown() -> ModuleType:
    return import_module("vera.agent.clients.terminal.markdown")


class Transcript:
    def __init__(self, width: Callable[[], int]) -> None:
        self.calls: list[Call] = []
        self.printed_approval = ""
        self.users_command = ""  # while it runs
        self._width = width
        self._pending: list[Row] = []
        self._group: list[Call] = []
        self._partial = ""  # the streamed text that is not yet printed
        self._has_streamed = self._tasks_changed = False
        self._conversation, self._line, self._approval = "", 0, ""

    def add(self, rows: list[Row], *, apart: bool = False) -> None:
        """`apart` puts an empty row before them."""
        self._pending += [[]] * (apart and bool(rows)) + rows

    def say(self, text: str, style: str = "", start: str = "", *, apart: bool = False) -> None:
        self.add(wrapped(text, self._width(), style, start), apart=apart)

    def flush(self) -> bool:
        """Whether it printed, which also redraws the live area."""
        if "\n" in self._partial:
            finished, self._partial = markdown().split_finished(self._partial)
            self._markdown(finished)
        rows, self._pending, self.printed_approval = self._pending, [], self._approval
        if rows:
            print_formatted_text(FormattedText(joined(rows)), end="")
        return bool(rows)

    def live_rows(self, state: Message) -> list[Row]:
        if self.users_command:
            return [[], *wrapped(self.users_command, self._width(), start="$ ")]
        if self._partial.strip():
            return [[], *markdown().rendered(self._partial, self._width())]
        return [[], *running_group(self._group, self._width(), state)] if self._group else []

    def show(self, event: Message) -> None:
        match event["event"]:
            case "opened":
                self._replay(event["records"])
                self._stream(event["text"])
            case "text":
                self._stream(event["text"])
            case "notice":
                self._end_stream()
                self.say(event["text"], DIM)
            case "record":
                self._line = event["line"]
                self._record(event["record"])
            case "childs_edit":
                self._close_group()
                self.say(f"By a child: {event['record']['text']}", DIM, apart=True)
                self.add(short_patch(event["record"]["patch"]))
            case "state":
                self._show_approval(event["approvals"])
                if self._tasks_changed and not event["started"]:
                    self._tasks_changed = False
                    self.add(checklist(event, self._width(), is_live=False), apart=True)

    def _replay(self, records: list[Message]) -> None:
        """After the line to the host was lost, only what is new."""
        self._end_stream()
        header, first = records[0], self._line + 1
        if header["id"] != self._conversation:
            self._close_group()
            self._conversation, self.calls, self._group, self._approval = header["id"], [], [], ""
            self.say(f"Conversation {header['id']} in {header['workspace']}", "bold", apart=True)
            if first := max(0, len(records) - _REPLAYED_RECORDS):
                self.say("Earlier steps are saved, but not shown.", DIM)
        self._line = len(records) - 1
        for record in records[first:]:
            self._record(record)

    def _stream(self, text: str) -> None:
        if text.strip():
            self._close_group()
            self._has_streamed = True
        self._partial += text

    def _end_stream(self) -> None:
        self._markdown(self._partial)
        self._partial, self._has_streamed = "", False

    def _markdown(self, text: str) -> None:
        if text.strip():
            self.add(markdown().rendered(text, self._width()), apart=True)

    def _close_group(self) -> None:
        """Prints the calls that have their results."""
        if finished := [call for call in self._group if call.result]:
            self.add(finished_group(finished, self._width()), apart=True)
            self._group = [call for call in self._group if not call.result]

    def _record(self, record: Message) -> None:
        if record["type"] in ("note", "end"):
            self.users_command = ""
        match record["type"]:
            case "user":
                self._close_group()
                self.say(record["text"], "bold", "> ", apart=True)
            case "note" if record["shown"]:
                self._close_group()
                is_users = record["source"] in ("!", "/undo")
                self.add(
                    verbatim(without_colours(record["shown"]), "" if is_users else DIM), apart=record["source"] == "!"
                )
            case "reply":
                if not self._has_streamed:
                    self._stream(record["text"])
                self._end_stream()
                calls = [Call(number, call) for number, call in enumerate(record["calls"], len(self.calls) + 1)]
                self.calls += calls
                self._group += calls
            case "result":
                self._result(record)
            case "compaction":
                self._close_group()
                self.say("Earlier context was summarized. The saved conversation keeps everything.", DIM, apart=True)
            case "end":
                self._end_stream()
                self._close_group()
                self._group = []
                took = f"Worked for {duration(record['seconds'])}." * (record["seconds"] >= 1)
                if text := f"{record['message']} {took}".strip():
                    self.say(text, ERROR if record["reason"] in ("failed", "refused") else DIM, apart=True)

    def _result(self, result: Message) -> None:
        if not (call := next((each for each in self._group if each.call["id"] == result["call_id"]), None)):
            return
        call.result = result
        if file := result["notes_file"]:
            self._group.remove(call)
            if file.endswith(os.path.join(self._conversation, "scratch", "tasks.md")):
                self._tasks_changed = True
            else:
                self._close_group()
                self.add(verbatim(f"Updated notes {file}", DIM), apart=True)
        elif result["patch"] or sum(bool(each.result) for each in self._group) >= _GROUP_CALLS:
            self._close_group()

    def _show_approval(self, approvals: list[Message]) -> None:
        if approvals and approvals[0]["id"] != self._approval:
            self._approval = approvals[0]["id"]
            self._close_group()
            self.say(f"Approval needed: {approvals[0]['reason']}.", QUESTION, apart=True)
            self.add(proposal(approvals[0]["call"]))
