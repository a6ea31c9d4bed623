"""Vera's records and choices, in the protocol's terms."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from acp import schema

from vera.agent.clients.wording import arguments_of, call_in_full, call_title
from vera.files.source import read_through_links
from vera.system.encoding import well_formed
from vera.system.local import Message

_KINDS: dict[str, Any] = {
    **dict.fromkeys(("edit_file", "write_file"), "edit"),
    "read_file": "read",
    "run_command": "execute",
    "delegate": "think",
}
_SERVER_NAME_CHARS = 24


def agent_says(text: str) -> schema.AgentMessageChunk:
    return schema.AgentMessageChunk(content=text_block(text))


def text_block(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(text=well_formed(text))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def call_start(call: Message, workspace: str) -> schema.ToolCallStart:
    return schema.ToolCallStart(
        tool_call_id=call["id"],
        title=call_title(call),
        kind=_KINDS.get(call["name"], "other" if "__" in call["name"] else "search"),
        status="pending",
        raw_input=arguments_of(call),
        locations=[schema.ToolCallLocation(path=path)] if (path := _file_of(call, workspace)) else None,
    )


def call_end(result: Message, before: str | None, after: str | None) -> schema.ToolCallProgress:
    """`before` and `after` are the whole texts around an edit."""
    update = schema.ToolCallProgress(
        tool_call_id=result["call_id"], status="failed" if result["is_error"] else "completed"
    )
    if after is None:
        update.content = [schema.ContentToolCallContent(content=text_block(result["patch"] or result["text"]))]
    else:
        path = well_formed(result["edit"]["path"])
        line = os.path.commonprefix([before or "", after]).count("\n") + 1  # noqa: RUF071 (of texts, not paths)
        update.content = [schema.FileEditToolCallContent(path=path, old_text=before, new_text=after)]
        update.locations = [schema.ToolCallLocation(path=path, line=line)]
    return update


def permission_request(
    approval: Message, workspace: str
) -> tuple[schema.ToolCallUpdate, list[schema.PermissionOption]]:
    call, arguments = approval["call"], arguments_of(approval["call"])
    details = f"{fenced(call_in_full(call))}\n\nApproval needed: {approval['reason']}."
    content: list[Any] = [schema.ContentToolCallContent(content=text_block(details))]
    if _KINDS.get(call["name"]) == "edit":
        old = arguments.get("old") or read_through_links(_file_of(call, workspace)).decode() or None
        new = well_formed(arguments.get("new", arguments.get("content", "")))
        content.append(
            schema.FileEditToolCallContent(
                path=_file_of(call, workspace), old_text=old and well_formed(old), new_text=new
            )
        )
    options = {
        "once": schema.PermissionOption(option_id="once", name="Allow once", kind="allow_once"),
        "always": schema.PermissionOption(
            option_id="always", name=f"Always allow {approval['always']}", kind="allow_always"
        ),
        "deny": schema.PermissionOption(option_id="deny", name="Deny", kind="reject_once"),
    }
    asked = schema.ToolCallUpdate(tool_call_id=call["id"], title=call_title(call), raw_input=arguments, content=content)
    return asked, [options[choice] for choice in approval["choices"]]


def choice_of(name: str, current: str, entries: Iterable[Message]) -> schema.SessionConfigOptionSelect:
    options = [
        schema.SessionConfigSelectOption(value=each["name"], name=each["name"], description=each["about"])
        for each in entries
    ]
    category = None if name == "agent" else name
    return schema.SessionConfigOptionSelect(
        id=name, name=name.title(), category=category, current_value=current, options=options
    )


def servers_of(offered: Iterable[Any]) -> Iterator[tuple[str, Message]]:
    """An editor's MCP servers, as extensions."""
    for server in offered:
        name = re.sub(r"[^A-Za-z0-9]+", "-", server.name)[:_SERVER_NAME_CHARS]
        if isinstance(server, schema.McpServerStdio):
            yield (
                name,
                {"command": [server.command, *server.args], "env": {each.name: each.value for each in server.env}},
            )
        elif isinstance(server, schema.McpServerHttp):
            yield name, {"url": server.url, "headers": {each.name: each.value for each in server.headers}}


def prompt_text(block: Any) -> str:
    if isinstance(block, schema.TextContentBlock):
        return block.text
    if isinstance(block, schema.EmbeddedResourceContentBlock):
        return f"{block.resource.uri}:\n{getattr(block.resource, 'text', '[binary]')}"
    return getattr(block, "uri", None) or f"[{block.type}, which Vera cannot read]"


def _file_of(call: Message, workspace: str) -> str:
    path = arguments_of(call).get("path")
    is_on_a_file = _KINDS.get(call["name"]) in ("read", "edit") and isinstance(path, str)
    return well_formed(os.path.normpath(os.path.join(workspace, os.path.expanduser(str(path))))) if is_on_a_file else ""
