"""The code that renders a template or loads a data file, which it names in a string or by convention."""

import re
from collections.abc import Iterator
from posixpath import basename

from vera.graph.edges import Edge
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.modules import closeness
from vera.graph.links import Link
from vera.lookup.definitions import find_definitions
from vera.lookup.mentions import files_mentioning
from vera.manifests.imports import joined
from vera.records import FileEntry
from vera.store.view import View
from vera.syntax.languages import languages
from vera.syntax.spelling import spelled

MAX_NAMING_FILES = 80
_BEFORE_A_TEMPLATE = re.compile(rb"(?i)(?:render|view|template|partial|include|extends|layout)\w*[\s(:=>]*\Z")
_OF_A_URL = re.compile(rb"(?i)url|path|href|route|redirect|action")
_MAX_BYTES_BEFORE = 40


def is_named_in_strings(file: FileEntry) -> bool:
    language = languages()[file.language]
    return language.category == "data" or (language.fragments and not language.component)


def links_to_file(view: View, evaluator: Evaluator, template: FileEntry) -> Iterator[Link]:
    if stem := basename(template.path).partition(".")[0].lstrip("_"):  # a partial is named without its underscore
        yield from _by_string(view, evaluator, template, stem)
        yield from _by_convention(view, evaluator, template, stem)


def _by_string(view: View, evaluator: Evaluator, template: FileEntry, stem: str) -> Iterator[Link]:
    """`shop/bill.html` is certain. `shop/bill` may mean it, and so may `shop.bill` or `bill` in a call that renders."""
    name = re.escape(stem.encode(errors="replace"))
    quoted = re.compile(rb"""["'`]([\w./-]{0,200}?%b(?:\.[\w.]{1,30})?)["'`]""" % name)
    for file in _files_naming(view, template, stem):
        code = evaluator.table.code(file)
        for found in quoted.finditer(code.source):
            start, written = found.start(), found[1].decode().lstrip("./")
            is_whole = "." in written and f"/{written}." in f"/{template.path}."
            is_url = found[1].startswith(b"/") or _OF_A_URL.search(code.lines[code.line(start) - 1])
            is_path = "/" in written and not is_url
            is_rendered = is_path or _BEFORE_A_TEMPLATE.search(code.source, start - _MAX_BYTES_BEFORE, start)
            is_loose = is_rendered and f"/{template.folder}/{stem}".endswith("/" + written.replace(".", "/"))
            if is_loose if not is_whole else _is_the_one_meant(evaluator, file, found[1].decode(), template):
                yield Link(view, Edge(file, code.line(start), start, "use", is_whole))


def _is_the_one_meant(evaluator: Evaluator, user: FileEntry, written: str, template: FileEntry) -> bool:
    """Of the files whose paths end so: the one that it names from its own folder, or else the nearest."""
    if (beside := joined(user.folder, written)) and evaluator.table.file_at(beside):
        return beside == template.path
    ending = "/" + written.lstrip("./")
    rivals = [each for each in evaluator.table.paths() if f"/{each}".endswith(ending)]
    return all(closeness(template.path, user.path) >= closeness(each, user.path) for each in rivals)


def _files_naming(view: View, template: FileEntry, stem: str) -> list[FileEntry]:
    """A template with a common name is most often named with its folder."""
    files = [file for file in files_mentioning(view.snapshot, stem) if file != template and file.scope != "docs"]
    if len(files) > MAX_NAMING_FILES:
        near = set(files_mentioning(view.snapshot, basename(template.folder)))
        files = [file for file in files if file in near]
    return files[:MAX_NAMING_FILES]


def _by_convention(view: View, evaluator: Evaluator, template: FileEntry, stem: str) -> Iterator[Link]:
    """`views/users/show` belongs to `UsersController.show`."""
    if "views" in template.folder.lower().split("/"):
        action = f"{spelled(basename(template.folder), '{Name}Controller')}.{stem}"
        for _, file, symbol in find_definitions([view], action, evaluator.table.deadline):
            offset = evaluator.table.code(file).line_start(symbol.line)
            yield Link(view, Edge(file, symbol.line, offset, "use", False))
