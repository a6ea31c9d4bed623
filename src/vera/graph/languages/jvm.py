"""Java, Kotlin, Scala and Groovy."""

from vera.graph.evaluator.evaluation import Dialect


class Jvm(Dialect):
    has_overloads = True
    has_opaque_generics = True


class Java(Jvm):
    keeps_methods_apart = True
