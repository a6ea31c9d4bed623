"""The code before a change and after it."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from vera.arguments import ReferenceArguments
from vera.deadline import Deadline
from vera.graph.call_tree import CallTree
from vera.graph.code import Code
from vera.graph.edges import Edge
from vera.graph.evaluator.resolution import Place
from vera.impact.overlay import Layer, overlaid
from vera.impact.records import Change, ChangedFile, Contract, Edit, Kind, Subject
from vera.impact.versions import Versions
from vera.lookup.definitions import Definition
from vera.lookup.names import last_name
from vera.records import FileEntry
from vera.store.filters import FileFilter
from vera.store.protocols import Snapshot
from vera.store.view import View
from vera.terms import split_identifier

MAX_FILE_VISITS = 10_000
# An uncertain use of a name that has more definitions than this, for each of its words, is most likely of another.
MAX_NAMESAKES = 3
_EVERY_USE = ReferenceArguments(limit=2**31)


class Break(NamedTuple):
    edge: Edge  # in the code as it is now
    subject: Subject
    problem: str
    contract: Contract | None = None

    @classmethod
    def of(cls, contract: Contract, edge: Edge, problem: str) -> "Break":
        return cls(edge, contract.subject, problem, contract)


class Side:
    def __init__(self, snapshot: Snapshot, deadline: Deadline) -> None:
        self.view = View(None, snapshot, FileFilter())
        self._tree = CallTree([self.view], _EVERY_USE, deadline)
        self.graph = self._tree.graph(self.view)
        self.evaluator, self.table = self.graph.evaluator, self.graph.table

    def uses(self, places: list[Place]) -> list[Edge]:
        """Of a definition, or of all its overloads."""
        definitions = [Definition(self.view, *each) for each in places]
        edges = (link.edge for link in self._tree.callers(places[0].symbol.qualified_name, definitions))
        return [each for each in edges if each.via == "call"]


class Sides:
    """New files are on both sides, so that their uses of what is gone resolve as any others do."""

    def __init__(self, snapshot: Snapshot, change: Change, versions: Versions, deadline: Deadline) -> None:
        self.files = [each for each in change.files if each.status != "named" and not each.is_cosmetic]
        self.after = Side(snapshot, deadline)
        self.deadline = deadline
        self.is_partial = False
        self._versions = versions
        self._old_texts = {**change.old_texts, **{each.path: each.old_text for each in self.files}}
        self._by_old_path = {each.old_path: each for each in self.files if each.status != "added"}
        self._new_paths = {each.path for each in self.files if each.status == "renamed"}
        self._visits = 0

    @cached_property
    def before(self) -> Side:
        texts = {each.old_path: each.old_text for each in self.files if each.status != "added" and each.language}
        return Side(overlaid(self.after.view.snapshot, Layer(self._versions.of(texts)), "before"), self.deadline)

    def edits(self, *kinds: Kind) -> Iterator[tuple[ChangedFile, Edit]]:
        return ((file, edit) for file in self.files for edit in file.comparison.edits if edit.kind in kinds)

    def old_place(self, file: ChangedFile, edit: Edit) -> Place | None:
        home = self.before.table.file_at(file.old_path) if edit.before else None
        return Place(home, edit.before) if home and edit.before else None

    def old_uses(self, place: Place) -> list[Edge]:
        """Those of a definition on the earlier side, where they stand now, if their lines were not edited."""
        return [each for old in self.before.uses([place]) for each in self._carried_over(old)]

    def _carried_over(self, old: Edge) -> Iterator[Edge]:
        """To the lines that read as its own did, in a symbol of the same name, or in a new one if that is gone."""
        if (changed := self._by_old_path.get(old.file.path)) is None:
            yield from [old] * (old.file.path not in self._new_paths)
        elif changed.entry:
            earlier, code = self.before.table.code(old.file), self.after.table.code(changed.entry)
            line = earlier.lines[old.line - 1]
            text, holder = line.strip(), _holder(earlier, old.offset)
            column = old.offset - earlier.line_start(old.line) - line.index(text)
            was, now = ({"", *(each.qualified_name for each in side.outline)} for side in (earlier, code))
            for start in (at for at in code.occurrences(text) if code.lines[code.line(at) - 1].strip() == text):
                if (own := _holder(code, start + column)) == holder or (holder not in now and own not in was):
                    yield old._replace(file=code.file, line=code.line(start), offset=start + column)

    def is_plausible(self, edge: Edge, place: Place) -> bool:
        """An uncertain use counts if what leads to it is named like the owner, or if few others have the name.

        Unless the name is telling and no other has it, the use must stand in a file that names its type or its module.
        """
        if edge.is_certain:
            return True
        (file, symbol), code = place, self.after.table.code(edge.file)
        if any(each.generated or each.scope == "runtime" for each in (file, edge.file)):
            return False
        use, owner_words = code.at(edge.offset), _words(last_name(symbol.owner))
        if any(not owner_words.isdisjoint(_words(each.name)) for each in (use.receiver.chain if use.receiver else ())):
            return True
        # A callback's parameter is often typed after the key that it stands under.
        callback = use.enclosing("function") if use.enclosing("object") and not use.is_member_name else None
        key = pair.part("key") if callback and (pair := callback.enclosing("pair")) else None
        if key and set() < _words(key.content) <= owner_words:
            return True
        rivals = {(each.file, each.symbol.owner) for each in self.after.table.named(symbol.name, file)}
        rivals -= {(file, symbol.owner)}
        if any(home == edge.file for home, _ in rivals):
            return False
        home_name = symbol.owner.partition(".")[0] or PurePosixPath(file.path).stem
        is_near = (
            home_name.encode() in code.source
            or code.language.template_tags
            or (edge.file.folder == file.folder and not rivals)
        )
        word_count = len(_words(symbol.name))
        return len(rivals) <= MAX_NAMESAKES * word_count and (is_near or (word_count > 1 and not rivals))

    def stood_before(self, code: Code, start: int, end: int) -> bool:
        """Whether a span, with what precedes it on its line, is in its file's old text too."""
        if (old_text := self._old_texts.get(code.file.path)) is None:
            return True
        return _unformatted(code.source[code.line_start(code.line(start)) : end]) in _unformatted(old_text)

    def is_unedited(self, file: FileEntry, line: int) -> bool:
        code = self.after.table.code(file)
        return self.stood_before(code, code.line_start(line), code.line_start(line + 1))

    def may_search(self, name: str) -> bool:
        self._visits += len(self.after.table.using(name))
        self.is_partial = self._visits > MAX_FILE_VISITS
        return not self.is_partial


def subject_of(file: ChangedFile, edit: Edit) -> Subject:
    return Subject(file.old_path if edit.kind == "removed" else file.path, edit.symbol.qualified_name)


def edge_at(code: Code, offset: int, is_certain: bool, kind: str = "use") -> Edge:
    return Edge(code.file, code.line(offset), offset, kind, is_certain)


def _words(name: str) -> set[str]:
    return {word.lower() for word in split_identifier(name)}


def _holder(code: Code, offset: int) -> str:
    return symbol.qualified_name if (symbol := code.symbol_at(offset)) else ""


def _unformatted(code: bytes) -> bytes:
    return b"".join(code.split()).replace(b",)", b")").replace(b"'", b'"')
