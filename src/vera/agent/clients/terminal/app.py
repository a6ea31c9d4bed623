"""The prompt, its keys, and what becomes of a line that is entered."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.filters import Condition, has_completions, is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from vera.agent.clients.connection import Connection
from vera.agent.clients.launcher import Launcher
from vera.agent.clients.terminal import panels
from vera.agent.clients.terminal.completion import BEING_COMPLETED, Names
from vera.agent.clients.terminal.menu import Menu
from vera.agent.clients.terminal.rows import DIM, ERROR, joined
from vera.agent.clients.terminal.slash import COMMANDS, SlashCommands
from vera.agent.clients.terminal.transcript import Transcript
from vera.agent.commands import parse_command
from vera.errors import VeraError
from vera.system.encoding import well_formed
from vera.system.local import Message

_DRAW_SECONDS = 0.03
_ESCAPE_SECONDS = 0.05  # Alt+Enter starts with the same byte as Esc
_NEXT_KEY_SECONDS = 0.4  # `1. Keep the file` starts a message, and must allow nothing
_WORDS = {"once": "1|y|yes|once", "always": "2|a|always"}
_DENIAL = re.compile(r"3|4|(?:n|no|deny)(?:\s*[,:;.!]\s*(.*)|(?<!o)\s+(.*)|(\s.*))?", re.IGNORECASE | re.DOTALL)


class Terminal:
    def __init__(self, launcher: Launcher, folder: Path) -> None:
        self._host = Connection(launcher, folder, self._on_event)
        self._transcript = Transcript(lambda: self._app.output.get_size().columns)
        self._slash = SlashCommands(self._host, self._transcript, self)
        self._menu: Menu | None = None
        self._drawing: asyncio.TimerHandle | None = None
        self._drawn_approval: Message = {}  # a key answers only what the user has been shown
        is_completing = Condition(lambda: not self._menu and bool(BEING_COMPLETED.search(self._buffer.text)))
        self._prompt: PromptSession[str] = PromptSession(
            self._live_area,
            key_bindings=self._keys(),
            history=FileHistory(launcher.state / "history"),
            completer=Names(self._host),
            complete_while_typing=is_completing,
            reserve_space_for_menu=6,
            erase_when_done=True,
            refresh_interval=1,
        )
        self._app, self._buffer = self._prompt.app, self._prompt.default_buffer
        self._app.timeoutlen = self._app.ttimeoutlen = _ESCAPE_SECONDS
        self._buffer.on_text_changed += self._on_typing

    async def run(self, options: Mapping[str, str], first_message: str) -> None:
        await self._host.request("open", **options)
        self._transcript.flush()
        await self._prompt.prompt_async(pre_run=lambda: self._do(partial(self._submit, first_message.strip(), {})))
        if self._host.state["is_busy"]:
            self._transcript.say(
                f"The work goes on. `vera chat --resume {self._host.state['id']}` attaches to it.", DIM
            )
        self._transcript.flush()

    async def ask(self, title: str, entries: Sequence[Message] = (), current: str = "") -> Message | None:
        """The chosen entry or, with no entries, the typed text as a `name`. The draft waits meanwhile."""
        while self._menu:
            self._menu.close()
            await asyncio.sleep(0)
        draft = self._buffer.text
        self._buffer.reset()
        position = next((index for index, entry in enumerate(entries) if entry["name"] == current), 0)
        self._menu = Menu(title, entries, position)
        self._refresh()
        try:
            return await self._menu.answer
        finally:
            self._menu = None
            self.give_back(draft)

    def give_back(self, text: str) -> None:
        self._buffer.insert_text(f"\n{text}" if text and self._buffer.text else text)
        self._refresh()

    def leave(self) -> None:
        if not self._app.is_done:
            self._app.exit(result="")

    def _live_area(self) -> StyleAndTextTuples:
        state, size = self._host.state, self._app.output.get_size()
        printed = (each for each in state["approvals"] if each["id"] == self._transcript.printed_approval)
        asked = self._drawn_approval = {} if self._menu else next(printed, {})
        if self._menu:
            question = self._menu.rows(self._buffer.text, size.columns)
        else:
            question = (
                panels.approval(asked, size.columns, self._buffer.text not in ("", *panels.APPROVAL_KEYS))
                if asked
                else []
            )
        tasks = panels.checklist(state, size.columns, is_live=True) if state["started"] and not question else []
        queue = [] if self._menu else panels.queue(state, size.columns)
        below = [row for panel in (tasks, queue, question) if panel for row in ([], *panel)]
        below += [[], *panels.status(state, size.columns)]
        room = max(1, size.rows - 1 - min(self._buffer.document.line_count, size.rows // 3))
        rows = (([] if asked else self._transcript.live_rows(state)) + below)[-room:]
        return [*joined(rows), ("bold", "> ")]

    def _on_event(self, event: Message) -> None:
        if event["event"] == "gone" and self._app.is_running:
            self._transcript.show({"event": "notice", "text": "The agent's host has ended. Reconnecting."})
            self._do(self._host.connect)
        self._transcript.show(event)
        self._refresh()

    def _on_typing(self, _: object) -> None:
        if self._menu:
            self._menu.position = 0

    def _refresh(self) -> None:
        """Each print redraws the live area, so a burst of events is drawn as one."""
        if not self._drawing:
            self._drawing = asyncio.get_running_loop().call_later(_DRAW_SECONDS, self._draw)

    def _draw(self) -> None:
        self._drawing = None
        if not self._transcript.flush():
            self._app.invalidate()

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        in_menu, is_empty = (
            Condition(lambda: bool(self._menu)),
            Condition(lambda: not self._buffer.text) & ~is_searching,
        )
        has_queue = Condition(lambda: bool(self._host.state["queue"]))
        for key in ("enter", "c-j"):
            keys.add(key, filter=~is_searching)(lambda _: self._enter())
        keys.add("escape", "enter")(lambda _: self._buffer.insert_text("\n"))
        keys.add("escape", filter=~is_searching)(lambda _: self._interrupt())
        keys.add("c-c", filter=~is_searching)(lambda _: self._interrupt(self._clear))
        shortcuts = {"s-tab": ("/mode", ~has_completions), "c-e": ("/resume", ~in_menu), "c-o": ("/expand", ~in_menu)}
        shortcuts |= {"c-d": ("/exit", is_empty), "up": ("/queue", is_empty & has_queue)}
        for key, (command, applies) in shortcuts.items():
            keys.add(key, filter=applies)(partial(self._on_shortcut, command))
        for key, step in {"up": -1, "down": 1, "tab": 1, "s-tab": 1}.items():
            keys.add(key, filter=in_menu)(partial(self._on_move, step))
        for digit in "123456789":
            keys.add(digit, filter=is_empty)(self._on_digit)
        return keys

    def _on_shortcut(self, command: str, _: KeyPressEvent) -> None:
        self._do(partial(self._slash.run, command))

    def _on_move(self, step: int, _: KeyPressEvent) -> None:
        assert self._menu
        self._menu.position += step

    def _on_digit(self, event: KeyPressEvent) -> None:
        """Letters answer only with Enter, since a message may start with any of them."""
        asked, key = self._drawn_approval, event.data
        if self._menu and self._menu.takes_one_key and key in self._menu.entries:
            self._menu.close(self._menu.entries[key])
        elif not self._menu and panels.APPROVAL_KEYS.get(key) in asked.get("choices", ()):
            self._buffer.insert_text(key if panels.APPROVAL_KEYS[key] != "deny" else "")
            self._do(partial(self._answer, asked, key))
        else:
            self._buffer.insert_text(key)

    def _enter(self) -> None:
        completing = self._buffer.complete_state
        if completing and completing.current_completion and completing.current_completion.text.startswith("@"):
            self._buffer.insert_text(" ")
            return
        text = self._buffer.text = well_formed(self._buffer.text).strip()
        if menu := self._menu:
            has_moved_on = parse_command(text)[0] in COMMANDS
            chosen = None if has_moved_on else menu.highlighted(text) if menu.entries else {"name": text}
            if not (chosen or has_moved_on or " " in text):  # a slip, and no message
                return
            menu.close(chosen)
            if chosen:
                self._buffer.reset()
                return
        self._buffer.reset(append_to_history=True)
        self._do(partial(self._submit, text, self._drawn_approval))

    def _interrupt(self, when_idle: Callable[[], None] = lambda: None) -> None:
        if self._buffer.complete_state:
            self._buffer.cancel_completion()
        elif self._menu:
            self._buffer.reset()
            self._menu.close()
        elif self._host.state["is_busy"]:
            self._do(partial(self._host.request, "stop"))
        else:
            when_idle()

    def _clear(self) -> None:
        if not self._buffer.text:
            self._transcript.say("Ctrl+D or /exit leaves.", DIM)
            self._refresh()
        self._buffer.reset(append_to_history=True)

    def _do(self, action: Callable[[], Awaitable[object]]) -> None:
        async def guarded() -> None:
            try:
                await action()
            except VeraError as error:
                self._transcript.say(str(error), ERROR)
            self._refresh()

        self._app.create_background_task(guarded())

    async def _answer(self, asked: Message, key: str) -> None:
        choice, reason = panels.APPROVAL_KEYS[key], ""
        if choice != "deny":
            await asyncio.sleep(_NEXT_KEY_SECONDS)
            if self._buffer.text != key:
                return
            self._buffer.reset()
        if key == panels.REASON_KEY:
            if not (answer := await self.ask("Why not, or what should it do instead?")):
                return
            reason = answer["name"]
        await self._approve(asked, choice, reason)

    async def _approve(self, asked: Message, choice: str, reason: str) -> None:
        if not await self._host.request("approve", approval=asked["id"], choice=choice, reason=reason):
            self.give_back(reason)
            raise VeraError("That call is no longer waiting.", "Say what you want instead.")

    async def _submit(self, text: str, asked: Message) -> None:
        if not text:
            return
        if asked and (answer := _typed_answer(text))[0] in asked["choices"]:
            await self._approve(asked, *answer)
        elif await self._slash.is_command(text):
            self._transcript.say(text, "bold", "> ", apart=True)
            await self._slash.run(text)
        else:
            try:
                if text.startswith("!") and text[1:].strip():
                    self._transcript.users_command = text[1:].strip()
                    await self._host.request("shell", command=text[1:].strip())
                else:
                    await self._host.request("send", text=text)
            except VeraError:
                self._transcript.users_command = ""
                self.give_back(text)
                raise


def _typed_answer(text: str) -> tuple[str, str]:
    """The choice, and a denial's reason, as in `n, use pytest` or `no need for that`."""
    if denial := _DENIAL.fullmatch(text):
        return "deny", text if denial[3] else denial[1] or denial[2] or ""
    return next((choice for choice, words in _WORDS.items() if re.fullmatch(words, text.lower())), ""), ""
