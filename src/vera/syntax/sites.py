"""Captured env reads, routes, SQL and supertypes as sites."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from vera.records import CALLABLE_KINDS, VALUE_KINDS, Site
from vera.syntax.captures import Captures, Match
from vera.syntax.definitions import Extent

MAX_VALUE_LENGTH = 2000
_VERB = re.compile(r"GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE|CONNECT|WEBSOCKET")
_NAME = re.compile(r"[&$@]?(?:[\w$]+(?:\.|::|->))*([\w$]+)")
_STATEMENT = re.compile(
    r"""(?:\s|\(|\\n|--.*\n|/\*.*?\*/)*+(?:
        SELECT\s(?s:.*?)\bFROM\b | SELECT\s+(?:[\d*@$?:'{%]|\w[\w.]*\s*\() | (?-i:SELECT\s)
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
_STRING_OPENING = re.compile(r"""[\w.:!&$@~#(\s]{0,40}?(?:["'`]+\(?|<<[<~-]?["']?\w+["']?\n|\[=*\[)""")


def find_sites(captures: Captures, extents: list[Extent]) -> list[Site]:
    finder = _SiteFinder(captures, extents)
    sites = [*finder.env_reads(), *finder.statements(), *finder.routes(), *finder.supertypes()]
    return sorted(set(sites), key=lambda site: (site.line, site))


class _SiteFinder:
    def __init__(self, captures: Captures, extents: list[Extent]) -> None:
        self._captures = captures
        self._extents = extents
        self._strings: dict[str, list[tuple[int, str]]] = {}
        for _, match in captures.matches["local"]:
            if "value" in match:
                assignment = (match["local"][0].start_byte, captures.value(match, "value"))
                self._strings.setdefault(captures.value(match, "local").lstrip("$@"), []).append(assignment)

    def env_reads(self) -> Iterator[Site]:
        for _, match in self._captures.matches["env"]:
            yield self._site("env", match, "env", self._resolved(match, "env"))

    def statements(self) -> Iterator[Site]:
        by_line = {}
        for capture in ("sql.any", "sql"):
            for _, match in self._captures.in_reverse_priority(capture):
                text = self._resolved(match, capture)[:MAX_VALUE_LENGTH]
                if not _STATEMENT.match(text) and (opening := _STRING_OPENING.match(text)):
                    text = text[opening.end() :]
                if capture == "sql.any" or _STATEMENT.match(text):
                    site = self._site("sql", match, capture, " ".join(text.split()))
                    by_line[site.line] = site
        yield from by_line.values()

    def routes(self) -> Iterator[Site]:
        captures = self._captures
        groups = sorted((match for _, match in captures.matches["route.group"]), key=_group_start)
        by_place = {}
        for number, match in captures.in_reverse_priority("route"):
            node, path = match["route"][0], self._resolved(match, "path")
            stated = " ".join(map(captures.text, match.get("method", ()))) or captures.settings[number].get("method")
            verbs = _VERB.findall((stated or "").upper())
            if _VERB.fullmatch(path.partition(" ")[0]) and " " in path:
                verb, path = path.split(None, 1)
                verbs = [verb]
            prefixes = [self._resolved(group, "path") for group in groups if self._is_in_group(match, group)]
            whole_path = "/" + "/".join(part.strip("/") for part in prefixes if part.strip("/"))
            if path.strip("/"):
                whole_path = f"{whole_path.rstrip('/')}/{path.lstrip('/')}"
            value = f"{','.join(dict.fromkeys(verbs)) or 'ANY'} {whole_path}"
            site = self._site("route", match, "route", value, self._handler(match, node))
            by_place[site.line, node.start_byte] = site
        yield from by_place.values()

    def supertypes(self) -> Iterator[Site]:
        captures = self._captures
        for _, match in captures.matches["supertype"]:
            for node in match["supertype"]:
                around = self._innermost(node)
                named = match["name"][0] if "name" in match else around.name_node if around else node
                subtype = re.sub(r"[<\[(].*", "", captures.text(named), flags=re.DOTALL) if named != node else ""
                line = captures.line(named.start_byte)
                name = re.split(r"\.|::|\\", re.sub(r"[<\[(].*", "", captures.text(node), flags=re.DOTALL))[-1]
                yield Site("supertype", line, max(line, captures.line(node.start_byte)), name.strip("\"' "), subtype)

    def _site(self, kind: str, match: Match, capture: str, value: str, subject: str = "") -> Site:
        node = match[capture][0]
        line = self._captures.line((match.get("site") or [node])[0].start_byte)
        end = line if kind == "route" else self._captures.last_line(node.start_byte, node.end_byte)
        return Site(kind, line, max(line, end), value[:MAX_VALUE_LENGTH], subject)

    def _resolved(self, match: Match, capture: str) -> str:
        """The captured string, or for a variable the string last assigned to it."""
        if not (nodes := match.get(capture)):
            return ""
        named = _NAME.fullmatch(self._captures.text(nodes[0]))
        if not named or not (assignments := self._strings.get(named[1].lstrip("$"))):
            return self._captures.value(match, capture)
        earlier = [assignment for assignment in assignments if assignment[0] < nodes[0].start_byte]
        return max(earlier or assignments)[1]

    def _is_in_group(self, route: Match, group: Match) -> bool:
        if "name" in group:
            return self._captures.value(group, "name") == self._captures.value(route, "name")
        outer, inner = group["route.group"][0], route["route"][0]
        return outer.start_byte <= inner.start_byte < outer.end_byte and group.get("path") != route.get("path")

    def _handler(self, match: Match, node: Node) -> str:
        if "handler" in match:
            handler = self._captures.value(match, "handler")
            return handler if len(handler) <= 80 and not re.search(r"[\n{]|=>", handler) else "(inline)"
        decorated = (each for each in self._extents if each.name_node.start_byte >= node.end_byte)
        first = min(decorated, key=lambda extent: extent.name_node.start_byte, default=None)
        is_decorator = any(
            each.start_byte <= node.start_byte < each.end_byte for each in self._captures.nodes("decorator")
        )
        return first.name if first and is_decorator else ""

    def _innermost(self, node: Node) -> Extent | None:
        around = (each for each in reversed(self._extents) if each.start <= node.start_byte < each.end)
        return next((each for each in around if each.kind not in CALLABLE_KINDS | VALUE_KINDS), None)


def _group_start(group: Match) -> int:
    return group["route.group"][0].start_byte
