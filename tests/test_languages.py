"""Every language's fixture against its whole expected output. `UPDATE_EXPECTED=1 pytest` rewrites that output."""

import os
import re
from pathlib import Path

import pytest

from vera.syntax.captures import COMPANION_CAPTURES, LEADING_CAPTURES
from vera.syntax.languages import PLAIN_TEXT, detect_language, languages
from vera.syntax.parse import parse
from vera.syntax.query_files import query_parts

FIXTURES = Path(__file__).parent / "languages"
NAMES = [name for name in languages() if name != PLAIN_TEXT.name]


def describe(source, language):
    """One line a fact. A fixture writes `decoy` wherever a word must not count as a reference."""
    parsed = parse(source, language)
    names = parsed.names

    def line_of(offset):
        return source.count(b"\n", 0, offset) + 1

    facts = [(s.line, f"{s.kind} {s.qualified_name} {s.start}-{s.end} {s.role}") for s in parsed.symbols]
    facts += [(s.line, f"{s.kind} {s.value}" + (f" <- {s.subject}" if s.subject else "")) for s in parsed.sites]
    facts += [(line_of(offset), f"call {name}") for name, offsets in names.calls.items() for offset in offsets]
    facts += [
        (line_of(i.offset), " ".join(filter(None, ["import", i.name, "from", i.module, i.alias and f"as {i.alias}"])))
        for i in names.imports
    ]
    facts += [(line_of(v.offset), f"local {v.name} {v.type}") for v in names.locals]
    facts += [(line_of(v.offset), f"field {v.name} {v.type}") for v in names.fields]
    facts += [
        (line_of(match.start()), "DECOY READ AS CODE")
        for match in re.finditer(b"decoy", source)
        if sum(boundary <= match.start() for boundary in names.inert) % 2 == 0
    ]
    facts += [(0, "syntax errors")] * parsed.has_errors
    return "".join(f"{line}: {fact.strip()}\n" for line, fact in sorted(facts))


@pytest.mark.parametrize("name", NAMES)
def test_fixture_gives_its_expected_facts(name):
    samples = [path for path in sorted((FIXTURES / name).iterdir()) if path.suffix != ".expected"]
    assert samples
    for sample in samples:
        source = sample.read_bytes()
        language = detect_language(sample.name, source, {})
        assert language.name == name
        found = describe(source, language)
        expected = sample.with_name(sample.name + ".expected")
        if os.environ.get("UPDATE_EXPECTED"):
            expected.write_text(found, encoding="utf-8")
        assert found == expected.read_text(encoding="utf-8")
        assert found
        assert "DECOY" not in found
    if language.grammar:
        used = {
            part.query.capture_name(index) for part in query_parts(name) for index in range(part.query.capture_count)
        }
        assert {capture for capture in used if capture[0] != "_"} <= LEADING_CAPTURES | COMPANION_CAPTURES
