"""Every language's fixture against its whole expected output. `UPDATE_EXPECTED=1 pytest` rewrites that output."""

import os
import random
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from vera.errors import VeraError
from vera.graph.code import Code
from vera.graph.evaluator.variables import names_in, source_of
from vera.records import FileEntry, Outline
from vera.store.fact_cache import FactCache
from vera.syntax import marks
from vera.syntax.captures import COMPANION_CAPTURES, LEADING_CAPTURES
from vera.syntax.chunks import cut_chunks
from vera.syntax.languages import PLAIN_TEXT, detect_language, language_named, languages
from vera.syntax.parse import parse
from vera.syntax.query_files import query_parts

FIXTURES = Path(__file__).parents[1] / "languages"
DOCS_PAGE = Path(__file__).parents[2] / "docs" / "languages.md"
NAMES = [name for name in languages() if name != PLAIN_TEXT.name]


def code_of(source, parsed, language):
    file = FileEntry(0, "sample", language.name, "source", False, len(source), 0, 0, "", "")
    outline = Outline(parsed.symbols, [])
    return Code(
        SimpleNamespace(
            text=lambda _: source, names=lambda _: parsed.names, outline=lambda _: outline, facts=FactCache()
        ),
        file,
    )


def bound_names(source, parsed, language):
    """What the expression form declares, each with its stated type."""
    for each in code_of(source, parsed, language).within(0, len(source)):
        if (
            each.kind == "name"
            and (origin := source_of(each))
            and origin.holder.kind != "assign"
            and each in names_in(origin.target)
        ):
            yield each, " ".join(origin.annotation.text.split())[:40] if origin.annotation else ""


def describe(source, language):
    """One line a fact. A fixture writes `decoy` wherever a word must not count as a reference."""
    parsed = parse(source, language)
    names = parsed.names

    def line_of(offset):
        return source.count(b"\n", 0, offset) + 1

    facts = [(s.line, f"{s.kind} {s.qualified_name} {s.start}-{s.end} {s.role}") for s in parsed.symbols]
    sites = (site for site in parsed.sites if site.kind in ("supertype", "package"))
    facts += [(s.line, f"{s.kind} {s.value}" + (f" <- {s.subject}" if s.subject else "")) for s in sites]
    facts += [(line_of(offset), f"call {name}") for name, offsets in names.calls.items() for offset in offsets]
    facts += [
        (line_of(i.offset), " ".join(filter(None, ["import", i.name, "from", i.module, i.alias and f"as {i.alias}"])))
        for i in names.imports
    ]
    facts += [(line_of(v.offset), f"local {v.name} {v.type}") for v in names.locals]
    facts += [
        (line_of(name.start), f"binds {name.text} {stated}") for name, stated in bound_names(source, parsed, language)
    ]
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
        queries = [part.query for part in query_parts(name, "frameworks")]
        used = {query.capture_name(index) for query in queries for index in range(query.capture_count)}
        assert {each for each in used if each[0] != "_"} <= {*marks.LEADING_CAPTURES, *marks.COMPANION_CAPTURES}


@pytest.mark.parametrize("name", NAMES)
def test_half_edited_files_give_consistent_facts(name):
    generator = random.Random(name)
    whole = min(path for path in (FIXTURES / name).iterdir() if path.suffix != ".expected").read_text(encoding="utf-8")
    cuts = [sorted(generator.choices(range(len(whole)), k=2)) for _ in range(4)]
    for text in ["", "\n", *(whole[:start] + "é" + whole[end:] for start, end in cuts)]:
        parsed = parse(text.encode(), languages()[name])
        for symbol in parsed.symbols:
            assert 1 <= symbol.start <= symbol.line <= symbol.signature_end <= symbol.end <= text.count("\n") + 1
        assert parsed.names.inert == sorted(parsed.names.inert)
        assert len(parsed.names.inert) % 2 == 0
        code = code_of(text.encode(), parsed, languages()[name])
        assert all(0 <= each.start <= each.end <= len(code.source) for each in code.within(0, len(code.source)))


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("src/App.PY", "", "python"),
        ("analysis.R", "", "r"),
        ("types.d.ts", "", "typescript"),
        ("v1.py/LICENSE", "", "text"),
        ("CMakeLists.txt", "", "cmake"),
        ("notes.txt", "", "text"),
        ("docker/DOCKERFILE", "", "dockerfile"),
        ("Dockerfile.dev", "# base\nfrom debian\n", "dockerfile"),
        ("api.Dockerfile", "", "dockerfile"),
        ("dockerfile.py", "from os import path\n", "python"),
        ("dockerfile.vim", "syn keyword FROM\n", "text"),
        ("Makefile.am", "SUBDIRS = src\n", "makefile"),
        ("makefile.vim", 'if exists("b:did")\n\tlet b:did = 1\nendif\n', "text"),
        (".zshrc", "", "zsh"),
        ("bin/run", "#!/usr/bin/env python3.12\n", "python"),
        ("bin/run", "#! /bin/sh -e\n", "bash"),
        ("bin/run", "#!/usr/bin/env -S uv run --script\n", "python"),
        ("bin/run", "#!/usr/bin/env Rscript\n", "r"),
        ("bin/run", "#!/usr/bin/env ts-node\n", "typescript"),
        ("bin/run", "#!/home/node/bin/ruby\n", "ruby"),
        ("bin/run", "#!/usr/bin/awk -f\n# python\n", "text"),
        ("run.rb", "#!/bin/sh\n", "ruby"),
        ("list.h", "struct list { int class; };\n", "c"),
        ("list.H", "namespace jobs {\n}\n", "cpp"),
        ("list.h", "@interface List : NSObject\n@end\n", "objc"),
        ("plot.m", "function y = plot(x)\nend\n", "matlab"),
        ("View.m", "@implementation View\n@end\n", "objc"),
        ("site.conf", "server {\n}\n", "nginx"),
        ("views/Home.Blade.php", "", "blade"),
        ("blade.php", "", "php"),
        ("templates/mail/body.txt", "Dear {{ name }}", "jinja"),
        ("docs/tags.txt", "Dear {{ name }}", "text"),
        ("redis.conf", "port 6379\n", "text"),
    ],
)
def test_language_is_detected(path, source, expected):
    assert detect_language(path, source.encode(), {}).name == expected


def test_a_users_mapping_comes_first_and_the_longest_wins():
    mapping = {"tpl": "php", ".H": "C++", "*.html.tpl": "html"}
    detected = [detect_language(path, b"", mapping).name for path in ("a.TPL", "a.h", "a.html.tpl", "atpl")]
    assert detected == ["php", "cpp", "html", "text"]


def test_a_language_is_named_by_title_alias_or_extension():
    assert [language_named(name).name for name in ("C#", "Golang", ".TS", " py ")] == [
        "csharp",
        "go",
        "typescript",
        "python",
    ]
    with pytest.raises(VeraError, match="python"):
        language_named("pyhton")


def test_no_two_rows_share_a_way_to_recognise_files():
    for field in ("extensions", "filenames", "shebangs"):
        values = [value for row in languages().values() for value in getattr(row, field)]
        assert sorted(values) == sorted({value.lower() for value in values})


def all_parts(name):
    return [*query_parts(name), *query_parts(name, "frameworks")]


def docs_row(row):
    source = "\n".join(part.source for part in all_parts(row.name)) if row.grammar else ""
    for guest in re.findall(r'#set! language "(\w+)"', source):
        source += "\n".join(part.source for part in all_parts(guest))
    used = set(re.findall(r"(?:@|\?P<)([a-z]+)", re.sub(r"(?m)^\s*;.*", "", source)))
    files = [f".{extension}" for extension in (*row.extensions, *row.claims) if extension != "*"] + list(row.filenames)
    cells = [row.title, " ".join(f"`{file}`" for file in files), "sections" if row.sections else "yes"]
    cells += ["yes" if capture in used else "" for capture in ("call", "import", "supertype", "env", "route", "sql")]
    return f"| {' | '.join(cells)} |\n"


def test_docs_table_matches_the_rows_and_queries():
    table = "".join(docs_row(row) for row in sorted(map(languages().get, NAMES), key=lambda row: row.title.lower()))
    page = DOCS_PAGE.read_text(encoding="utf-8")
    current = re.sub(r"(?m)(^\| Language \| Files .*\n.*\n)(?:\|.*\n)*", lambda found: found[1] + table, page)
    if os.environ.get("UPDATE_EXPECTED"):
        DOCS_PAGE.write_text(page := current, encoding="utf-8")
    assert table in page
    assert page == current


def test_fields_change_no_chunk():
    lines = [
        b"type Wide struct {",
        *(b"\tField%d int" % n for n in range(30)),
        b"}",
        b"func Next() {",
        b"\tgo on()",
        b"}",
    ]
    symbols = parse(b"\n".join(lines), languages()["go"]).symbols
    assert [symbol.kind for symbol in symbols] == ["struct", *["field"] * 30, "function"]
    chunks = [(start, end, symbols[index].name) for start, end, index in cut_chunks(lines, symbols)]
    assert chunks == [(1, 32, "Wide"), (33, 35, "Next")]


def test_a_constant_in_a_format_string_is_code():
    source = b'fn f() { println!("{LIMIT} {{ESCAPED}} {WIDTH:>4}"); g("{PLAIN}"); }\n'
    inert = parse(source, languages()["rust"]).names.inert
    words = re.finditer(rb"[A-Z]+", source)
    assert [word[0] for word in words if sum(each <= word.start() for each in inert) % 2 == 0] == [b"LIMIT", b"WIDTH"]
