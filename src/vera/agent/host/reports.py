"""The text of `/context`, `/customize`, `/settings` and `/diff`."""

import asyncio
from collections import Counter
from collections.abc import Iterable

from vera.agent.compaction import THRESHOLD
from vera.agent.config import CONFIG_FILE, WORKSPACE_FILE, Limits
from vera.agent.conversation import Conversation
from vera.agent.prompt import system_prompt
from vera.agent.records import Compaction, Reply, Result, User, total_usage
from vera.agent.request import history, tokens_in
from vera.agent.tools.base import shortened
from vera.agent.tools.files import patch
from vera.files.git import Git, GitFailed
from vera.files.source import read_source
from vera.files.unwanted import content_exclusion

_DIFF_CHARS = 200_000
_MESSAGE_SOURCES = {User: "Your messages", Reply: "Replies", Result: "Tool results"}


async def context(conversation: Conversation) -> str:
    await conversation.toolbox.prepare(conversation)
    tools, journal = conversation.toolbox.offered(conversation), conversation.journal
    sizes = Counter({source: tokens_in(text) for source, text in system_prompt(conversation, tools).items()})
    for name, tool in tools.items():
        sizes[f"Extension {name.partition('__')[0]}" if "__" in name else "Tools"] += tokens_in(tool)
    for position, message in enumerate(history(journal.records)):
        is_summary = position == 0 and bool(journal.all(Compaction))
        sizes["Summary" if is_summary else _MESSAGE_SOURCES[type(message)]] += tokens_in(message)
    window, used = conversation.window, conversation.tokens_of(conversation.request())
    spent = total_usage(journal.records)
    rows = [(source, f"{size * used // sizes.total():>9,}") for source, size in sizes.items()]
    return (
        f"Context: about {used:,} of {window:,} tokens ({used / window:.0%}). Compaction starts at {THRESHOLD:.0%}.\n"
        f"{_table(rows)}\n"
        f"So far: {spent.input_tokens:,} tokens sent, {spent.output_tokens:,} received, {spent.requests:,} requests."
    )


async def customize(conversation: Conversation) -> str:
    setup, servers = conversation.setup, conversation.toolbox.servers
    home, rules = setup.settings.config_dir, setup.config.permissions
    extensions = dict.fromkeys(setup.config.extensions, "not started")
    extensions |= {name: each.problem or f"{len(each.tools)} tools" for name, each in servers.items()}
    sections = {
        f"Instructions ({home / 'AGENTS.md'}; the workspace's AGENTS.md and CLAUDE.md)": [
            (setup.paths.shown(file), f"{len(text):,} characters") for file, text in setup.instructions.items()
        ],
        f"Skills ({home / 'skills'}; .agents/skills and .claude/skills)": [
            (skill.name, setup.paths.shown(skill.file)) for skill in setup.skills
        ],
        f"Definitions ({home / 'agents'})": list(setup.definitions.descriptions().items()),
        f"Extensions ({home / CONFIG_FILE})": list(extensions.items()),
        f"Rules ({home / CONFIG_FILE}; denials also in {WORKSPACE_FILE})": [
            *(("allow", rule) for rule in rules.allow_commands),
            *(("deny", rule) for rule in rules.deny_commands + setup.denials.deny_commands),
            *(("deny path", rule) for rule in rules.deny_paths + setup.denials.deny_paths),
        ],
    }
    listed = [f"{heading}\n{_table(rows) or '  none'}" for heading, rows in sections.items()]
    places = [f"Standing approvals: {setup.policy.approvals.file}", f"Scratch folder: {conversation.journal.scratch}"]
    return "\n".join(listed + places)


async def settings(conversation: Conversation) -> str:
    setup, endpoint = conversation.setup, conversation.endpoint
    rows = [(name, f"{value:>10,}  {Limits.model_fields[name].description}") for name, value in setup.limits]
    return (
        f"Model {endpoint.name}: {endpoint.model_id} at {endpoint.base_url}, {conversation.window:,} tokens.\n"
        f"Limits, under [limits] in {setup.settings.config_dir / CONFIG_FILE}:\n{_table(rows)}"
    )


async def diff(conversation: Conversation) -> str:
    return shortened(await asyncio.to_thread(_changes, conversation), _DIFF_CHARS) or "No changes."


def _changes(conversation: Conversation) -> str:
    """Without git, only the conversation's own edits are known."""
    root = conversation.setup.root
    git = Git.around(root)
    try:
        patches = [git.diff().strip("\n")] if git.top else None
    except GitFailed:
        patches = None
    if patches is None:
        return "\n".join(result.patch for result in conversation.journal.all(Result) if result.patch)
    for name in git.list_files("--others", "--exclude-standard"):
        source = read_source(root, name)
        is_shown = source and not content_exclusion(source) and not conversation.setup.paths.protection(root / name)
        patches.append(patch(name, "", source.decode()) if is_shown else f"New: {name}")
    return "\n".join(filter(None, patches))


def _table(rows: Iterable[tuple[str, str]]) -> str:
    rows = list(rows)
    width = max((len(name) for name, _ in rows), default=0)
    return "\n".join(f"  {name:<{width}}  {value}" for name, value in rows)


REPORTS = {"context": context, "customize": customize, "settings": settings, "diff": diff}
