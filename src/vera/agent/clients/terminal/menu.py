"""A question in the live area: a choice from a list that typing narrows, or with no list a line of text."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from vera.agent.clients.terminal.rows import DIM, QUESTION, Row, clipped, wrapped
from vera.system.local import Message

_ROWS = 9
_NAME_CHARS = 40


class Menu:
    """An entry has a `name`, and may have a `number`, a `kind`, a time when it `changed`, a `status` and an `about`."""

    def __init__(self, title: str, entries: Sequence[Message], current: int) -> None:
        self.title, self.position = title, current
        self.entries = {str(entry.get("number", number)): entry for number, entry in enumerate(entries, 1)}
        self._widths = {
            field: min(_NAME_CHARS, max((len(entry.get(field, "")) for entry in entries), default=0))
            for field in ("kind", "name")
        }
        self.answer: asyncio.Future[Message | None] = asyncio.Future()

    @property
    def takes_one_key(self) -> bool:
        return max(map(len, self.entries), default=0) == 1

    def close(self, entry: Message | None = None) -> None:
        if not self.answer.done():
            self.answer.set_result(entry)

    def matching(self, typed: str) -> list[tuple[str, Message]]:
        """Each with its number. Names that start with the text come first."""
        typed, numbered = typed.strip().casefold(), self.entries.items()
        if typed in self.entries:
            return [(typed, self.entries[typed])]
        found = [(number, entry) for number, entry in numbered if typed in self._label(entry).casefold()]
        return sorted(found, key=lambda each: not each[1]["name"].casefold().startswith(typed))

    def highlighted(self, typed: str) -> Message | None:
        found = self.matching(typed)
        return found[self.position % len(found)][1] if found else None

    def rows(self, typed: str, width: int) -> list[Row]:
        rows, found = wrapped(self.title, width, QUESTION), self.matching(typed)
        position = self.position % len(found) if found else 0
        start = max(0, min(position - _ROWS // 2, len(found) - _ROWS))
        for index, (number, entry) in enumerate(found[start : start + _ROWS], start):
            mark, style = (">", "bold") if index == position else (" ", "")
            label, lead = self._label(entry), f"{mark} {number:>{max(map(len, self.entries))}}  "
            is_short = len(self.entries) <= 3
            rows += wrapped(label if is_short else clipped(label, width - len(lead) - 1), width, style, lead)
        keys = "Enter answers"
        if self.entries:
            keys = "A number, or ↑↓ and Enter, chooses" if self.takes_one_key else "Type to narrow. ↑↓ and Enter choose"
            keys = f"{len(found)} of {len(self.entries)}. {keys}" if len(found) != len(self.entries) else keys
        return rows + wrapped(f"{keys}. Esc cancels.", width, DIM, "  ")

    def _label(self, entry: Message) -> str:
        changed = f"{datetime.fromtimestamp(entry['changed']):%b %d %H:%M}" if "changed" in entry else ""
        columns = [entry.get(field, "").ljust(width) for field, width in self._widths.items()]
        return "  ".join(filter(None, [*columns, changed, entry.get("status"), entry.get("about")])).rstrip()
