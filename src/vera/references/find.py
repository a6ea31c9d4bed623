"""Who uses a symbol, or what it calls, as a page of hits."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.files.source import line_span, split_lines
from vera.lookup.definitions import Definition, similar_names
from vera.lookup.names import last_name, split_name
from vera.lookup.order import file_order
from vera.lookup.pages import page_of
from vera.records import Hit, Page
from vera.references.call_tree import Link, Walk, tests_among
from vera.references.occurrences import files_mentioning, is_known_to_all
from vera.references.subject import definitions_meant
from vera.store.view import View
from vera.syntax.languages import language_named, languages

MAX_NAMED_DEFINITIONS = 6
MAX_MENTIONS = 5
MAX_FILES_WITH_MENTIONS = 200


class References(NamedTuple):
    page: Page
    definitions: list[Definition]
    certain_count: int
    unread_files: int  # left uncounted, once the page was full
    tests: list[tuple[str, str]]  # the file and name of each that a tree reaches
    mentions: list[Hit]  # in comments, strings and other text, where nothing else was found
    similar: list[str]


def references(views: Sequence[View], arguments: ReferenceArguments, deadline: Deadline) -> References:
    query = arguments.symbol.strip().removesuffix("()")
    definitions = definitions_meant(views, query, deadline)
    if arguments.lang and not arguments.callees and language_named(arguments.lang).family not in _families(definitions):
        definitions = []
    walk = Walk(views, arguments, deadline)
    links = walk.callees(definitions) if arguments.callees else walk.callers(query, definitions)
    distinct = _distinct(definitions)
    is_ambiguous = len(distinct) > 1
    notices = [_ambiguity(query, distinct)] if is_ambiguous else []
    if not arguments.callees and not arguments.lang and (others := _other_languages(views, query, definitions)):
        notices.append(f"Left out: the same name in {', '.join(others)}. Set lang to list those uses.")
    return References(
        page=page_of(links, arguments, lambda link: _hit(walk, link, is_ambiguous), notices + walk.notices),
        definitions=distinct,
        certain_count=sum(link.use.is_certain for link in links),
        unread_files=walk.unread_files,
        tests=tests_among(links) if walk.is_tree and not arguments.callees else [],
        mentions=[] if links or arguments.callees else mentions(views, last_name(query), deadline),
        similar=[] if definitions or links else similar_names(views, query),
    )


def mentions(views: Sequence[View], name: str, deadline: Deadline) -> list[Hit]:
    """The first few lines that hold a whole word, in any kind of text."""
    return list(islice((hit for view in views for hit in _mentions(view, name, deadline)), MAX_MENTIONS))


def _mentions(view: View, name: str, deadline: Deadline) -> Iterator[Hit]:
    spelt = name.encode(errors="replace")
    word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(spelt))
    files = (file for file in files_mentioning(view.snapshot, name) if file.id in view.ids)
    for file in deadline.checked(sorted(files, key=lambda file: file_order(view, file))[:MAX_FILES_WITH_MENTIONS]):
        if spelt not in (source := view.snapshot.source(file)):
            continue
        lines, outline = split_lines(source), view.snapshot.outline(file)
        defined = {each.line for each in outline.symbols if each.name == name}
        for number, line in enumerate(lines, 1):
            if (found := word.search(line)) and number not in defined:
                details = _column_after(line[: found.start()])
                yield view.hit(file, lines, number, number, outline.symbol_at(number), line=number, details=details)


def _column_after(before: bytes) -> dict[str, object]:
    return {"column": len(before.decode(errors="replace")) + 1}


def _families(definitions: Sequence[Definition]) -> set[str]:
    return {languages()[each.file.language].family for each in definitions}


def _other_languages(views: Sequence[View], name: str, definitions: Sequence[Definition]) -> list[str]:
    """Those that use a bare name without defining it, perhaps through a binding."""
    if len(split_name(name)) > 1 or ":" in name or all(is_known_to_all(each.file.language) for each in definitions):
        return []
    used = {file.language for view in views for file in view.snapshot.files_using(name)}
    families = _families(definitions)
    return [each for each in sorted(used) if languages()[each].family not in families and not is_known_to_all(each)]


def _distinct(definitions: Sequence[Definition]) -> list[Definition]:
    """Overloads are one definition, and a constructor is one with its type."""
    first: dict[tuple[str | None, str, str], Definition] = {}
    for each in definitions:
        symbol = each.symbol
        is_constructor = symbol.name == symbol.owner.rpartition(".")[2]
        name = symbol.owner if is_constructor else symbol.qualified_name
        first.setdefault((each.view.name, each.file.path, name), each)
    return list(first.values())


def _hit(walk: Walk, link: Link, is_ambiguous: bool) -> Hit:
    view, file, use = link.view, link.file, link.use
    code = walk.resolver(view).catalog.code(file)
    start, end = line_span(code.source, use.offset)
    details = _column_after(code.source[start : use.offset])
    if link.callee:
        details["callee"] = link.callee
        details["definitions"] = [
            {"file_path": place.file.path, "line": place.symbol.line, "name": place.symbol.qualified_name}
            for place in link.definitions
        ]
    elif is_ambiguous and use.target and link.depth == 1:
        details["refers_to"] = use.target.symbol.qualified_name
    if walk.is_tree:
        details |= {"depth": link.depth, "via": link.via, "parent": link.parent}
    symbol = code.symbol_at(use.offset)
    return Hit(
        file_path=file.path,
        line_start=use.line,
        line_end=use.line,
        content=code.source[start:end].decode(errors="replace"),
        symbol_name=symbol.name if symbol else None,
        symbol_type=symbol.kind if symbol else None,
        owner=symbol.owner if symbol else "",
        line=use.line,
        repo=view.name,
        kind=use.kind,
        certain=use.is_certain,
        details=details,
    )


def _ambiguity(query: str, distinct: Sequence[Definition]) -> str:
    names = [".".join(each.symbol.qualified_name.split(".")[-2:]) for each in distinct]
    named = [f"{name} ({each.file.path}:{each.symbol.line})" for name, each in zip(names, distinct, strict=True)]
    more = len(named) - MAX_NAMED_DEFINITIONS
    listed = ", ".join(named[:MAX_NAMED_DEFINITIONS]) + (f" and {more:,} more" if more > 0 else "")
    is_enough = distinct[0].symbol.owner and names.count(names[0]) == 1
    example = names[0] if is_enough else f"{distinct[0].file.path}:{names[0]}"
    return f"{query} has {len(named):,} definitions: {listed}. For one, qualify it, as in {example}."
