"""Shell commands that run tests. Vera only prints them."""

from vera.impact.runners.commands import commands_for
from vera.impact.runners.projects import is_runnable
from vera.impact.runners.records import Command, Selected
from vera.impact.runners.setups import set_up_by
from vera.impact.runners.suites import suites_for

__all__ = ["Command", "Selected", "commands_for", "is_runnable", "set_up_by", "suites_for"]
