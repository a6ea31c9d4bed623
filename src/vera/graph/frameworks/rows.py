"""The rows of `frameworks.toml`, whose comments explain the fields."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Action(NamedTuple):
    """One of the routes that a resource stands for."""

    name: str
    method: str
    on: str
    path: str = ""
    label: str = ""


class Framework(NamedTuple):
    name: str = ""
    languages: Sequence[str] = ()
    options: Mapping[str, Sequence[str]] = {}
    handler: str = ""
    handler_type: str = "{}"
    placeholders: Mapping[str, Mapping[str, str]] = {}
    inherits_prefix: bool = False
    derives_names: bool = False
    trims_slash: bool = False
    spellings: Sequence[tuple[str, str]] = ()
    actions: Sequence[Action] = ()
    provided: Mapping[str, Sequence[str]] = {}
    member: str = ""
    nested: str = ""
    key: str = "id"
    key_members: Sequence[str] = ()


class FileRoutes(NamedTuple):
    name: str
    files: str
    exports: str = ""
    scan: str = ""
    calls: str = ""
    is_a_page: bool = False
    colocated: str = ""
    needs: Sequence[str] = ()
    hidden_steps: str = "(?!)"
    skipped: str = "(?!)"
    separator: str = "/"
    method: str = "GET"
    family: str = "javascript"
    handler_type: str = ""
    spellings: Sequence[tuple[str, str]] = ()


class Client(NamedTuple):
    calls: str
    receivers: str = ""
    url: int = 0
    method: int | None = None
    has_base: bool = True
    described_by: str = ""
    verb: str = ""


class Convention(NamedTuple):
    name: str
    files: str = ""
    names: str = ""
    supertypes: str = ""
    exports: str = ""
    keyword: str = ""
    value: str = ""
    imports: str = ""
    comment: str = ""
    is_for_members: bool = True


class Rules(NamedTuple):
    options: Mapping[str, Sequence[str]]
    tried_in_order: Sequence[str]
    dispatch: Sequence[str]
    named_handlers: str
    route_finders: Sequence[str]
    base_options: Sequence[str]
    own_hosts: str
    hosts_of_tests: str
    verb_spellings: Mapping[str, str]
    serves_any_language: Sequence[str]
    not_clients: str
    router_bases: str
    attribute_bases: str
    attribute_members: Mapping[str, str]
    no_route: str
    queue_types: str
    queue_puts: str
    queue_takes: str
    guards: str
    database_calls: str
    runs_sql: str
    only_shows: str
    frameworks: Mapping[str, Framework]
    file_routes: Sequence[FileRoutes]
    clients: Sequence[Client]
    conventions: Sequence[Convention]

    def framework(self, name: str, language: str) -> Framework:
        """The one that a pattern names, or else the language's usual one."""
        usual = (row for row in self.frameworks.values() if language in row.languages)
        return self.frameworks[name] if name else next(usual, self.frameworks["plain"])


@cache
def rules() -> Rules:
    import tomllib

    data = tomllib.loads(Path(__file__).with_name("frameworks.toml").read_text(encoding="utf-8"))
    lists = {"file_routes": FileRoutes, "clients": Client, "conventions": Convention}
    data |= {key: [row_type(**row) for row in data[key]] for key, row_type in lists.items()}
    data["frameworks"] = {name: _framework(name, data) for name in data["frameworks"]}
    return Rules(**data)


def _framework(name: str, data: dict[str, Any]) -> Framework:
    row = dict(data["frameworks"][name])
    row = data["frameworks"].get(row.pop("like", ""), {}) | {"languages": ()} | row
    row["actions"] = [Action(*each) for each in row.get("actions", ())]
    row["options"] = data["options"] | row.get("options", {})
    return Framework(name, **row)
