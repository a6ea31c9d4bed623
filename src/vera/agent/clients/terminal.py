"""`vera chat`: keys and slash commands."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from vera.agent.clients.connection import Connection, HostGone, Launcher
from vera.agent.clients.screen import APPROVAL_KEYS, DIM, ERROR, Screen
from vera.agent.clients.wording import first_line
from vera.agent.modes import MODES
from vera.agent.wire import Message
from vera.errors import VeraError, unknown_name

COMMANDS = {
    "/model": "Choose a model",
    "/agent": "Choose a definition",
    "/mode": "Choose the permission mode (Shift+Tab)",
    "/diff": "Show the workspace's changes",
    "/context": "Show what fills the model's window",
    "/compact": "Summarize the conversation now",
    "/customize": "Show the instructions, skills, definitions, extensions and rules",
    "/settings": "Show the limits",
    "/resume": "Reopen a conversation (Ctrl+E)",
    "/new": "Start a conversation",
    "/subagents": "List the child conversations, and open one",
    "/parent": "Go back from a child",
    "/help": "Show this list",
    "/exit": "Leave (Ctrl+D)",
}
_KEYS = "Enter sends, also during a turn. Alt+Enter starts a new line. Ctrl+C stops the turn."
_DRAW_SECONDS = 0.03


class Terminal:
    def __init__(self) -> None:
        self._screen = Screen()
        self._question = ""
        self._answer: asyncio.Future[str] | None = None
        self._drawing: asyncio.TimerHandle | None = None
        self._switching = asyncio.Lock()
        self._prompt: PromptSession[str] = PromptSession(
            lambda: self._screen.live_area(self._host.state, self._question),
            key_bindings=self._keys(),
            completer=WordCompleter(list(COMMANDS), meta_dict=COMMANDS, sentence=True),
            complete_while_typing=False,
            reserve_space_for_menu=0,
            erase_when_done=True,
        )
        self._app = self._prompt.app

    async def run(self, launcher: Launcher, folder: Path, options: Mapping[str, str]) -> None:
        self._host = await Connection.open(launcher, folder, self._on_event)
        await self._host.request("open", **options)
        self._screen.flush()
        await self._prompt.prompt_async()
        if self._host.state["is_busy"]:
            self._screen.say(f"The work goes on. `vera chat --resume {self._host.state['id']}` attaches to it.", DIM)
        self._screen.flush()

    def _on_event(self, event: Message) -> None:
        if event["event"] == "gone" and self._app.is_running and not self._app.is_done:
            self._app.exit(exception=HostGone())
        self._screen.show(event)
        self._refresh()

    def _refresh(self) -> None:
        """Each print redraws the live area, so a burst of events is drawn as one."""
        if not self._drawing:
            self._drawing = asyncio.get_running_loop().call_later(_DRAW_SECONDS, self._draw)

    def _draw(self) -> None:
        self._drawing = None
        self._screen.flush()
        self._app.invalidate()

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("enter")
        @keys.add("c-j")
        def submit(event: KeyPressEvent) -> None:
            text = event.current_buffer.text.strip()
            event.current_buffer.reset(append_to_history=True)
            if self._answer and not self._answer.done():
                self._answer.set_result(text)
            elif text:
                self._do(partial(self._submit, text, self._host.state["approvals"]))

        @keys.add("c-c")
        def interrupt(event: KeyPressEvent) -> None:
            if self._answer and not self._answer.done():
                self._answer.set_result("")
            elif self._host.state["is_busy"]:
                self._do(partial(self._host.request, "stop"))
            elif event.current_buffer.text:
                event.current_buffer.reset()
            else:
                self._screen.say("Ctrl+D or /exit leaves.", DIM)
                self._refresh()

        @keys.add("c-d")
        def delete_or_leave(event: KeyPressEvent) -> None:
            if event.current_buffer.text:
                event.current_buffer.delete()
            else:
                self._do(self._exit)

        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        keys.add("s-tab")(lambda event: self._do(self._next_mode))
        keys.add("c-e")(lambda event: self._do(partial(self._command, "/resume", "")))
        return keys

    def _do(self, action: Callable[[], Awaitable[object]]) -> None:
        async def guarded() -> None:
            try:
                await action()
            except VeraError as error:
                self._screen.say(str(error), ERROR)
            self._refresh()

        self._app.create_background_task(guarded())

    async def _submit(self, text: str, approvals: list[Message]) -> None:
        """An approval takes a letter and Enter, so that it cannot be given by chance while typing a message."""
        for choice in approvals[0]["choices"] if approvals else ():
            if text.lower() in (choice, APPROVAL_KEYS[choice], {"once": "yes", "deny": "no"}.get(choice)):
                await self._host.request("approve", approval=approvals[0]["id"], choice=choice)
                return
        if command := re.fullmatch(r"(/\w+)(?: +(.+))?", text):  # `/etc/hosts is wrong` is a message
            self._screen.say(f"\n> {text}", "bold")
            await self._command(command[1].lower(), command[2] or "")
            return
        try:
            await self._host.request("send", text=text)
        except VeraError:
            self._prompt.default_buffer.insert_text(text)
            raise

    async def _command(self, name: str, argument: str) -> None:
        match name:
            case "/model" | "/agent" | "/mode":
                if chosen := argument or await self._pick(f"{name[1:]}s"):
                    await self._host.request("choose", **{name[1:]: chosen})
            case "/diff":
                self._screen.say_patch(await self._host.request("report", name="diff"))
            case "/context" | "/customize" | "/settings":
                self._screen.say(await self._host.request("report", name=name[1:]))
            case "/compact":
                await self._host.request("compact")
            case "/resume":
                chosen = argument or await self._pick("conversations")
                if chosen and (chosen == self._host.state["id"] or await self._may_leave()):
                    await self._host.request("open", resume=chosen)
            case "/new":
                if await self._may_leave():
                    kept = {option: self._host.state[option] for option in ("mode", "agent", "model")}
                    await self._host.request("open", **kept)
            case "/subagents":
                if chosen := await self._pick("children"):
                    await self._host.request("open", resume=chosen)
            case "/parent":
                if not self._host.state["parent"]:
                    raise VeraError("This conversation has no parent.", "/subagents lists its children.")
                await self._host.request("open", resume=self._host.state["parent"])
            case "/help":
                self._screen.say("\n".join([*(f"  {each:<11} {about}" for each, about in COMMANDS.items()), _KEYS]))
            case "/exit" | "/quit":
                await self._exit()
            case _:
                raise unknown_name("command", name, COMMANDS)

    async def _next_mode(self) -> None:
        modes = list(MODES)
        async with self._switching:  # a second press starts from the first one's mode
            await self._host.request("choose", mode=modes[(modes.index(self._host.state["mode"]) + 1) % len(modes)])

    async def _exit(self) -> None:
        if await self._may_leave() and not self._app.is_done:
            self._app.exit(result="")

    async def _may_leave(self) -> bool:
        if not self._host.state["is_busy"]:
            return True
        answer = (await self._ask("A turn is running. s = stop it, g = let it go on, then Enter")).lower()
        if answer in ("s", "stop"):
            await self._host.request("stop")
        return answer in ("s", "stop", "g", "go on")

    async def _pick(self, what: str) -> str:
        """The chosen name; empty if none was."""
        entries: list[Message] = [{"name": name, "about": about} for name, about in MODES.items()]
        if what != "modes":
            entries = await self._host.request("listing", of=what)
        if not entries:
            self._screen.say(f"There are no {what} yet.", DIM)
            return ""
        for number, entry in enumerate(entries, 1):
            changed = f"{datetime.fromtimestamp(entry['changed']):%b %d %H:%M}" if "changed" in entry else ""
            columns = [entry["name"], changed, entry.get("status"), first_line(entry["about"])]
            self._screen.say(f"{number:>3}  {'  '.join(filter(None, columns))}")
        names = {str(number): entry["name"] for number, entry in enumerate(entries, 1)}
        answer = await self._ask("Type a number and Enter. Enter alone cancels")
        if not answer or answer in names or answer in names.values():
            return str(names.get(answer, answer))
        if answer.isdigit():
            raise VeraError(f"The list has no number {answer}.", "Nothing was chosen.")
        await self._submit(answer, [])  # the user has moved on
        return ""

    async def _ask(self, question: str) -> str:
        if self._answer and not self._answer.done():
            self._answer.set_result("")
        answer = self._answer = asyncio.Future()
        self._question = question
        self._refresh()
        try:
            return await answer
        finally:
            if self._answer is answer:
                self._question = ""
