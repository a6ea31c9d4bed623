"""The matches of the frameworks' queries as sites. `references/frameworks/` joins those of different files."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from vera.records import CALLABLE_KINDS, Site
from vera.syntax.captures import Captures, Match
from vera.syntax.definitions import Extent
from vera.syntax.frameworks import COMPANION_CAPTURES, ENV_SETUP_CAPTURES, PREFIX_CAPTURES, ROUTE_CAPTURES
from vera.syntax.marks import Mark, Span
from vera.syntax.nesting import Bindings, Nesting
from vera.syntax.statements import is_unmistakable, statement_in

MAX_VARIABLE_LENGTH = 200
MAX_ARGUMENT_DEPTH = 3
_NAME = re.compile(r"[&$@]?(?:[\w$]+(?:\.|::|->))*([\w$]+)")
_QUOTED_WORD = re.compile(r"""(["'`])\w+\1""")
_JOINED = re.compile(r"concatenated|chained|binary|additive")
_SQL_WORD = re.compile(
    rb"""(?i)[^\s(]{0,12}?[\s(]*(?:select|insert|replace|merge|update|delete|with|create|drop|alter|truncate)\s"""
)


def find_sites(captures: Captures, extents: list[Extent]) -> list[Site]:
    finder = _SiteFinder(captures, extents)
    return [*finder.env_reads(), *finder.statements(), *finder.sql_strings(), *finder.marks()]


class _SiteFinder:
    def __init__(self, captures: Captures, extents: list[Extent]) -> None:
        self._captures = captures
        self._extents = extents
        self._unlisted = _nesting_of(captures.nodes("unlisted"))

    def env_reads(self) -> Iterator[Site]:
        """A read has a mark where its name is more than a plain string."""
        captures = self._captures
        found = {}
        for number, match in captures.in_reverse_priority("env"):
            node = match["env"][0]
            if not self._unlisted.around(node.start_byte):
                is_marked = self._is_computed(node) or captures.settings[number].keys() - {"scan"}
                mark = self._mark("env", number, match).packed() if is_marked else ""
                is_literal = "literal" in captures.settings[number]  # a field's own name, whatever it is set to
                name = (captures.text(node) if is_literal else self._resolved(node))[:MAX_VARIABLE_LENGTH]
                place = (match.get("target") or [node])[0].start_byte
                found[place] = Site("env", *self._lines(match, node), name, mark)
        yield from found.values()

    def statements(self) -> Iterator[Site]:
        found = {}
        for _, match in self._captures.in_reverse_priority("sql.any", "sql"):
            node = match["sql" if "sql" in match else "sql.any"][0]
            statement, is_sql = statement_in(self._resolved(node))
            if is_sql or "sql.any" in match:
                found[node.start_byte, node.end_byte] = Site("sql", *self._lines(match, node), statement, "")
        # `execute(text("..."))` is one statement.
        arguments = Nesting(found)
        yield from {
            site.line: site for span, site in found.items() if arguments.around(span[0])[-1:] == [span]
        }.values()

    def sql_strings(self) -> Iterator[Site]:
        """Strings that can only be SQL, wherever they stand: a helper may hand them to the database."""
        captures = self._captures
        for node in captures.nodes("string"):
            if not _SQL_WORD.match(captures.source, *node.byte_range):
                continue
            while node.parent and _JOINED.search(node.parent.type) and node.parent.start_byte == node.start_byte:
                node = node.parent
            start, text = node.start_byte, captures.unquoted(node)
            if isinstance(node, Node) and node.type == "heredoc_body":  # it stands where its opener does
                start, text = captures.source.rfind(b"<<", 0, start), text.rpartition("\n")[0]
            statement, is_sql = statement_in(text)
            if is_sql and is_unmistakable(statement):
                mark = Mark("sql.string", captures.line(start), start, node.end_byte, {}, {})
                yield Site(mark.kind, mark.line, self._lines({}, node)[1], statement, mark.packed())

    def marks(self) -> Iterator[Site]:
        for kind, names in (("route", ROUTE_CAPTURES), ("prefix", PREFIX_CAPTURES), ("env.setup", ENV_SETUP_CAPTURES)):
            by_place: dict[object, Mark] = {}
            for name in reversed(names):
                for number, match in self._captures.in_reverse_priority(name):
                    mark = self._mark(name, number, match)
                    if not self._unlisted.around(mark.start):
                        by_place[_place_of(mark)] = mark
            yield from (Site(kind, each.line, each.line, "", each.packed()) for each in by_place.values())

    def _mark(self, kind: str, number: int, match: Match) -> Mark:
        node = match[kind][0]
        parts = {name: [each.byte_range for each in match[name]] for name in sorted(COMPANION_CAPTURES & match.keys())}
        if "options" not in parts and "path" in match and (arguments := _arguments_around(match["path"][0])):
            parts["options"] = [arguments]
        if kind in ROUTE_CAPTURES and "handler" not in parts and (decorated := self._decorated_by(node)):
            parts["handler"] = [decorated]
        settings = {key: value or "" for key, value in self._captures.settings[number].items() if key != "scan"}
        return Mark(kind, self._lines(match, node)[0], *node.byte_range, parts, settings)

    def _lines(self, match: Match, node: Node) -> tuple[int, int]:
        line = self._captures.line((match.get("site") or [node])[0].start_byte)
        return line, max(line, self._captures.last_line(node.start_byte, node.end_byte))

    def _resolved(self, node: Node) -> str:
        """The captured string, or for a variable the string last assigned to it."""
        named = _NAME.fullmatch(self._captures.text(node))
        is_member = self._captures.source[node.start_byte - 1 : node.start_byte] == b"."
        assigned = named and not is_member and self._strings.at(named[1].lstrip("$"), node.start_byte)
        return self._captures.unquoted(assigned or node)

    def _is_computed(self, name: Node) -> bool:
        """Whether a variable's name is an argument or an index that is no plain string."""
        is_argument = self._captures.source.endswith((b"(", b"[", b" ", b"=", b"\t"), 0, name.start_byte)
        is_expression = isinstance(name, Node) and "property" not in name.type
        return is_argument and is_expression and not _QUOTED_WORD.fullmatch(self._captures.text(name))

    def _decorated_by(self, node: Node) -> Span | None:
        decorators, names = self._decorators_and_names
        following = bisect_left(names, (node.end_byte,))
        return names[following] if following < len(names) and decorators.around(node.start_byte) else None

    @cached_property
    def _strings(self) -> Bindings[Node]:
        assignments = ((m["local"][0], m["value"][0]) for _, m in self._captures.matches["local"] if "value" in m)
        # `query = query + " LIMIT 1"` leaves the start of the string as it was.
        return Bindings(
            Nesting(extent[:2] for extent in self._extents if extent.kind in CALLABLE_KINDS),
            (
                (name, value.start_byte, value)
                for variable, value in assignments
                for name in [self._captures.unquoted(variable).lstrip("$@")]
                if not self._captures.text(value).lstrip("$@").startswith((f"{name} ", f"{name}+"))
            ),
        )

    @cached_property
    def _decorators_and_names(self) -> tuple[Nesting, list[Span]]:
        names = sorted(extent.name_node.byte_range for extent in self._extents)
        return _nesting_of(self._captures.nodes("decorator")), names


def _place_of(mark: Mark) -> object:
    """Of the marks at one place, the earliest pattern's counts. A call may mount, or declare, several things."""
    if mark.kind in ("route", "route.maybe"):
        return mark.start
    subjects = mark.parts.get("path" if mark.kind == "route.resource" else "target", ())
    return mark.kind, mark.start, mark.end, *subjects


def _arguments_around(path: Node) -> Span | None:
    """The list of arguments that a path is one of. Every grammar names it so."""
    node = path.parent
    for _ in range(MAX_ARGUMENT_DEPTH):
        if node is None or node.type.endswith(("arguments", "argument_list")):
            return node.byte_range if node else None
        node = node.parent
    return None


def _nesting_of(nodes: list[Node]) -> Nesting:
    return Nesting(node.byte_range for node in nodes)
