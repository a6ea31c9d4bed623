"""Who uses a symbol, or what it calls, as a page of hits."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vera.arguments import ReferenceArguments
from vera.files.source import split_lines
from vera.navigate.call_tree import Link, Walk
from vera.navigate.code import Code
from vera.navigate.definitions import Definition, find_definitions, similar_names, split_name
from vera.navigate.occurrences import Deadline
from vera.navigate.order import file_order
from vera.records import Hit, Page
from vera.store.view import View
from vera.syntax.languages import language_named, languages
from vera.terms import terms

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


def references(views: Sequence[View], arguments: ReferenceArguments, deadline: float) -> References:
    query = arguments.symbol.strip().removesuffix("()")
    definitions = _definitions(views, query)
    if arguments.lang and not arguments.callees and language_named(arguments.lang).family not in _families(definitions):
        definitions = []
    walk = Walk(views, arguments, Deadline(deadline))
    links = walk.callees(definitions) if arguments.callees else walk.callers(query, definitions)
    distinct = _distinct(definitions)
    is_ambiguous = len(distinct) > 1
    hits = [_hit(walk, link, is_ambiguous) for link in links[arguments.offset :][: arguments.limit]]
    notices = [_ambiguity(query, distinct)] if is_ambiguous else []
    if not arguments.callees and not arguments.lang and (others := _other_languages(views, query, definitions)):
        notices.append(f"Left out: the same name in {', '.join(others)}. Set lang to list those uses.")
    if walk.deadline.was_missed:
        notices.append("Partial answer: time ran out before every file was read. Qualify the name or set path.")
    return References(
        Page(hits, arguments.offset, len(links), notices + walk.notices),
        distinct,
        sum(link.use.is_certain for link in links),
        walk.unread_files,
        walk.tests(links) if arguments.depth > 1 and not arguments.callees else [],
        [] if links or arguments.callees else mentions(views, split_name(query)[-1]),
        [] if definitions or links else similar_names(views, query),
    )


def _definitions(views: Sequence[View], query: str) -> list[Definition]:
    """Of a name, which may follow its file, as in `src/store.py:Store.purge`, or of a `path:line`."""
    path, _, name = query.replace("\\", "/").partition(":")
    name = name.lstrip(":")
    ending = "/" + path.removeprefix("./")
    line = re.fullmatch(r"(\d{1,9})(?:-\d+)?", name)
    candidates = _around_line(views, ending, int(line[1])) if line else find_definitions(views, name) if name else []
    in_file = [each for each in candidates if f"/{each.view.snapshot.root}/{each.file.path}".endswith(ending)]
    in_file = [each for each in in_file if each.file.path == ending[1:]] or in_file
    if line:
        return in_file
    found = [each for each in in_file if each.symbol.qualified_name == name] or in_file
    found = found or find_definitions(views, query)
    parts = split_name(query)
    if found and _is_another_name(views, parts[-1], found[0]):
        return []
    found = [each for each in found if split_name(each.symbol.qualified_name)[-len(parts) :] == parts] or found
    return [each for each in found if each.symbol.kind != "block"] or found


def _around_line(views: Sequence[View], ending: str, line: int) -> list[Definition]:
    name = ending.rpartition("/")[2]
    files = ((view, file) for view in views for file in view.snapshot.files.values() if file.path.endswith(name))
    found = ((view, file, view.snapshot.outline(file).symbol_at(line)) for view, file in files)
    return [Definition(view, file, symbol) for view, file, symbol in found if symbol]


def _is_another_name(views: Sequence[View], name: str, definition: Definition) -> bool:
    """A definition in another letter case is what was meant, unless the code uses the name as it was typed."""
    if split_name(definition.symbol.name)[-1] == name or languages()[definition.file.language].ignore_case:
        return False
    codes = (
        Code(view.snapshot, file)
        for view in views
        for file in view.snapshot.files_using(name)[:MAX_FILES_WITH_MENTIONS]
    )
    return any(next(code.uses(name), None) is not None for code in codes)


def _families(definitions: Sequence[Definition]) -> set[str]:
    return {languages()[each.file.language].family for each in definitions}


def _other_languages(views: Sequence[View], name: str, definitions: Sequence[Definition]) -> list[str]:
    """Those that use a bare name without defining it, perhaps through a binding."""
    rows = [languages()[each.file.language] for each in definitions]
    if len(split_name(name)) > 1 or ":" in name or all(row.declarative or row.category != "code" for row in rows):
        return []
    used = {file.language for view in views for file in view.snapshot.files_using(name)}
    families = _families(definitions)
    others = (languages()[each] for each in sorted(used))
    return [row.name for row in others if row.family not in families and row.category == "code" and not row.declarative]


def _distinct(definitions: Sequence[Definition]) -> list[Definition]:
    """Overloads are one definition, and a constructor is one with its type."""
    first: dict[tuple[str | None, str, str], Definition] = {}
    for each in definitions:
        symbol = each.symbol
        is_constructor = symbol.name == symbol.owner.rpartition(".")[2]
        first.setdefault(
            (each.view.name, each.file.path, symbol.owner if is_constructor else symbol.qualified_name), each
        )
    return list(first.values())


def _hit(walk: Walk, link: Link, is_ambiguous: bool) -> Hit:
    view, file, use = link.view, link.file, link.use
    code = walk.resolver(view).catalog.code(file)
    start = code.source.rfind(b"\n", 0, use.offset) + 1
    end = code.source.find(b"\n", use.offset)
    details: dict[str, object] = {"column": len(code.source[start : use.offset].decode(errors="replace")) + 1}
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
        content=code.source[start : end if end >= 0 else None].decode(errors="replace"),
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


def mentions(views: Sequence[View], name: str) -> list[Hit]:
    """The first few lines that hold a whole word, in any kind of text."""
    word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(name.encode(errors="replace")))
    hits: list[Hit] = []
    for view in views:
        holding = [view.files[id] for id in view.snapshot.file_text.having("text", terms(name)) if id in view.files]
        for file in sorted(holding, key=lambda file: file_order(view, file))[:MAX_FILES_WITH_MENTIONS]:
            source = view.snapshot.source(file)
            lines = split_lines(source) if name.encode(errors="replace") in source else []
            defined = {each.line for each in view.snapshot.outline(file).symbols if each.name == name}
            for number, line in enumerate(lines, 1):
                if (found := word.search(line)) and number not in defined:
                    symbol = view.snapshot.outline(file).symbol_at(number)
                    hits.append(
                        view.hit(
                            file, lines, number, number, symbol, line=number, details={"column": found.start() + 1}
                        )
                    )
                    if len(hits) == MAX_MENTIONS:
                        return hits
    return hits
