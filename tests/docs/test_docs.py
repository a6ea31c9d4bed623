"""The manual stays true: its links lead somewhere, and its reference matches the declarations.

`UPDATE_EXPECTED=1 pytest` rewrites the generated part of docs/tools.md.
"""

import os
import re
from dataclasses import fields
from pathlib import Path

from vera.arguments import Filters
from vera.tools.operations import TOOLS

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("src/**/*.md")])


def test_links_lead_to_files():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def argument_table(declared):
    rows = ["| Argument | CLI | Default | Meaning |", "|---|---|---|---|"]
    for each in declared:
        rules, only = each.metadata, each.metadata.get("only")
        flags = rules["flags"] or [f"--{each.name.replace('_', '-')}"]
        spelt = [rules.get("metavar", each.name.upper())] if rules.get("positional") else flags
        choices = ", ".join(f"`{choice}`" for choice in [*rules.get("choices", ()), *rules.get("aliases", ())])
        meaning = " ".join(filter(None, ["" if rules.get("open") else rules["help"], choices and f"One of {choices}."]))
        cells = [
            "" if only == "cli" else f"`{each.name}`",
            "" if only == "mcp" else ", ".join(f"`{flag}`" for flag in spelt),
            "required" if rules.get("required") is True else str(each.default or ""),
            meaning.replace("$", "\\$"),
        ]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def reference():
    shared = {each.name for each in fields(Filters)}
    sections = []
    for name, tool in TOOLS.items():
        is_searching = issubclass(tool.arguments, Filters)
        own = [each for each in fields(tool.arguments) if not (is_searching and each.name in shared)]
        own.sort(key=lambda each: each.name not in tool.arguments.__annotations__)
        sections.append(f"### `{name}`, `vera {tool.command}`\n\n{tool.description}\n\n{argument_table(own)}")
    sections.append(f"### Filters of the first four tools\n\n{argument_table(fields(Filters))}")
    return "\n\n".join(sections)


def test_the_reference_matches_the_declarations():
    page = ROOT / "docs/tools.md"
    text = page.read_text(encoding="utf-8")
    expected = re.sub(r"(?s)(<!-- generated -->\n).*(<!-- end -->)", lambda m: f"{m[1]}{reference()}\n{m[2]}", text)
    if os.environ.get("UPDATE_EXPECTED"):
        page.write_text(text := expected, encoding="utf-8")
    assert text == expected
    assert "| `max_lines` | `--max-lines` |" in text
