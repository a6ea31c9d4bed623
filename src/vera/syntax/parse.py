"""One file's text to its symbols and facts. A grammar may crash or hang, so the product calls this only in workers."""

import re
from heapq import merge
from operator import attrgetter

from vera.records import Names, Parsed, Site, Symbol
from vera.syntax.captures import Captures
from vera.syntax.definitions import MAX_NAME_LENGTH, Preamble, build_symbols, find_extents
from vera.syntax.fields import field_symbols, find_fields
from vera.syntax.languages import Language
from vera.syntax.names import find_names
from vera.syntax.query_files import holds_sql
from vera.syntax.supertypes import find_supertypes


def parse(source: bytes, language: Language) -> Parsed:
    return parsed_from(source, language, Captures(source, language, joins_comments=True) if language.grammar else None)


def parsed_from(source: bytes, language: Language, captures: Captures | None) -> Parsed:
    sections = _sections(source, language.sections) if language.sections else []
    if captures is None:
        return Parsed(sections, [], Names({}, [], [], [], [], [0, len(source)]), [], [], has_errors=False)
    extents = find_extents(captures)
    preamble = Preamble(captures, extents)
    defined, fields = build_symbols(captures, extents, preamble), find_fields(captures)
    own_fields = sorted(field_symbols(captures, fields, defined, preamble), key=attrgetter("line"))
    symbols = list(merge((symbol for _, symbol in defined), own_fields, key=attrgetter("line")))
    names = find_names(captures, [extent.name_node for extent, _ in defined], fields)
    comments = sorted({node.byte_range for node in captures.nodes("comment")})
    topics = captures.may_mark | ({"sql"} if language.category == "code" and holds_sql(source) else set())
    sites = {*find_supertypes(captures, extents), *(Site(f"may.{topic}", 1, 1, "", "") for topic in topics)}
    for node in captures.nodes("package"):
        line = captures.line(node.start_byte)
        sites.add(Site("package", line, line, captures.text(node), ""))
    return Parsed(
        symbols=sections if language.sections else symbols,
        sites=sorted(sites, key=lambda site: (site.line, site)),
        names=names,
        comments=comments,
        phrases=_phrases(source, names.inert, {*captures.markup, *(start for start, _ in comments)}),
        has_errors=captures.has_errors,
    )


def _phrases(source: bytes, inert: list[int], other_starts: set[int]) -> list[bytes]:
    spans = zip(inert[::2], inert[1::2], strict=True)
    return [text for start, end in spans if start not in other_starts and b" " in (text := source[start:end])]


def _sections(source: bytes, pattern: str) -> list[Symbol]:
    """Each section runs from its title to the next one."""
    text = source.decode(errors="replace")
    titles = []
    line, offset = 1, 0
    for match in re.finditer(f"^(?:{pattern})", text, re.MULTILINE):  # one anchor is quicker than one a branch
        if (group := match.lastgroup) and group != "fence":
            line += text.count("\n", offset, offset := match.start())
            title = match[group].strip()[:MAX_NAME_LENGTH]
            titles.append((title, line + text.count("\n", offset, match.start(group)), line))
    ends = [start - 1 for _, _, start in titles[1:]] + [text.rstrip().count("\n") + 1]
    return [
        Symbol(title, "block", "", line, start, max(line, end), line, "")
        for (title, line, start), end in zip(titles, ends, strict=False)
        if title
    ]
