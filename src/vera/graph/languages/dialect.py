"""The rules that a language may override. A method that gives None leaves the question to the evaluator."""

from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.modules import Modules
from vera.graph.evaluator.resolution import UNKNOWN, Place, Resolution
from vera.graph.evaluator.variables import Source
from vera.syntax.expressions import Expression


class Dialect:
    modules: type[Modules] = Modules
    has_overloads = False
    needs_labels = False  # a call must spell its parameters' labels
    converts_implicitly = False  # a constructor may turn an argument into another type
    conversion = b""  # what that type's file must spell for it
    keeps_methods_apart = False  # a variable hides no method
    bare_calls = False  # a name alone may be a call
    returns_last = False  # a function gives the value of its last expression
    has_opaque_generics = False  # a library's generic type never hands on the members of what it holds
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
