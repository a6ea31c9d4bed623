"""What joins a conversation between steps, after all that the model has been sent: files, skills and instructions."""

import re
from collections.abc import Iterator

from vera.agent.commands import parse_command
from vera.agent.conversation import Conversation
from vera.agent.prompt import instruction_text
from vera.agent.records import Note, Reply, Seen, User, prompt_message
from vera.agent.setup import Setup
from vera.agent.sources import read_markdown
from vera.agent.tools import files
from vera.agent.tools.base import Context
from vera.errors import VeraError
from vera.secrets.tokens import masked

_MENTION = re.compile(r"""(?<![^\s(])@(?:"([^"\n]+)"|(\S+?))(?::(\d{1,9})(?:-(\d{1,9}))?)?(?=[.,;:!?)]*(?:\s|$))""")
_MAX_MENTIONS = 20


async def attach_mentions(conversation: Conversation, context: Context) -> None:
    """The skill and the `@files` that the latest messages name."""
    latest = conversation.journal.after_last(Reply)
    for position, user in enumerate(latest):
        if not isinstance(user, User):
            continue
        given = {note.source for note in latest[position:] if isinstance(note, Note)}
        for note in _skill(context.setup, user.text):
            if note.source not in given:
                conversation.add(note)
        mentions = list({each[0]: each for each in _MENTION.finditer(user.text)}.values())
        paths = [(each, path) for each in mentions if (path := _mentioned_file(context.setup, each[1] or each[2]))]
        for mention, path in paths[:_MAX_MENTIONS]:
            if mention[0] not in given:
                conversation.add(
                    await _file(context._replace(room=context.room * 2 // max(2, len(paths))), mention, path)
                )


def attach_instructions(conversation: Conversation) -> None:
    """Those for the files that were just read or written, unless the model still has them."""
    journal, setup = conversation.journal, conversation.setup
    for record in journal.after_last(Reply):
        for path in [*(seen.path for seen in files.opened_by(record)), *getattr(record, "opened", ())]:
            for each in setup.instructions.for_file(setup.root / path):
                name = setup.paths.shown(each.file)
                if not any(type(note) is Note and note.source == name for note in journal.records[journal.kept_from :]):
                    scope = ", ".join(each.globs) or f"{setup.paths.shown(each.folder)}/"
                    text = instruction_text(f"{name}, for {scope}", each.text, conversation.instructions_room)
                    conversation.add(Note(message=prompt_message(text), shown=f"Loaded {name}", source=name))


def _skill(setup: Setup, text: str) -> Iterator[Note]:
    name, arguments = parse_command(text)
    for skill in setup.skills:
        if skill.name.lower() == name:
            body = masked(read_markdown(skill.file)[1]).replace("$ARGUMENTS", arguments)
            said = f"Follow the skill {skill.name}. Its files are in {setup.paths.shown(skill.file.parent)}.\n\n{body}"
            yield Note(message=prompt_message(said), shown=f"Loaded the skill {skill.name}", source=f"/{name}")


def _mentioned_file(setup: Setup, name: str) -> str:
    """Empty for a word that only looks like a mention, such as a decorator."""
    for folder in (setup.folder, setup.root):
        try:
            if (path := setup.paths.named(name, folder)).is_file():
                return str(path)
        except (OSError, VeraError):
            break
    return ""


async def _file(context: Context, mention: re.Match[str], path: str) -> Note:
    """A mention is no approval: "don't open @.env" is one too, and so is what a parent writes to its child."""
    seen: list[Seen] = []
    try:
        plan = files.READ.plan(context, {"path": path, "start": mention[3], "end": mention[4] or mention[3]})
        if (verdict := context.setup.policy.judge(plan.access, "ask", context.journal.scratch)).kind != "allow":
            raise VeraError(f"{verdict.reason}.", "Reading it is subject to the usual permissions.")
        output = await plan.run()
        text, seen = f"Attached {masked(output.text)}", output.seen
    except VeraError as error:
        text = f"{mention[0]} is not attached: {error}"
    return Note(message=prompt_message(text), shown=text.partition("\n")[0], source=mention[0], seen=seen)
