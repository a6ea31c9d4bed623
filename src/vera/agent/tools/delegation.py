"""`delegate`."""

from dataclasses import replace

from pydantic import Field

from vera.agent.permissions.policy import Access
from vera.agent.sources import Definitions
from vera.agent.tools.base import Arguments, Context, Plan, Tool, declare


class Delegate(Arguments):
    """Give a task to a child conversation, and get its answer. It has at most your permissions."""

    agent: str = Field(description="The definition that it follows.")
    task: str = Field(min_length=1, description="All that it needs to know, and what to report.")


def _plan(context: Context, given: Delegate) -> Plan:
    context.setup.definitions.get(given.agent)
    return Plan(Access(), lambda: context.delegate(given.agent, given.task))


_TOOL = declare("delegate", Delegate, _plan)


def tool_for(definitions: Definitions) -> Tool:
    agents = " ".join(f"{name}: {text}" for name, text in definitions.descriptions().items())
    return replace(_TOOL, description=f"{_TOOL.description} Agents: {agents}")
