"""The one way into a tool, for the CLI, the servers and Python."""

import logging
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from vera.arguments import Arguments, ExplainArguments, OverviewArguments
from vera.deadline import Deadline, Stopped
from vera.errors import VeraError, some_of, unknown_name
from vera.render.answer import Answer
from vera.store.errors import CannotWrite, CatalogUnavailable, FileChanged, IndexDamaged, IndexOutdated
from vera.syntax.languages import language_named
from vera.system.collector import collecting_seldom
from vera.tools.operations import TOOLS, Tool
from vera.tools.schemas import read_arguments
from vera.workspace.call import Call
from vera.workspace.group import RepositoryGroup
from vera.workspace.workspace import Workspace

log = logging.getLogger(__name__)

MAX_REPLACEMENTS = 10


def dispatch(workspace: Workspace, name: str, given: Mapping[str, object], call: Call) -> Answer:
    """Check the arguments, resolve the repositories and run the tool. What a user can mend is a `VeraError`."""
    if name not in TOOLS:
        raise unknown_name("tool", name, TOOLS)
    tool = TOOLS[name]
    arguments = read_arguments(tool.arguments, given)
    if (limit := getattr(arguments, "limit", 0)) > call.max_hits:
        raise VeraError(f"limit is {limit}; the most is {call.max_hits:,}.", "Page with offset.")
    if lang := getattr(arguments, "lang", ""):
        language_named(lang)  # a misspelling should not wait for a build
    if isinstance(arguments, OverviewArguments | ExplainArguments) and not arguments.repo:
        roots = workspace.roots.with_client_roots(call.client_roots)
        arguments.repo, arguments.path = roots.split(arguments.path)  # as an answer from several shows it
    call.access = workspace.roots.access
    started = time.perf_counter()
    try:
        call.deadline.check()  # it may have waited for a thread
        with workspace.repositories(arguments.repository_names, call) as repositories, collecting_seldom():
            answer = _answer(tool, repositories, arguments, call)
    except Stopped:
        raise call.timeout_error() from None
    except (IndexDamaged, CannotWrite) as error:
        remedy = "Try again; if it persists, check the disk and delete the .vera folder."
        raise VeraError(f"The index is not usable ({str(error) or 'not built yet'}).", remedy) from None
    finally:
        log.debug("%s: %s", name, call.describe_timings(time.perf_counter() - started))
    call.notify(*_about_the_time(call.deadline, answer), *answer.notices)
    answer.notices, answer.budget = call.notices, workspace.settings.max_output_chars
    return answer


def _about_the_time(deadline: Deadline, answer: Answer) -> Iterator[str]:
    if deadline.slow_files:
        yield f"Partial answer: {some_of(deadline.slow_files)} took too long, and was not read to the end."
    if deadline.ran_out and not any(each.startswith("Partial answer") for each in answer.notices):
        yield "Partial answer: time ran out before every file was read. Narrow the call, as with path."


def _answer(tool: Tool, repositories: RepositoryGroup, arguments: Arguments, call: Call) -> Answer:
    """A new attempt starts with a refresh, which reads the file that changed or rebuilds the damaged index."""
    was_damaged, replacements, left_out = False, 0, list[str]()
    while True:
        try:
            return tool.operation(repositories, arguments, call)
        except FileChanged as change:
            log.debug("%s changed during the call; starting again", change.path)
        except CatalogUnavailable as error:
            if not repositories.members:
                raise
            repositories, left_out = replace(repositories, patterns=()), [f"Partial answer. {error}"]
        except IndexOutdated:  # as when a server from before an upgrade still runs
            if (replacements := replacements + 1) > MAX_REPLACEMENTS:
                raise
            log.info("Another version of Vera has replaced the index; starting again")
        except IndexDamaged as damage:
            if was_damaged:
                raise
            log.info("The index is damaged (%s); starting again", damage)
            was_damaged = True
        call.deadline.check()
        call.notices, call.pending_files = left_out.copy(), 0
