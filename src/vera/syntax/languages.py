"""The language table, and which row a file belongs to."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from vera.errors import unknown_name

FOLDER = Path(__file__).parent
_NOT_INHERITED = ("extensions", "filenames", "shebangs", "aliases", "claims", "pattern_language")


class Language(NamedTuple):
    """One row of `languages.toml`, whose header explains the fields."""

    name: str
    title: str = "Text"
    category: str = "code"
    bases: Sequence[str] = ()
    grammar: str = ""
    queries: Sequence[str] = ()
    sections: str = ""
    extensions: Sequence[str] = ()
    filenames: Sequence[str] = ()
    folders: Sequence[str] = ()
    shebangs: Sequence[str] = ()
    aliases: Sequence[str] = ()
    claims: Mapping[str, str] = {}
    blank: Sequence[str] = ()
    joined: str = ""
    line_comment: str = ""
    embedded: Sequence[Mapping[str, str]] = ()
    prelude: str = ""
    notebook: bool = False
    fragments: bool = False
    template_tags: bool = False
    component: bool = False
    component_folders: Sequence[str] = ()
    family: str = ""
    word_characters: str = ""
    member_operators: Sequence[str] = (".",)
    self_names: Sequence[str] = ()
    super_names: Sequence[str] = ("super",)
    visibility: str = "global"
    strict_imports: bool = False
    index_files: Sequence[str] = ()
    manifests: Sequence[str] = ()
    implicit_self: bool = False
    ignore_case: bool = False
    structural_types: bool = False
    static_modules: bool = False
    separate_fields: bool = False
    typed_literals: bool = False
    object_literals: bool = False
    declarative: bool = False
    pattern_language: str = ""


PLAIN_TEXT = Language("text", category="data")


@cache
def languages() -> dict[str, Language]:
    import tomllib

    rows = tomllib.loads((FOLDER / "languages.toml").read_text(encoding="utf-8"))
    table = {PLAIN_TEXT.name: PLAIN_TEXT}
    for name, row in rows.items():
        inherited = {"family": name} | ({} if "sections" in row else {"grammar": name, "queries": [name]})
        for base in row.get("bases", ()):
            inherited |= {key: value for key, value in rows[base].items() if key not in _NOT_INHERITED}
        rows[name] = inherited | row
        table[name] = Language(name, **rows[name])
    return table


def language_named(name: str) -> Language:
    """The row for a name, alias or extension in any letter case."""
    wanted = name.strip().lower()
    rows = languages().values()
    by_name = {alias: row for row in rows for alias in (row.name, row.title.lower(), *row.aliases)}
    if found := by_name.get(wanted) or _by_extension().get(wanted.removeprefix(".")):
        return found
    raise unknown_name("language", name, by_name)


def detect_language(path: str, source: bytes, user_extensions: Mapping[str, str]) -> Language:
    """By the user's mapping, the file's name, its content where an extension is shared, its extension or shebang."""
    filename = path.rpartition("/")[2].lower()
    extension = filename.rpartition(".")[2] if "." in filename else ""
    for suffix, name in sorted(user_extensions.items(), key=lambda mapping: -len(mapping[0])):
        if filename.endswith("." + suffix.lower().lstrip("*.")):
            return language_named(name)
    rows = languages().values()
    if filename in _by_filename():
        return _by_filename()[filename]
    if double := _by_extension().get(".".join(filename.split(".")[1:][-2:]) if filename.count(".") > 1 else ""):
        return double
    for row in _claimants(extension):
        if _has(source, row.claims[extension]):
            return row
    if extension in _by_extension():
        return _by_extension()[extension]
    for pattern, row in _by_name_pattern().items():
        if fnmatchcase(filename, pattern) and _has(source, row.claims.get("*", "")):
            return row
    for row in _claimants("*"):
        if not set(row.folders).isdisjoint(path.lower().split("/")[:-1]) and _has(source, row.claims["*"]):
            return row
    return next((row for program in _shebang_programs(source) for row in rows if program in row.shebangs), PLAIN_TEXT)


def _has(source: bytes, pattern: str) -> bool:
    return bool(re.search(pattern.encode(), source, re.MULTILINE))


def _shebang_programs(source: bytes) -> list[str]:
    """The words of a shebang line, without their folders and version numbers."""
    if not source.startswith(b"#!"):
        return []
    words = source[2:200].partition(b"\n")[0].decode(errors="replace").lower().split()
    return [re.sub(r"-?\d[\w.]*$", "", word.rpartition("/")[2]) for word in words]


@lru_cache
def _claimants(extension: str) -> list[Language]:
    return [row for row in languages().values() if extension in row.claims]


@cache
def _by_name_pattern() -> dict[str, Language]:
    return {pattern: row for pattern, row in _by_filename().items() if "*" in pattern}


@cache
def _by_extension() -> dict[str, Language]:
    return {extension: row for row in languages().values() for extension in row.extensions}


@cache
def _by_filename() -> dict[str, Language]:
    return {filename: row for row in languages().values() for filename in row.filenames}
