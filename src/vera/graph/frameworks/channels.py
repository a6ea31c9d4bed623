"""The rows of `hops.toml`, whose comments explain the fields, and the ends that they describe."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vera.graph.frameworks.handlers import folded
from vera.records import FileEntry


class Channel(NamedTuple):
    name: str
    via: str
    folds: bool = False
    common: tuple[str, ...] = ()


class Row(NamedTuple):
    channel: Channel
    key: Sequence[str | int]
    calls: Sequence[str] = ()
    entries: Sequence[str] = ()
    under: Sequence[str] = ()
    methods: Sequence[str] = ()
    on: str = ""


class Key(NamedTuple):
    """Two ends are joined if they have one channel and one `identity`."""

    channel: Channel
    text: str
    home: str = ""  # the file of the definition that the text names, if it is no string

    @property
    def identity(self) -> tuple[Channel, str, str]:
        return self.channel, folded(self.text) if self.channel.folds else self.text, self.home

    @property
    def is_telling(self) -> bool:
        return self.text not in self.channel.common

    @property
    def title(self) -> str:
        return f"{self.channel.via} {self.text}"


class Sender(NamedTuple):
    key: Key
    file: FileEntry
    offset: int


@cache
def rows(side: str, field: str) -> dict[str, list[Row]]:
    """Those that "send" or "receive", by each name in a field."""
    found: dict[str, list[Row]] = {}
    for channel, row in _table().values():
        for end in row.get(side, ()):
            for name in end.get(field, ()):
                found.setdefault(name, []).append(Row(channel, **end))
    return found


@cache
def receiving(channel: Channel) -> list[Row]:
    return [Row(own, **end) for own, row in _table().values() if own == channel for end in row.get("receive", ())]


def channel_named(name: str) -> Channel:
    return _table()[name][0]


@cache
def _table() -> dict[str, tuple[Channel, dict[str, Any]]]:
    listed = tomllib.loads(Path(__file__).with_name("hops.toml").read_text(encoding="utf-8"))["channels"]
    named = {row.get("name", str(number)): row for number, row in enumerate(listed)}
    return {
        name: (Channel(name, row["via"], row.get("folds", False), tuple(row.get("common", ()))), row)
        for name, row in named.items()
    }
