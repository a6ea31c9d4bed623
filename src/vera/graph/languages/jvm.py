"""Java, Kotlin, Scala and Groovy."""

from vera.graph.evaluator.evaluation import Dialect, Evaluation
from vera.graph.evaluator.resolution import Resolution, of_library
from vera.syntax.expressions import Expression


class Jvm(Dialect):
    has_overloads = True
    has_opaque_generics = True


class Java(Jvm):
    keeps_methods_apart = True

    def value(self, evaluator: Evaluation, expression: Expression) -> Resolution | None:
        is_a_literal = expression.role == "argument" and expression.origin.source.startswith(b".class", expression.end)
        return of_library("Class") if is_a_literal else None
