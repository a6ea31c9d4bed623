"""The evaluator's parts as one, for one query. `Evaluation` says what each method answers."""

from collections.abc import Callable
from functools import partial

from vera.deadline import Deadline
from vera.graph.evaluator import annotations, expected, labels, names, values
from vera.graph.evaluator.conventions import origins
from vera.graph.evaluator.evaluation import Dialect
from vera.graph.evaluator.hierarchy import Hierarchy
from vera.graph.evaluator.resolution import UNKNOWN, Place, Resolution
from vera.graph.evaluator.scopes import Scopes
from vera.graph.evaluator.subtypes import Subtypes
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.records import FileEntry
from vera.store.protocols import Snapshot
from vera.syntax.expressions import Expression


class Evaluator:
    def __init__(self, snapshot: Snapshot, deadline: Deadline, dialect_of: Callable[[FileEntry], Dialect]) -> None:
        self.dialect_of = dialect_of
        self.table = SymbolTable(snapshot, deadline, lambda file: dialect_of(file).modules)
        self.scopes = Scopes(self.table)
        self.types = Hierarchy(self.table, self.scopes, partial(annotations.type_named, self))
        self.subtypes = Subtypes(self)

    def meaning(self, name: Expression, word: str = "") -> Resolution:
        self.table.deadline.check()
        word = word or (name.content.lstrip("$") if name.is_member_name else name.content)
        return self.table.memoized(names.meaning, self, name, word) if word else UNKNOWN

    def word_at(self, file: FileEntry, offset: int, word: str) -> Resolution:
        return self.meaning(self.table.code(file).name_at(offset, word), word)

    def label(self, key: Expression, word: str) -> Resolution:
        return self.table.memoized(labels.label, self, key, word)

    def member(self, receiver: Resolution, name: str, user: FileEntry) -> Resolution:
        resolved = self.types.member(receiver, name, user)
        for origin, rule in origins(name, user.language) if receiver.places else ():
            if rule.kinds == "method" or not resolved.places:
                found = self.types.member(receiver, origin, user)
                if places := tuple(each for each in found.places if rule.serves(each.symbol)):
                    resolved = Resolution(resolved.places + places, found.is_certain)
        for place in receiver.places if receiver.is_certain else ():
            if (other := self.table.memoized(self._member_by_another_way, place, name, bool(resolved.places))).places:
                return other
        return resolved

    def value(self, expression: Expression | None) -> Resolution:
        return self.table.memoized(values.value, self, expression) if expression else UNKNOWN

    def of(self, resolved: Resolution) -> Resolution:
        return values.type_of(self, resolved)

    def result(self, function: Place) -> Resolution:
        return self.table.memoized(values.result, self, function)

    def stated(self, annotation: Expression | None) -> Resolution:
        return self.table.memoized(annotations.stated, self, annotation) if annotation else UNKNOWN

    def expected(self, expression: Expression) -> Resolution:
        return self.table.memoized(expected.expected, self, expression)

    def _member_by_another_way(self, place: Place, name: str, is_found: bool) -> Resolution:
        """By its language's own rules, or of the types that an alias stands for."""
        if (own := self.dialect_of(place.file).member(self, place, name, is_found)) is not None:
            return own
        is_alias = place.symbol.kind == "type_alias" and not is_found
        definition = self.table.code(place.file).definition(place.symbol) if is_alias else None
        meant = self.stated(definition.part("value")) if definition else UNKNOWN
        others = tuple(each for each in meant.places if each != place and not (meant.is_collection or meant.is_map))
        return self.member(Resolution(others, is_certain=True), name, place.file) if others else UNKNOWN
