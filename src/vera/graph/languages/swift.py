"""Swift: labels are part of a function's name."""

from vera.graph.languages.dialect import Dialect


class Swift(Dialect):
    has_overloads = True
    needs_labels = True
    returns_last = True
