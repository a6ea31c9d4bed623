"""The uses that a change left behind: of a symbol that is gone, or of one with a new signature."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.graph.call_tree import CallTree
from vera.graph.edges import Edge
from vera.graph.links import Link
from vera.impact.imports import Imports
from vera.impact.overlay import earlier_view
from vera.impact.records import Caller, Change, ChangedFile
from vera.lookup.definitions import Definition
from vera.lookup.names import spelling
from vera.lookup.symbols import files_using
from vera.manifests.imports import normalized
from vera.records import FileEntry, Symbol
from vera.store.filters import FileFilter
from vera.store.view import View
from vera.terms import MAX_WORD_LENGTH, words

# An uncertain use of a name that still has more definitions than this is most likely of one of those.
MAX_NAMESAKES = 3
MAX_FILE_VISITS = 5000
NEW_SIGNATURE = "has a new signature"  # the only break that a caller may survive
_EVERY_USE = ReferenceArguments(limit=2**31)


class Break(NamedTuple):
    caller: Caller
    link: Link
    file: ChangedFile
    symbol: Symbol


class Breaks:
    def __init__(self, view: View, change: Change, deadline: Deadline) -> None:
        self.is_partial = False
        self._view = view
        self._change = change
        self._deadline = deadline
        self._tree = CallTree([view], _EVERY_USE, deadline)
        self._evaluator = self._tree.graph(view).evaluator
        self._visits = 0

    def find(self) -> list[Break]:
        first: dict[tuple[str, int, str], Break] = {}
        for each in self._deadline.gather(chain(self._of_removed(), self._of_signatures())):
            first.setdefault((each.caller.file.path, each.caller.line, each.caller.target), each)
        return list(first.values())

    def _of_removed(self) -> Iterator[Break]:
        """Every symbol of a renamed file is gone from its old place."""
        gone = [(file, symbols) for file in self._change.files if (symbols := _left(file)) or _is_away(file)]
        if not gone:
            return
        view = earlier_view(self._view.snapshot, [file for file, _ in gone])
        tree = CallTree([view], _EVERY_USE, self._deadline)
        for file, symbols in gone:
            home = view.snapshot.file_at(file.old_path)
            assert home
            if _is_away(file):
                yield from self._of_module(Imports(tree.graph(view).evaluator), file, home)
            for symbol in symbols:
                name = spelling(home, symbol)
                if not self._may_search(name):
                    continue
                is_distinct = len(self._evaluator.table.named(name, home)) <= MAX_NAMESAKES
                links = tree.callers(symbol.qualified_name, [Definition(view, home, symbol)])
                links = [each._replace(view=self._view) for each in links if each.file.path != home.path]
                links += self._in_rewritten_files(name, [each for each, _ in gone], file, symbol)
                why = "was moved" if symbol in _kept(file) else "was removed"
                for link in links:
                    if (link.edge.is_certain or is_distinct) and not self._still_resolves(link, name, file):
                        yield _break(link, file, symbol, why)

    def _of_module(self, earlier: Imports, file: ChangedFile, home: FileEntry) -> Iterator[Break]:
        """The imports that named a file, and now find none."""
        now, module = Imports(self._evaluator), Symbol(home.path, "module", "", 1, 1, 1, 1, "")
        # The resolver forgives another letter case, and `-` for `_`. Compilers do not.
        parts = zip(*(re.split("[/.]", path) for path in (file.old_path, file.path)), strict=False)
        respelt = {old for old, new in parts if old != new and normalized(old) == normalized(new)}
        for importer in filter(None, (self._view.snapshot.file_at(each.path) for each in earlier.importers(home))):
            code = self._evaluator.table.code(importer)
            for entry in code.names.imports:
                is_stale = not respelt.isdisjoint(re.findall(r"[\w-]+", f"{entry.module} {entry.name}"))
                if home in earlier.files_of(importer, entry) and (is_stale or not now.files_of(importer, entry)):
                    edge = Edge(importer, code.line(entry.offset), entry.offset, "import", True)
                    yield _break(Link(self._view, edge), file, module, "is gone")

    def _in_rewritten_files(
        self, name: str, files: Sequence[ChangedFile], home: ChangedFile, symbol: Symbol
    ) -> list[Link]:
        """The earlier view hides these files' present text, so they are searched by name."""
        using = {file.path for file in files_using(self._view.snapshot, name)}
        if not (paths := frozenset(each.path for each in files if each.path in using)):
            return []
        view = View(None, self._view.snapshot, FileFilter(self._view.filter.include_generated, paths))
        found = []
        for link in CallTree([view], _EVERY_USE, self._deadline).callers(name, []):
            code = self._evaluator.table.code(link.file)
            use = code.name_at(link.edge.offset, name)
            is_bare = not use.is_member_name
            is_own = use.receiver is not None and use.receiver.text in code.language.self_names
            is_member = symbol.kind in ("method", "field")
            is_in_scope = (is_own or (is_bare and code.language.implicit_self)) if is_member else is_bare
            if is_in_scope or not is_bare:
                is_imported = name in self._evaluator.scopes.bindings(link.file)
                is_certain = is_in_scope and (link.file.path == home.path or is_imported)
                found.append(link._replace(edge=link.edge._replace(is_certain=is_certain)))
        return found

    def _still_resolves(self, link: Link, name: str, home: ChangedFile) -> bool:
        """To a definition that was moved, inherited or imported in its stead, or to a variable."""
        code, offset = self._evaluator.table.code(link.file), link.edge.offset
        written = name if code.source.startswith(name.encode(), offset) else _word_at(code.source, offset)
        resolved = self._evaluator.word_at(link.file, offset, written) if written else None
        if resolved is None or not resolved.is_certain:
            return False
        is_imported_instead = link.file.path == home.path and name in self._evaluator.scopes.bindings(link.file)
        return bool(resolved.places or resolved.variable or is_imported_instead)

    def _of_signatures(self) -> Iterator[Break]:
        for file in self._change.files:
            for symbol, kind in file.comparison.edits:
                if kind != "signature" or not file.entry or not self._may_search(spelling(file.entry, symbol)):
                    continue
                is_distinct = len(self._evaluator.table.named(symbol.name, file.entry)) <= MAX_NAMESAKES
                for link in self._tree.callers(symbol.qualified_name, [Definition(self._view, file.entry, symbol)]):
                    if link.edge.kind == "call" and (link.edge.is_certain or is_distinct) and self._is_unedited(link):
                        yield _break(link, file, symbol, NEW_SIGNATURE)

    def _is_unedited(self, link: Link) -> bool:
        """Whether a call, with what precedes it on its line, stood in the file's old text too."""
        path, offset = link.file.path, link.edge.offset
        file = next((each for each in self._change.files if each.path == path), None)
        old_text = file.old_text if file and file.status != "named" else self._change.old_texts.get(path)
        if old_text is None:
            return True
        code = self._evaluator.table.code(link.file)
        start, line_end = code.line_start(link.edge.line), code.line_start(link.edge.line + 1)
        end = call.end if (call := code.at(offset).call) else line_end
        return _unformatted(code.source[start:end]) in _unformatted(old_text)

    def _may_search(self, name: str) -> bool:
        self._visits += len(files_using(self._view.snapshot, name))
        self.is_partial = self._visits > MAX_FILE_VISITS or self._deadline.has_passed()
        return not self.is_partial


def _is_away(file: ChangedFile) -> bool:
    return file.status in ("deleted", "renamed") and file.comparison.before is not None


def _left(file: ChangedFile) -> list[Symbol]:
    """The symbols that are no longer where they were. A type stands for its members."""
    symbols = [edit.symbol for edit in file.comparison.edits if edit.kind == "removed"] + _kept(file)
    owners = {each.qualified_name for each in symbols if each.kind != "module"}
    return [each for each in symbols if each.owner not in owners]


def _kept(file: ChangedFile) -> list[Symbol]:
    """Those that moved with their file."""
    if file.status != "renamed" or not (before := file.comparison.before):
        return []
    removed = {edit.symbol for edit in file.comparison.edits if edit.kind == "removed"}
    return [each for each in before.symbols if each.kind != "block" and each not in removed]


def _break(link: Link, file: ChangedFile, symbol: Symbol, why: str) -> Break:
    name, use = symbol.qualified_name, link.edge
    caller = Caller(link.file, use.line, link.symbol, use.kind, name, name, 1, use.is_certain, link.edge.route, why)
    return Break(caller, link, file, symbol)


def _word_at(source: bytes, offset: int) -> str:
    return next(iter(words(source[offset : offset + MAX_WORD_LENGTH])), b"").decode(errors="replace")


def _unformatted(code: bytes) -> bytes:
    return b"".join(code.split()).replace(b",)", b")").replace(b"'", b'"')
