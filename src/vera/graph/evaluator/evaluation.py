"""What the parts of the evaluator, and the modules of the languages, may ask of the whole."""

from typing import Protocol

from vera.graph.evaluator.hierarchy import Hierarchy
from vera.graph.evaluator.resolution import Place, Resolution
from vera.graph.evaluator.scopes import Scopes
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.records import FileEntry
from vera.syntax.expressions import Expression


class Evaluation(Protocol):
    table: SymbolTable
    scopes: Scopes
    types: Hierarchy

    def meaning(self, name: Expression, word: str = "") -> Resolution:
        """The definition or the variable that a name refers to. `word` is its name there, if that differs."""

    def label(self, key: Expression, word: str) -> Resolution:
        """The member that a key, a keyword argument or a string names."""

    def member(self, receiver: Resolution, name: str, user: FileEntry) -> Resolution:
        """Also one that the name is an accessor of."""

    def value(self, expression: Expression | None) -> Resolution:
        """Its type, or the module that it is."""

    def of(self, resolved: Resolution) -> Resolution:
        """The type that a variable or a field has, or that a function returns."""

    def result(self, function: Place) -> Resolution:
        """The type of what a function returns, whatever decorates it."""

    def stated(self, annotation: Expression | None) -> Resolution:
        """The types that an annotation names."""

    def expected(self, expression: Expression) -> Resolution:
        """The type that its place demands of a literal, or gives to a pattern."""
