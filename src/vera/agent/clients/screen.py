"""What the terminal shows: a transcript in its scrollback, and a live area above the prompt."""

from typing import Any

from prompt_toolkit import print_formatted_text
from prompt_toolkit.formatted_text import FormattedText, StyleAndTextTuples

from vera.agent.clients.wording import call_in_full, call_title, first_line, safe
from vera.agent.wire import Message

DIM, ERROR, QUESTION = "ansibrightblack", "ansired", "ansiyellow bold"
APPROVAL_KEYS = {"once": "y", "always": "a", "deny": "n"}

_DIFF_STYLES = {"+": "ansigreen", "-": "ansired", "@": "ansicyan"}
_REPLAYED_RECORDS = 200
_PATCH_LINES, _TASK_LINES, _PARTIAL_CHARS = 20, 8, 600


class Screen:
    def __init__(self) -> None:
        self._pending: StyleAndTextTuples = []
        self._partial = ""  # the streamed line that has no end yet
        self._has_streamed = False
        self._titles: dict[str, str] = {}
        self._approval = ""

    def say(self, text: str, style: str = "") -> None:
        """All text reaches the terminal through here or `live_area`, as plain text."""
        self._pending.append((style, f"{safe(text)}\n"))

    def say_patch(self, patch: str) -> None:
        for line in patch.split("\n"):
            self.say(line.removesuffix("\r"), _DIFF_STYLES.get(line[:1], ""))

    def flush(self) -> None:
        if self._pending:
            pending, self._pending = self._pending, []
            print_formatted_text(FormattedText(pending), end="")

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
                self._record(event["record"])
            case "state":
                self._show_approval(event["approvals"])
                self._pending.append(("", ""))  # redraws the live area whole, not letter by letter

    def live_area(self, state: Message, question: str) -> StyleAndTextTuples:
        rows = [("", self._partial[-_PARTIAL_CHARS:])] if self._partial else []
        if state["call"]:
            rows.append((DIM, f"● {call_title(state['call'])}  {'Waiting' if state['approvals'] else 'Running'}"))
        rows += [(DIM, f"Queued: {first_line(text)}") for text in state["queue"]]
        rows += _checklist(state["tasks"])
        rows.append((DIM, _status(state)))
        if not question and state["approvals"]:
            approval = state["approvals"][0]
            keys = ", ".join(f"{APPROVAL_KEYS[choice]} = {choice}" for choice in approval["choices"])
            question = f"Allow {call_title(approval['call'])}? {keys}, then Enter"
        rows += [(QUESTION, question)] if question else []
        return [*((style, f"{safe(text)}\n") for style, text in rows), ("bold", "> ")]

    def _replay(self, records: list[Message]) -> None:
        self._partial, self._has_streamed, self._approval = "", False, ""
        header = records[0]
        self.say(f"\nConversation {header['id']} in {header['workspace']}", "bold")
        if len(records) > _REPLAYED_RECORDS:
            self.say("Earlier steps are saved, but not shown.", DIM)
        for record in records[-_REPLAYED_RECORDS:]:
            self._record(record)

    def _stream(self, text: str) -> None:
        self._has_streamed = self._has_streamed or bool(text)
        lines, line_end, self._partial = (self._partial + text).rpartition("\n")
        if line_end:
            self.say(lines.removesuffix("\r"))

    def _end_stream(self) -> None:
        if self._partial:
            self.say(self._partial)
        self._partial, self._has_streamed = "", False

    def _record(self, record: Message) -> None:
        match record["type"]:
            case "user":
                self.say(f"\n> {record['text']}", "bold")
            case "reply":
                if record["text"] and not self._has_streamed:
                    self.say(record["text"])
                self._end_stream()
                self._titles = {call["id"]: call_title(call) for call in record["calls"]}
            case "result":
                self.say(f"● {self._titles.get(record['call_id'], record['name'])}", "ansicyan")
                self.say(f"  {first_line(record['text'])}", ERROR if record["is_error"] else DIM)
                if changes := record["patch"].split("\n")[2:]:
                    self.say_patch("\n".join(changes[:_PATCH_LINES] + ["…"] * (len(changes) > _PATCH_LINES)))
            case "compaction":
                self.say("Earlier context was summarized. The saved conversation keeps everything.", DIM)
            case "end":
                self._end_stream()
                if record["message"]:
                    self.say(record["message"], ERROR if record["reason"] == "failed" else DIM)

    def _show_approval(self, approvals: list[Message]) -> None:
        if approvals and approvals[0]["id"] != self._approval:
            self._approval = approvals[0]["id"]
            self.say(f"Approval needed: {approvals[0]['reason']}.", QUESTION)
            self.say(call_in_full(approvals[0]["call"]))


def _checklist(tasks: list[Any]) -> list[tuple[str, str]]:
    if not tasks:
        return []
    first_open = next((index for index, (is_done, _) in enumerate(tasks) if not is_done), len(tasks))
    start = max(0, min(first_open - 2, len(tasks) - _TASK_LINES))
    shown = tasks[start : start + _TASK_LINES]
    rows = [(DIM if is_done else "", f"  [{'x' if is_done else ' '}] {first_line(text)}") for is_done, text in shown]
    return [("bold", f"Tasks: {sum(is_done for is_done, _ in tasks)}/{len(tasks)} done"), *rows]


def _status(state: Message) -> str:
    mode = state["mode"]
    if state["effective_mode"] != mode:
        mode = f"{state['effective_mode']} (narrowed from {mode})"
    parts = [f"mode {mode}", state["agent"], state["model"], state["parent"] and "child: /parent goes back"]
    return " · ".join(filter(None, [*parts, "working, Ctrl+C stops" if state["is_running"] else "/help"]))
