"""Ruby: symbols name methods, and a name alone may call one."""

from vera.graph.evaluator.evaluation import Dialect, Evaluation
from vera.graph.evaluator.resolution import UNKNOWN, Resolution, element_of
from vera.syntax.expressions import Expression


class Ruby(Dialect):
    bare_calls = True
    returns_last = True
    has_open_classes = True

    def meaning(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution | None:
        """In `users.map(&:name)` a symbol names a member of the receiver; in `delegate :name`, of another."""
        if name.kind != "symbol" and not word.startswith("@"):
            return None
        code, call = evaluator.table.code(name.file), name.enclosing("call", "function")
        if call and call.receiver and name.kind == "symbol":
            receiver = element_of(evaluator.value(call.receiver))
            return evaluator.member(receiver, word, name.file)._replace(receivers=receiver.places)
        if name.kind == "symbol" and any(each.offset == name.start for each in code.names.fields if each.name == word):
            return UNKNOWN
        own = evaluator.types.enclosing_type(code, name.start)
        found = evaluator.member(own, word, name.file)
        return found._replace(receivers=own.places) if found.is_certain else evaluator.scopes.at_top(name.file, word)

    def value(self, evaluator: Evaluation, expression: Expression) -> Resolution | None:
        """RSpec's `described_class` is the class that the nearest `describe` names."""
        if expression.kind != "name" or expression.text != "described_class":
            return None
        groups = (each for each in expression.ancestors() if each.kind == "call" and each.name == "describe")
        subjects = (each for group in groups for each in group.arguments[:1] if each.name[:1].isupper())
        return evaluator.value(next(subjects, None))
