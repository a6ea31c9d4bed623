"""The terminal's slash commands."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from vera.agent.clients.connection import Connection
from vera.agent.clients.terminal.rows import DIM, patch_rows
from vera.agent.clients.terminal.transcript import Transcript
from vera.agent.clients.wording import call_title
from vera.agent.commands import HOST_COMMANDS, is_host_command, parse_command
from vera.agent.modes import MODES
from vera.errors import VeraError, unknown_name
from vera.system.local import Message

COMMANDS = {
    **HOST_COMMANDS,
    "mode": "Choose the permission mode (Shift+Tab)",
    "model": "Choose a model",
    "agent": "Choose a definition",
    "expand": "Show a tool call in full (Ctrl+O)",
    "queue": "Send a queued message now, edit it or withdraw it (↑)",
    "resume": "Reopen a conversation (Ctrl+E)",
    "new": "Start a conversation",
    "subagents": "List the child conversations, and open one",
    "parent": "Go back from a child",
    "help": "Show this list",
    "exit": "Leave (Ctrl+D)",
}
_WITH_ARGUMENTS = ("mode", "model", "agent", "expand", "resume")
_KEYS = (
    "Enter sends, also during a turn. Alt+Enter starts a new line. Esc stops the turn. ↑ and Ctrl+R recall messages.\n"
    "@file attaches a file, !command runs a command, and /NAME follows a skill."
)
_QUEUE_ACTIONS = {"Send now": "Interrupts the step", "Edit": "Moves it to the prompt", "Withdraw": ""}


class Prompt(Protocol):
    async def ask(self, title: str, entries: Sequence[Message] = (), current: str = "") -> Message | None: ...
    def give_back(self, text: str) -> None: ...
    def leave(self) -> None: ...


class SlashCommands:
    def __init__(self, host: Connection, transcript: Transcript, prompt: Prompt) -> None:
        self._host, self._transcript, self._prompt = host, transcript, prompt

    async def is_command(self, text: str) -> bool:
        """Rather than a message, which may start with a path or a skill's name."""
        name, rest = parse_command(text)
        if not name or name in HOST_COMMANDS:
            return is_host_command(text)
        if name in (*COMMANDS, "quit"):
            return not rest or name in _WITH_ARGUMENTS
        skills = [each["name"].lower() for each in await self._host.request("listing", of="skills")]
        if name not in skills:
            raise unknown_name("command", f"/{name}", (f"/{each}" for each in (*COMMANDS, *skills)))
        return False

    async def run(self, text: str) -> None:
        (name, argument), host, transcript = parse_command(text), self._host, self._transcript
        match name:
            case "mode" | "model" | "agent":
                entries = _entries(MODES.items()) if name == "mode" else await host.request("listing", of=f"{name}s")
                if chosen := argument or await self._pick(f"Choose the {name}", entries, host.state[name]):
                    await host.request("choose", **{name: chosen})
            case "diff":
                transcript.add(patch_rows(await host.request("command", text=text)))
            case "context":
                transcript.say(await host.request("command", text=text))
            case "undo" | "compact":  # what comes of them is a record
                await host.request("command", text=text)
            case "customize":
                await self._browse()
            case "settings":
                transcript.say(await host.request("command", text=text))
                if not argument:
                    await self._override()
            case "expand":
                await self._expand(argument)
            case "queue":
                await self._manage_queue()
            case "resume":
                chosen = argument or await self._pick("Reopen a conversation", await host.request("conversations"))
                if chosen and (chosen == host.state["id"] or await self._may_leave()):
                    await host.request("open", resume=chosen)
            case "new":
                if await self._may_leave():
                    await host.request("open", **host.options)
            case "subagents":
                if chosen := await self._pick("Open a child", await host.request("listing", of="children")):
                    await host.request("open", resume=chosen)
            case "parent":
                if not host.state["parent"]:
                    raise VeraError("This conversation has no parent.", "/subagents lists its children.")
                await host.request("open", resume=host.state["parent"])
            case "help":
                for each, about in COMMANDS.items():
                    transcript.say(about, start=f"  /{each:<10} ")
                transcript.say(_KEYS)
            case _:
                if await self._may_leave():
                    self._prompt.leave()

    async def _pick(self, title: str, entries: Sequence[Message], current: str = "") -> str:
        """The chosen name; empty if none was."""
        if not entries:
            self._transcript.say(f"{title}: there is none yet.", DIM)
        return str(chosen["name"]) if entries and (chosen := await self._prompt.ask(title, entries, current)) else ""

    async def _browse(self) -> None:
        sources, current = await self._host.request("listing", of="sources"), ""
        while source := await self._prompt.ask("What shapes this conversation", sources, current):
            self._transcript.say(f"{source['kind']}: {(current := source['name'])}", "bold", apart=True)
            self._transcript.say(source["text"].rstrip())

    async def _override(self) -> None:
        name = await self._pick("Overrides", await self._host.request("listing", of="overrides"))
        if name and (value := await self._prompt.ask(f"The new value of {name}, or `default`")) and value["name"]:
            await self.run(f"/settings {name} {value['name'].replace(' ', '')}")

    async def _expand(self, number: str) -> None:
        calls = {str(each.number): each for each in reversed(self._transcript.calls) if each.result}
        entries = [
            {"name": call_title(each.call), "about": each.status, "number": name} for name, each in calls.items()
        ]
        if not calls or (number and number not in calls):
            raise VeraError(f"There is no finished call {number or 'yet'}.", "Each has its number before its name.")
        if not number and (chosen := await self._prompt.ask("Expand a call", entries)):
            number = chosen["number"]
        if number:
            self._transcript.add(calls[number].in_full(), apart=True)

    async def _manage_queue(self) -> None:
        queued = [{"name": text, "line": line} for line, text in self._host.state["queue"]]
        if not queued:
            raise VeraError("No message is queued.", "One that you send during a turn is.")
        if not (chosen := queued[0] if len(queued) == 1 else await self._prompt.ask("Which queued message?", queued)):
            return
        action = await self._pick(f"Queued: {chosen['name'][:200]}", _entries(_QUEUE_ACTIONS.items()))
        if action == "Send now":
            await self._host.request("hurry")
        elif action:
            await self._host.request("withdraw", queued_line=chosen["line"])
            self._prompt.give_back(chosen["name"] if action == "Edit" else "")

    async def _may_leave(self) -> bool:
        if not self._host.state["is_busy"]:
            return True
        choices = {"Stop it": "", "Go on without me": "`vera chat --resume` attaches to it later"}
        if (answer := await self._pick("A turn is running.", _entries(choices.items()))) == "Stop it":
            await self._host.request("stop")
        return bool(answer)


def _entries(pairs: Iterable[tuple[str, str]]) -> list[Message]:
    return [{"name": name, "about": about} for name, about in pairs]
