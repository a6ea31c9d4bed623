"""`delegate`."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from vera.agent.journal import Journal
from vera.agent.permissions.policy import Access
from vera.agent.records import Delegated, End, Options, Result, Spent
from vera.agent.tools.base import Arguments, Plan, Tool, declare, fitted

if TYPE_CHECKING:
    from vera.agent.conversation import Conversation


class Delegate(Arguments):
    """Give a task to a child conversation, and get its answer. It has at most your permissions."""

    agent: str = Field(description="The definition that it follows.")
    task: str = Field(min_length=1, description="All that it needs to know, and what to report.")


def _plan(parent: "Conversation", given: Delegate) -> Plan:
    parent.setup.definitions.get(given.agent)
    return Plan(Access(), lambda: _run(parent, given))


async def _run(parent: "Conversation", given: Delegate) -> Result:
    setup = parent.setup
    options = Options(mode=parent.mode, agent=given.agent, model=parent.options.model)
    journal = Journal.create(setup.state, setup.root, options, parent.id)
    child = type(parent)(journal, setup, parent.toolbox, parent)
    child.send(given.task)
    try:
        parent.add(Delegated(child=child.id, agent=given.agent, task=given.task))
        assert child.turn
        await asyncio.wait([child.turn])
    finally:
        await child.stop()
        parent.add(Spent(usage=child.turn_usage))
    end = journal.last(End) or End(reason="failed")
    text = "\n".join(filter(None, [child.answer, end.message])) or "The child gave no answer."
    return Result(text=fitted(parent, text), is_error=end.reason != "done")


_TOOL = declare("delegate", Delegate, _plan)


def tool_for(conversation: "Conversation") -> Tool:
    agents = " ".join(f"{name}: {text}" for name, text in conversation.setup.definitions.descriptions().items())
    return replace(_TOOL, description=f"{_TOOL.description} Agents: {agents}")
