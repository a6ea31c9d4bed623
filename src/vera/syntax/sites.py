"""Captured env reads, routes and SQL as sites."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice, product

from tree_sitter import Node

from vera.records import CALLABLE_KINDS, Site
from vera.syntax.captures import Captures, Match
from vera.syntax.definitions import Extent
from vera.syntax.nesting import Bindings, Nesting

MAX_VALUE_LENGTH = 2000
MAX_HANDLER_LENGTH = 80
MAX_GROUP_DEPTH = 8
MAX_PATHS_PER_ROUTE = 100
_VERB = re.compile(r"GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE|CONNECT|WEBSOCKET")
_NAME = re.compile(r"[&$@]?(?:[\w$]+(?:\.|::|->))*([\w$]+)")
_STATEMENT = re.compile(
    r"""(?:\s|\(|\\n|\\\n|--.*\n|/\*.*?\*/)*+(?:
        SELECT\s+(?!(?:an?|the|your|one)\s+(?!FROM\b|AS\b)\w)(?s:.*?)\bFROM\b
      | SELECT\s+(?:[\d*@$?:'{%]|\w[\w.]*\s*\() | (?-i:SELECT\s)
      | (?:INSERT|REPLACE|MERGE|UPSERT)\s+(?:OR\s+\w+\s+|IGNORE\s+)?INTO\b
      | UPDATE\s(?s:.{1,200}?)\bSET\b | DELETE\s+FROM\b
      | WITH\s+(?:RECURSIVE\s+)?\w+[\s\w(),]*?\bAS\s*\(
      | (?:CREATE|DROP|ALTER)\s+(?:\w+\s+){0,3}?
        (?:TABLE|INDEX|VIEW|TRIGGER|SCHEMA|DATABASE|SEQUENCE|EXTENSION|FUNCTION|PROCEDURE|TYPE)\b
      | PRAGMA\s | TRUNCATE\s
      | (?-i:(?:UPDATE|BEGIN|COMMIT|ROLLBACK|SAVEPOINT|VACUUM|ANALYZE|EXPLAIN|GRANT|REVOKE|CALL|EXEC|SHOW|LOCK|COPY)\b)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_STRING_OPENING = re.compile(r"""[\w.:!&$@~#*()\s]{0,40}?(?:(?P<quote>["'`]+)\(?|<<[<~-]?["']?\w+["']?\n|\[=*\[)""")
_STRING_JOINT = re.compile(r""" ?"(?:\s*(?:\+|\.\.?|<>|\\)\s*|\s+)[fr$@]?"|['`]\s*[+.]\s*['`]|\\[nt]""")
_FIRST_STRING = re.compile(r"""(["'`])(.*?)\1""")


def find_sites(captures: Captures, extents: list[Extent]) -> list[Site]:
    finder = _SiteFinder(captures, extents)
    return [*finder.env_reads(), *finder.statements(), *finder.routes()]


class _SiteFinder:
    def __init__(self, captures: Captures, extents: list[Extent]) -> None:
        self._captures = captures
        self._extents = extents
        self._unlisted = _nesting_of(captures.nodes("unlisted"))

    def env_reads(self) -> Iterator[Site]:
        for _, match in self._captures.matches["env"]:
            if not self._unlisted.around(match["env"][0].start_byte):
                yield self._site("env", match, "env", self._resolved(match["env"][0]))

    def statements(self) -> Iterator[Site]:
        found = {}
        for _, match in self._captures.in_reverse_priority("sql.any", "sql"):
            node = match[capture := "sql" if "sql" in match else "sql.any"][0]
            text = self._resolved(node)[:MAX_VALUE_LENGTH]
            if not _STATEMENT.match(text) and (opening := _STRING_OPENING.match(text)):
                text = text[opening.end() :]
                if quote := opening["quote"]:
                    text = re.split(rf"{quote}(?:\s*[,)%]|\.\w+\(|$)", text, maxsplit=1)[0]
            if capture == "sql.any" or _STATEMENT.match(text):
                statement = " ".join(_STRING_JOINT.sub(" ", text).split())
                found[node.start_byte, node.end_byte] = self._site("sql", match, capture, statement)
        # `execute(text("..."))` is one statement.
        arguments = Nesting(found)
        yield from {
            site.line: site for span, site in found.items() if arguments.around(span[0])[-1:] == [span]
        }.values()

    def routes(self) -> Iterator[Site]:
        captures = self._captures
        by_place = {}
        for number, match in captures.in_reverse_priority("route", "route.maybe"):
            node = match[capture := "route" if "route" in match else "route.maybe"][0]
            groups = self._groups_named_by(match)
            if self._unlisted.around(node.start_byte) or (capture == "route.maybe" and not groups):
                continue
            stated = " ".join(map(captures.text, match.get("method", ())))
            verbs = _VERB.findall(stated.upper()) or _VERB.findall(captures.settings[number].get("method") or "")
            groups = [] if "absolute" in captures.settings[number] else [*self._groups_around(node, match), *groups]
            choices = product(*(self._paths(*each) for each in [*groups, (number, match)]))
            by_place[node.start_byte] = [
                self._site("route", match, capture, _route(verbs, prefixes, path), self._handler(match, node))
                for *prefixes, path in islice(choices, MAX_PATHS_PER_ROUTE)
            ]
        yield from chain.from_iterable(by_place.values())

    def _site(self, kind: str, match: Match, capture: str, value: str, subject: str = "") -> Site:
        node = match[capture][0]
        line = self._captures.line((match.get("site") or [node])[0].start_byte)
        end = line if kind == "route" else self._captures.last_line(node.start_byte, node.end_byte)
        return Site(kind, line, max(line, end), value[:MAX_VALUE_LENGTH], subject)

    def _resolved(self, node: Node) -> str:
        """The captured string, or for a variable the string last assigned to it."""
        named = _NAME.fullmatch(self._captures.text(node))
        is_member = self._captures.source[node.start_byte - 1 : node.start_byte] == b"."
        assigned = named and not is_member and self._strings.at(named[1].lstrip("$"), node.start_byte)
        return self._captures.unquoted(assigned or node)

    def _paths(self, number: int, match: Match) -> list[str]:
        """One path, or each of a list such as `["/a", "/b"]`."""
        nodes = match.get("path", [])
        children = nodes[0].children if len(nodes) == 1 and isinstance(nodes[0], Node) else []
        if children and children[0].type in ("[", "{", "("):
            return [self._path(each) for each in children if each.is_named and not each.is_extra] or [""]
        return ["/".join(map(self._path, nodes)) or self._captures.settings[number].get("path") or ""]

    def _path(self, node: Node) -> str:
        """A path that is an expression, such as `prefix + "/users"`, is known by its first string."""
        text = self._resolved(node)
        literal = _FIRST_STRING.search(text) if text == self._captures.text(node) else None
        return literal[2] if literal else text

    def _groups_named_by(self, route: Match) -> list[tuple[int, Match]]:
        """The group that a route's variable holds, after the groups that this one was made from."""
        groups: list[tuple[int, Match]] = []
        nodes = route.get("name")
        while nodes and len(groups) < MAX_GROUP_DEPTH:
            group = self._named_groups.at(self._captures.unquoted(nodes[0]), nodes[0].start_byte)
            if not group or group in groups:
                break
            groups.insert(0, group)
            nodes = group[1].get("owner")
        return groups

    def _groups_around(self, node: Node, route: Match) -> list[tuple[int, Match]]:
        groups, nesting = self._enclosing_groups
        around = [groups[span] for span in reversed(nesting.around(node.start_byte))]
        return [group for group in around if "path" not in route or group[1].get("path") != route["path"]]

    def _handler(self, match: Match, node: Node) -> str:
        if "handler" in match:
            handler = ".".join(map(self._captures.unquoted, match["handler"]))
            is_inline = len(handler) > MAX_HANDLER_LENGTH or re.search(r"[\n{]|=>| -> |^lambda\b", handler)
            return "(inline)" if is_inline else handler
        decorators, names = self._decorators_and_names
        following = bisect_left(names, (node.end_byte,))
        return names[following][1] if following < len(names) and decorators.around(node.start_byte) else ""

    @cached_property
    def _functions(self) -> Nesting:
        return Nesting(extent[:2] for extent in self._extents if extent.kind in CALLABLE_KINDS)

    @cached_property
    def _strings(self) -> Bindings[Node]:
        assignments = ((m["local"][0], m["value"][0]) for _, m in self._captures.matches["local"] if "value" in m)
        # `query = query + " LIMIT 1"` leaves the start of the string as it was.
        return Bindings(
            self._functions,
            (
                (name, value.start_byte, value)
                for variable, value in assignments
                for name in [self._captures.unquoted(variable).lstrip("$@")]
                if not self._captures.text(value).lstrip("$@").startswith((f"{name} ", f"{name}+"))
            ),
        )

    @cached_property
    def _named_groups(self) -> Bindings[tuple[int, Match]]:
        groups = [group for group in self._captures.in_reverse_priority("route.group") if "name" in group[1]]
        # A router with no path of its own must not hide the prefix that it is mounted under.
        prefixed = {self._captures.value(match, "name") for _, match in groups if "path" in match}
        bindings = ((self._captures.value(group[1], "name"), group) for group in groups)
        return Bindings(
            self._functions,
            (
                (name, group[1]["route.group"][0].end_byte - 1, group)
                for name, group in bindings
                if "path" in group[1] or name not in prefixed
            ),
        )

    @cached_property
    def _enclosing_groups(self) -> tuple[dict[tuple[int, int], tuple[int, Match]], Nesting]:
        groups = {
            match["route.group"][0].byte_range: (number, match)
            for number, match in self._captures.in_reverse_priority("route.group")
            if "name" not in match
        }
        return groups, Nesting(groups)

    @cached_property
    def _decorators_and_names(self) -> tuple[Nesting, list[tuple[int, str]]]:
        names = sorted((extent.name_node.start_byte, extent.name) for extent in self._extents)
        return _nesting_of(self._captures.nodes("decorator")), names


def _route(verbs: list[str], prefixes: list[str], path: str) -> str:
    if _VERB.fullmatch(path.partition(" ")[0]) and " " in path:
        verb, _, path = path.partition(" ")
        verbs = [verb]
    steps = [*(prefix.strip("/") for prefix in prefixes), path.lstrip("~/^ ")]
    return f"{','.join(dict.fromkeys(verbs)) or 'ANY'} /{'/'.join(filter(None, steps))}"


def _nesting_of(nodes: list[Node]) -> Nesting:
    return Nesting(node.byte_range for node in nodes)
