"""A change's impact as text for an agent, as JSON, and as a comment for a pull request."""

from dataclasses import dataclass, field
from functools import partial

from vera.arguments import ReferenceArguments
from vera.impact.records import Impact
from vera.render.answer import Answer, generated_notice
from vera.render.impact.data import as_data, as_hit
from vera.render.impact.markdown import as_markdown
from vera.render.impact.text import as_text


@dataclass(kw_only=True)
class ImpactAnswer(Answer):
    impact: Impact = field(repr=False)

    @property
    def markdown(self) -> str:
        return as_markdown(self.impact, self.notices)


def answer_with_impact(found: Impact, arguments: ReferenceArguments) -> Answer:
    callers = found.callers[arguments.offset : arguments.offset + arguments.limit]
    notices = [*filter(None, [generated_notice(found.generated_callers)]), *found.notices]
    text = partial(as_text, found, arguments)
    return ImpactAnswer(as_data(found, arguments), text, list(map(as_hit, callers)), notices, impact=found)
