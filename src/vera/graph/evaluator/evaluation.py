"""What the evaluator's parts and the languages' modules ask of each other."""

from collections.abc import Callable
from typing import Protocol

from vera.graph.evaluator.hierarchy import Hierarchy
from vera.graph.evaluator.modules import Modules
from vera.graph.evaluator.resolution import UNKNOWN, Place, Resolution
from vera.graph.evaluator.scopes import Scopes
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.graph.evaluator.variables import Source
from vera.records import FileEntry
from vera.syntax.expressions import Expression


class Evaluation(Protocol):
    table: SymbolTable
    scopes: Scopes
    types: Hierarchy
    dialect_of: Callable[[FileEntry], "Dialect"]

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


class Dialect:
    """The rules that a language may override. A method that gives None leaves the question to the evaluator."""

    modules: type[Modules] = Modules
    has_overloads = False
    needs_labels = False  # a call must spell its parameters' labels
    converts_implicitly = False  # a constructor may turn an argument into another type
    conversion = b""  # what that type's file must spell for it
    keeps_methods_apart = False  # a variable hides no method
    bare_calls = False  # a name alone may be a call
    returns_last = False  # a function gives the value of its last expression
    has_opaque_generics = False  # a library's generic type never hands on the members of what it holds
    has_open_classes = False  # a built-in class may be given methods, or a module that has them
    has_implicit_interfaces = False  # a type has an interface if it has its signatures

    def meaning(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution | None:
        return None

    def at_top(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution:
        """What a bare name means that is no variable and no member."""
        return evaluator.scopes.at_top(name.file, word)

    def qualified(self, evaluator: Evaluation, path: Expression) -> Resolution | None:
        """What a name in a namespace means."""
        return None

    def member(self, evaluator: Evaluation, owner: Place, name: str, is_found: bool) -> Resolution | None:
        """`is_found` says whether the type or a supertype declares it."""
        return None

    def value(self, evaluator: Evaluation, expression: Expression) -> Resolution | None:
        return None

    def stated(self, evaluator: Evaluation, annotation: Expression) -> Resolution | None:
        return None

    def given(self, evaluator: Evaluation, source: Source) -> Resolution | None:
        """The type that a declaration, a loop or a call gives its target."""
        return None

    def props(self, evaluator: Evaluation, component: Place) -> Resolution:
        """The type whose members a tag's attributes set."""
        return UNKNOWN

    def construction(self, name: Expression) -> Expression | None:
        """What holds the arguments, where the name of a type makes a value of it."""
        return name.call

    def may_override(self, evaluator: Evaluation, first: Place, second: Place) -> bool:
        return True
