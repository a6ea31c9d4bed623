"""Swift: labels are part of a function's name."""

from vera.graph.evaluator.evaluation import Dialect


class Swift(Dialect):
    has_overloads = True
    needs_labels = True
    returns_last = True
