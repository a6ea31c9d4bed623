"""What `/context`, `/customize` and `/settings` show."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from vera.agent.conversation import Conversation
from vera.agent.records import Compaction, Note, Reply, Result, Said, Spent, Usage, User
from vera.agent.request import tokens_in
from vera.agent.sources import read_plain
from vera.settings.agent import WORKSPACE_FILE
from vera.settings.options import AGENT, AGENT_OPTIONS
from vera.settings.storage import AGENT_FILE

OVERRIDES = ("context_tokens", "compact_percent", "output_chars", "turn_tokens", "steps")

_MESSAGE_SOURCES: dict[type[Said], str] = {
    User: "Your messages",
    Note: "Attachments",
    Reply: "Replies",
    Result: "Tool results",
}


class Source(NamedTuple):
    kind: str
    name: str
    about: str
    text: str


async def context(conversation: Conversation) -> str:
    await conversation.prepare()
    request, journal = conversation.request(), conversation.journal
    prompt = conversation.system_prompt([tool.name for tool in request.tools])
    sizes = Counter({source: tokens_in(text) for source, text in prompt.items()})
    for tool in request.tools:
        sizes[f"Extension {tool.name.partition('__')[0]}" if "__" in tool.name else "Tools"] += tokens_in(tool)
    for position, message in enumerate(request.history):
        is_summary = position == 0 and bool(journal.last(Compaction))
        sizes["Summary" if is_summary else _MESSAGE_SOURCES[type(message)]] += tokens_in(message)
    window, used = conversation.window, conversation.tokens_of(request)
    spent = sum((each.usage for each in journal.records if isinstance(each, Reply | Spent)), Usage())
    rows = [(source, f"{size * used // sizes.total():>9,}") for source, size in sizes.items()]
    return (
        f"Context: about {used:,} of {window:,} tokens ({used / window:.0%}). "
        f"Compaction starts at {conversation.limits.compact_percent}%.\n{_table(rows)}\n"
        f"So far: {spent.input_tokens:,} tokens sent, {spent.output_tokens:,} received, {spent.requests:,} requests."
    )


def sources(conversation: Conversation) -> Iterator[Source]:
    setup = conversation.setup
    home, shown, rules = setup.settings.config_dir, setup.paths.shown, setup.config.permissions
    for each in setup.instructions.everywhere():
        scope = ", ".join(each.globs) or (each not in setup.instructions.standing and f"{shown(each.folder)}/")
        size = f"{len(each.text):,} characters"
        yield Source("Instructions", shown(each.file), f"{size}, for {scope}" if scope else size, each.text)
    for skill in setup.skills:
        yield Source("Skills", skill.name, skill.description, f"{shown(skill.file)}\n\n{read_plain(skill.file)}")
    for name, about in setup.definitions.descriptions().items():
        yield Source("Definitions", name, about, f"{(file := setup.definitions.files[name])}\n\n{read_plain(file)}")
    servers = {server.name: server for server in conversation.toolbox.servers(setup)}
    for name in setup.extensions:
        tools = [(tool.name, tool.description) for tool in servers[name].tools] if name in servers else []
        about = (servers[name].problem or f"{len(tools)} tools") if name in servers else "not started"
        yield Source("Extensions", name, about, _table(tools) or about)
    rule_files = {
        home / AGENT_FILE: zip(rules._fields, rules, strict=True),
        setup.root / WORKSPACE_FILE: zip(rules._fields, setup.denials, strict=True),
        setup.policy.approvals.file: [(kind, [text]) for kind, text in setup.policy.approvals.all()],
    }
    for file, lists in rule_files.items():
        rows = [(kind, text) for kind, texts in lists for text in texts]
        yield Source("Rules", file.name, f"{len(rows) or 'none'} in force", f"{file}\n{_table(rows) or '  none'}")


def customize(conversation: Conversation) -> str:
    kinds = groupby(sources(conversation), lambda source: source.kind)
    return "\n".join(f"{kind}\n{_table((each.name, each.about) for each in listed)}" for kind, listed in kinds)


def settings(conversation: Conversation) -> str:
    setup, endpoint = conversation.setup, conversation.endpoint
    rows = [(name, f"{value:>10,}") for name, value in conversation.limits._asdict().items()]
    rows = [(name, value + "  overridden" * (name in conversation.options.overrides)) for name, value in rows]
    return (
        f"Model {endpoint.name}: {endpoint.model_id} at {endpoint.base_url}, {conversation.window:,} tokens.\n"
        f"Limits, under [limits] in {setup.settings.config_dir / AGENT_FILE}:\n{_table(rows)}\n"
        f"Overrides hold for this conversation: `/settings NAME VALUE`, or `/settings NAME default`."
    )


def overrides(conversation: Conversation) -> Iterator[dict[str, str]]:
    for name in OVERRIDES:
        about = AGENT_OPTIONS[f"{AGENT}limits.{name}"].about
        yield {"name": name, "about": f"{getattr(conversation.limits, name):>10,}  {about}"}


def _table(rows: Iterable[tuple[str, str]]) -> str:
    rows = list(rows)
    width = max((len(name) for name, _ in rows), default=0)
    return "\n".join(f"  {name:<{width}}  {value}" for name, value in rows)
