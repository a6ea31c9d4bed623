"""Where config files and strings hold a name. A program may reach the symbol through these, but nothing proves it."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath

from vera.deadline import Deadline
from vera.graph.code import Code
from vera.lookup.definitions import Definition
from vera.lookup.mentions import MAX_FILES_WITH_MENTIONS, files_mentioning
from vera.lookup.names import last_name
from vera.lookup.order import file_order
from vera.records import TYPE_KINDS, FileEntry, LineHit
from vera.store.view import View
from vera.syntax.languages import languages
from vera.terms import split_identifier, terms

MAX_MENTIONS = 12
MAX_IN_ONE_FILE = 3
MAX_PATH_BYTES = 120
# The name stands alone or ends a path such as `billing.jobs:run`, so it is no word of a sentence.
_QUOTED_BEFORE = re.compile(rb"""["'`](?:[\w./\\@-]*(?:[.:#@\\]|__)|-)?\Z""")
_QUOTED_AFTER = re.compile(rb"""(?:__\w+|\(\))?["'`]""")
_VALUE_BEFORE = re.compile(rb"(?m)(?:(?:^|[:=,\[>-])[ \t]*|\w[.:#@])\Z")
_VALUE_AFTER = re.compile(rb"(?m)[ \t]*(?:$|[:=,\]<(#])")
_QUALIFIER = re.compile(r"([A-Za-z0-9]\w*?)(?:::?|[.#@\\]|__)\Z")
_LOOKS_UP_NAMES = re.compile(
    r"(?i)(?:[gs]etattr|hasattr|attrgetter|send|respond_to|method|invoke|call|patch|spy|stub|mock|reflect|resolve|dlsym"
    r"|handler|action|func|target|task|entry|hook|command)\w*\W"
)
_TRANSLATIONS = re.compile(
    r"(?i)(?:^|/)(?:locales?|i18n|l10n|lang|translations?)/.*\.(?:json|ya?ml|po|xml|properties)$"
)

Line = tuple[str | None, str, int]  # a repository's name, a path and a line number


def mentions_in_strings(
    views: Sequence[View], name: str, definitions: Sequence[Definition], known: Collection[Line], deadline: Deadline
) -> list[LineHit]:
    """The first few that are not `known`. Those that qualify the name come first, as the likelier ones."""
    found: list[LineHit] = []
    for view in views:
        files = (file for file in files_mentioning(view.snapshot, name) if _may_configure(file) and view.admits(file))
        for file in sorted(files, key=lambda file: file_order(view, file))[:MAX_FILES_WITH_MENTIONS]:
            if deadline.stops_work():
                break
            hits = (hit for hit in _in_file(view, file, name) if (view.name, file.path, hit.line) not in known)
            found += islice((hit for hit in hits if may_mean(hit, name, definitions)), MAX_IN_ONE_FILE)
    qualified = re.compile(rf"\w[.:#@]{re.escape(name)}")
    likeliest = sorted(found, key=lambda hit: not qualified.search(hit.content))[:MAX_MENTIONS]
    return [hit for hit in found if hit in likeliest]


def may_mean(hit: LineHit, name: str, definitions: Sequence[Definition]) -> bool:
    """What qualifies the name must fit. An everyday word needs its owner nearby, or something that looks names up."""
    if not definitions:
        return True
    before = hit.content[: hit.column - 1]
    is_everyday = len(split_identifier(name)) < 2
    if qualifier := _QUALIFIER.search(before[-MAX_PATH_BYTES:]):
        homes = {word for each in definitions for word in _words(f"{each.file.path} {each.symbol.owner}")}
        is_variable = qualifier[1].islower() and any(each.symbol.owner for each in definitions)
        return bool(homes.issuperset(_words(qualifier[1])[-1:])) or (is_variable and not is_everyday)
    if not is_everyday or _LOOKS_UP_NAMES.search(before[-MAX_PATH_BYTES:]):
        return True
    nearby = set(_words(f"{hit.file_path.rpartition('/')[2]} {hit.owner} {hit.symbol_name or ''} {hit.content}"))
    return any(
        each.symbol.kind in TYPE_KINDS or each.file.path == hit.file_path or nearby.issuperset(_home_words(each))
        for each in definitions
    )


def _home_words(definition: Definition) -> list[str]:
    """Of its type's name, or else of its file's."""
    return _words(last_name(definition.symbol.owner) or PurePosixPath(definition.file.path).stem)


def _words(text: str) -> list[str]:
    return terms(" ".join(split_identifier(text)))


def _may_configure(file: FileEntry) -> bool:
    return file.scope in ("source", "tests") and not file.generated and not _TRANSLATIONS.search(file.path)


def _in_file(view: View, file: FileEntry, name: str) -> Iterator[LineHit]:
    code, language = Code(view.snapshot, file), languages()[file.language]
    is_config = language.category == "data" and not language.template_tags
    last_line = 0
    for found in re.finditer(re.escape(name.encode(errors="replace")), code.source):
        start, end = found.span()
        before = (max(0, start - MAX_PATH_BYTES), start)
        is_quoted = _QUOTED_AFTER.match(code.source, end) and _QUOTED_BEFORE.search(code.source, *before)
        if is_config:
            is_mention = is_quoted or (
                _VALUE_AFTER.match(code.source, end) and _VALUE_BEFORE.search(code.source, *before)
            )
        else:
            is_mention = is_quoted if code.is_inert(start) and _is_a_string(code, start) else None
        if is_mention and (line := code.line(start)) != last_line:
            last_line, column = line, len(code.source[code.line_start(line) : start].decode(errors="replace")) + 1
            yield LineHit.of(view.name, file, code.lines, line, line, code.symbol_at(start), line=line, column=column)


def _is_a_string(code: Code, offset: int) -> bool:
    """Rather than a comment, a doc string or the path of an import."""
    start = code.names.inert[bisect_right(code.names.inert, offset) - 1]
    is_import = any(code.line(each.offset) == code.line(offset) and each.module for each in code.names.imports)
    return not is_import and not code.source.startswith((b"//", b"/*", b"#", b"--", b'"""'), start)
