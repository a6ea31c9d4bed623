"""A trace as text and as JSON. A diagram is drawn from the JSON, so that a server's answer serves for it too."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vera.errors import some_of
from vera.render.answer import Answer, as_json
from vera.render.text import label, one_line, shown_symbol, window
from vera.trace.records import Step, Trace

MAX_LINE_CHARS = 90
MAX_SUBJECTS = 4
NO_LINK = "The graph has no link from the above to:"
IN_DOUBT = "A link with ? is possible, not certain."
_VERBS = ("writes", "queues", "emits", "requests", "starts", "reads")

StepData = Mapping[str, Any]


def answer_with_trace(trace: Trace, if_empty: str) -> Answer:
    steps = list(map(_as_json, trace.steps))
    others = ", ".join(f"{label(shown_symbol(each))} {place_of(as_json(each))}" for each in trace.runners_up)
    footer = f"\nLeft out, and next likeliest: {others}" if others else ""

    def text(budget: int) -> str:
        return _text(steps, budget - len(footer)) + footer or if_empty

    return Answer({"steps": steps}, text, list(trace.steps), list(trace.notices))


def heading_of(steps: Sequence[StepData], position: int) -> str:
    """How a further tree stands to those above it."""
    if not position or steps[position]["parent"] is not None:
        return ""
    end = next((each for each in range(position + 1, len(steps)) if steps[each]["parent"] is None), len(steps))
    joined = [each for step in steps[position:end] for each in step["also_to"] if each < position]
    joined += [each for step in steps[:position] for each in step["also_to"] if position <= each < end]
    return f"Another way into {label(steps[joined[0]]['name'])}:" if joined else NO_LINK


def hop_of(step: StepData) -> str:
    """What names the link from its parent. A plain call that is certain needs nothing."""
    via, own = step["via"], step.get("label", "")
    words = ["" if via in (None, "call") or own.startswith(via) or own == "guard" else via, own]
    return label(" ".join(filter(None, words)) + "?" * (not step["certain"]))


def place_of(step: StepData) -> str:
    path = "/".join(filter(None, [step.get("repo"), step["file_path"]]))
    return label(f"{path}:{step['line_start']}-{step['line_end']}")


def entry_of(step: StepData) -> str:
    """Its routes and guards, without routes where its link or its name says how it is reached."""
    routes = [] if step["via"] in ("http", "rpc") else [each for each in step["routes"] if each != step["symbol_name"]]
    guards = [f"guard {', '.join(step['guards'])}"] if step["guards"] else []
    return label("; ".join([*routes, *guards]))


def effects_of(step: StepData) -> str:
    done = {verb: [each["subject"] for each in step["effects"] if each["verb"] == verb] for verb in _VERBS}
    done["reads"] = [each for each in done["reads"] if each not in done["writes"]]
    said = [f"{verb} {some_of(subjects, MAX_SUBJECTS)}" for verb, subjects in done.items() if subjects]
    lost = [f"no receiver found for {some_of(step['dead_ends'], MAX_SUBJECTS)}"] if step["dead_ends"] else []
    return label("; ".join([*said, *lost]))


def as_mermaid(steps: Sequence[StepData]) -> str:
    rows = ["flowchart TD"]
    for number, step in enumerate(steps):
        texts = (step["name"], entry_of(step), place_of(step), effects_of(step))
        rows.append(f'    s{number}["{"<br/>".join(map(_in_mermaid, filter(None, texts)))}"]')
        if step["parent"] is not None:
            hop = f'|"{_in_mermaid(hop)}"|' if (hop := hop_of(step).removesuffix("?")) else ""
            rows.append(f"    s{step['parent']} {'-->' if step['certain'] else '-.->'}{hop} s{number}")
    rows += [f"    s{number} -.-> s{each}" for number, step in enumerate(steps) for each in step["also_to"]]
    return "\n".join(rows)


def _in_mermaid(text: str) -> str:
    """A repository's names must not end the label, or pass for HTML or Markdown."""
    return "".join(f"#{ord(each)};" if each in '"#&<>`|%$\\' else each for each in label(text))


def _text(steps: Sequence[StepData], budget: int) -> str:
    """Lines go before steps do."""
    texts = ("\n".join(_rows(steps, count)) for count in (None, 1, 0))
    return next((text for text in texts if len(text) <= budget), None) or "\n".join(_rows(steps, 0))


def _rows(steps: Sequence[StepData], line_count: int | None) -> Iterator[str]:
    indents: list[str] = []
    for step in steps:
        indents.append(indent := "" if step["parent"] is None else indents[step["parent"]] + "  ")
        yield from filter(None, [heading_of(steps, len(indents) - 1)])
        hop, entry = (f"[{text}]" if text else "" for text in (hop_of(step), entry_of(step)))
        yield indent + " ".join(filter(None, [hop, label(step["name"]), place_of(step), entry]))
        for line in step["lines"][:line_count]:
            text = line["text"][:MAX_LINE_CHARS] + "…" * (len(line["text"]) > MAX_LINE_CHARS)
            yield f"{indent}| {line['line']}: {one_line(text)}"
        yield from [f"{indent}= {effects}"] if (effects := effects_of(step)) else ()
    yield from [IN_DOUBT] if not all(step["certain"] for step in steps) else ()


def _as_json(step: Step) -> dict[str, Any]:
    fields = {name: value for name, value in as_json(step).items() if name not in ("content", "proof")}
    return fields | {
        "name": shown_symbol(step),
        "parent": step.parent,
        "via": step.via,
        "lines": [{"line": line, "text": window(text)} for line, text in step.proof],
        "effects": [{"verb": verb, "subject": subject} for verb, subject in step.effects],
    }
