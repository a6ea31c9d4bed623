"""Who uses a symbol, or what it calls, as a page of hits."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.errors import some_of
from vera.graph.call_tree import MAX_LISTED, CallTree
from vera.graph.evaluator.resolution import Place
from vera.graph.links import Link, tests_among
from vera.graph.serialised import readers, sent_as
from vera.graph.subject import definitions_meant
from vera.graph.targets import is_known_to_all
from vera.lookup.definitions import Definition, similar_names
from vera.lookup.mentions import mentions
from vera.lookup.names import last_name, split_name
from vera.lookup.pages import page_of
from vera.lookup.symbols import files_using
from vera.records import LineHit, Page
from vera.references.hits import CalleeDefinition, ReferenceHit
from vera.references.strings import may_mean, mentions_in_strings
from vera.store.view import View
from vera.syntax.languages import language_named, languages

MAX_NAMED_DEFINITIONS = 6
MAX_LISTED_UNCERTAIN = 60
MAX_ROUTES = 2


class References(NamedTuple):
    page: Page[ReferenceHit]
    definitions: list[Definition]
    certain_count: int
    unread_files: int  # left uncounted, once the page was full
    tests: list[tuple[str, str]]  # the file and name of each that a tree reaches
    mentions: list[LineHit]  # in config files and strings; in any text where nothing else was found
    similar: list[str]
    names: set[str]  # that were searched for


def references(views: Sequence[View], arguments: ReferenceArguments, deadline: Deadline) -> References:
    query = arguments.symbol.strip().removesuffix("()")
    definitions = definitions_meant(views, query, deadline)
    if arguments.lang and not arguments.callees and language_named(arguments.lang).family not in _families(definitions):
        definitions = []
    tree = CallTree(views, arguments, deadline)
    links = tree.callees(definitions) if arguments.callees else tree.callers(query, definitions)
    if not arguments.callees and not tree.is_tree:
        links = _with_readers(tree, links, definitions, arguments, deadline)
    distinct = _distinct(definitions)
    is_ambiguous = len(distinct) > 1
    notices = [_ambiguity(query, distinct)] if is_ambiguous else []
    if not arguments.callees and not arguments.lang and (others := _other_languages(views, query, definitions)):
        notices.append(f"Left out: the same name in {', '.join(others)}. Set lang to list those uses.")
    certain_count = sum(link.edge.is_certain for link in links)
    listed = 0 if tree.is_tree else min(MAX_LISTED, max(0, certain_count - arguments.offset) + MAX_LISTED_UNCERTAIN)
    on_page = links[arguments.offset : arguments.offset + arguments.limit]
    with_routes = {id(link) for link in on_page if not link.callee and link.file.scope == "source"}

    inner = (link.symbol.name for link in links if link.depth < arguments.depth and link.symbol)
    followed = [link.callee for link in links] if arguments.callees else inner

    def hit(link: Link) -> ReferenceHit:
        return _hit(tree, link, is_ambiguous, id(link) in with_routes and not deadline.stops_work())

    return References(
        page=page_of(links, arguments, hit, notices + tree.notices, tree.generated_files, listed),
        definitions=distinct,
        certain_count=certain_count,
        unread_files=tree.unread_files,
        tests=tests_among(links) if tree.is_tree and not arguments.callees else [],
        mentions=[] if arguments.callees else _mentions(views, query, definitions, links, deadline),
        similar=[] if definitions or links else similar_names(views, query),
        names={last_name(name) for name in (query, *(each.symbol.name for each in definitions), *followed) if name},
    )


def _with_readers(
    tree: CallTree,
    links: list[Link],
    definitions: Sequence[Definition],
    arguments: ReferenceArguments,
    deadline: Deadline,
) -> list[Link]:
    """Of a serialised field, in other languages."""
    known, added = {(each.view.name, each.file.path, each.edge.line) for each in links}, dict[object, Link]()
    for view, file, symbol in deadline.in_time(definitions[:MAX_NAMED_DEFINITIONS]):
        evaluator = tree.graph(view).evaluator
        sent = sent_as(evaluator, Place(file, symbol))
        for edge in deadline.gather(readers(evaluator, sent, sent.names)) if sent else ():
            link = Link(view, edge._replace(target=None, label=f"{edge.via} as {edge.label}"))
            if view.admits(edge.file) and arguments.wants_symbol(link.symbol):
                added.setdefault((view.name, edge.file.path, edge.line), link)
            elif view.hides_as_generated(edge.file) and view.shown_path(edge.file) not in tree.generated_files:
                tree.generated_files.append(view.shown_path(edge.file))
    further = [link for place, link in added.items() if place not in known]
    return sorted(links + further, key=lambda link: not link.edge.is_certain) if further else links


def _mentions(
    views: Sequence[View], query: str, definitions: Sequence[Definition], links: Sequence[Link], deadline: Deadline
) -> list[LineHit]:
    name = last_name(definitions[0].symbol.name if definitions else query)
    known = {(link.view.name, link.file.path, link.edge.line) for link in links}
    known |= {(each.view.name, each.file.path, each.symbol.line) for each in definitions}
    in_strings = mentions_in_strings(views, name, definitions, known, deadline)
    if links or in_strings:
        return in_strings
    return [hit for hit in mentions(views, name, deadline) if may_mean(hit, name, definitions)]


def _families(definitions: Sequence[Definition]) -> set[str]:
    return {languages()[each.file.language].family for each in definitions}


def _other_languages(views: Sequence[View], name: str, definitions: Sequence[Definition]) -> list[str]:
    """Those that use a bare name without defining it, perhaps through a binding."""
    if len(split_name(name)) > 1 or ":" in name or all(is_known_to_all(each.file.language) for each in definitions):
        return []
    used = {file.language for view in views for file in files_using(view.snapshot, name)}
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


def _hit(tree: CallTree, link: Link, is_ambiguous: bool, with_route: bool) -> ReferenceHit:
    view, file, use = link.view, link.file, link.edge
    code = tree.graph(view).table.code(file)
    before = code.source[code.line_start(use.line) : use.offset]
    fields: dict[str, Any] = {"line": use.line, "column": len(before.decode(errors="replace")) + 1}
    fields |= {"kind": use.kind, "certain": use.is_certain, "route": use.route or None}
    if use.via not in ("call", "http"):
        fields["hop"] = use.label or use.via
    if link.callee:
        fields["callee"] = link.callee
        fields["definitions"] = [
            CalleeDefinition(file_path=home.path, line=symbol.line, name=symbol.qualified_name)
            for home, symbol in link.definitions
        ]
    elif is_ambiguous and use.target and link.depth == 1:
        fields["refers_to"] = use.target.symbol.qualified_name
    if with_route and use.kind != "import" and (caller := tree.caller(link)):
        fields["serves"] = ", ".join(route.title for route in tree.routes_served_by(caller)[:MAX_ROUTES]) or None
    if tree.is_tree:
        fields |= {"depth": link.depth, "via": link.via, "parent": link.parent}
    return ReferenceHit.of(view.name, file, code.lines, use.line, use.line, link.symbol, **fields)


def _ambiguity(query: str, distinct: Sequence[Definition]) -> str:
    names = [".".join(each.symbol.qualified_name.split(".")[-2:]) for each in distinct]
    named = [f"{name} ({each.file.path}:{each.symbol.line})" for name, each in zip(names, distinct, strict=True)]
    listed = some_of(named, MAX_NAMED_DEFINITIONS)
    is_enough = distinct[0].symbol.owner and names.count(names[0]) == 1
    example = names[0] if is_enough else f"{distinct[0].file.path}:{names[0]}"
    return f"{query} has {len(named):,} definitions: {listed}. For one, qualify it, as in {example}."
