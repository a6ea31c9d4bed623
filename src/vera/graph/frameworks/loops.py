"""The values that a loop's variables take, where it runs over a list that is written out."""

from vera.graph.evaluator.constants import Bindings, Constants, key_of
from vera.graph.evaluator.conventions import strings
from vera.graph.evaluator.libraries import visited_by
from vera.graph.evaluator.signatures import parameters_of
from vera.graph.evaluator.variables import FRAME_KINDS, Source, source_of, variable_at
from vera.graph.languages import dialect_of
from vera.syntax.expressions import Expression

MAX_TURNS = 500


def turns(constants: Constants, expression: Expression) -> list[Bindings]:
    """The bindings of each turn of the first loop whose variable an expression uses, or of each side of a choice."""
    code = constants.evaluator.table.code(expression.file)
    for name in (expression, *expression.walk(skipping=FRAME_KINDS)) if expression.kind not in FRAME_KINDS else ():
        variable = variable_at(code, name, name.text) if name.kind == "name" and not name.is_member_name else None
        source = variable and source_of(variable.declared)
        if source and key_of(source.target) not in constants.bindings and (found := _of_loop(constants, source)):
            return found
    constants.text(expression)
    sides = [(key_of(choice), each) for choice in constants.open_choices[:1] for each in choice.each("value")]
    return [{key: each} for key, each in sides if all(constants.known_text(other) for _, other in sides)]


def _of_loop(constants: Constants, source: Source) -> list[Bindings]:
    if source.holder.kind == "loop":
        listed, targets = source.value, source.holder.each("target")
    else:
        callback = source.parameter.parent if source.parameter else None
        listed, targets = visited_by(callback), [each.target for each in parameters_of(callback)]
    if listed and listed.kind == "call" and listed.name in strings().lists_pairs:
        listed = next(iter(listed.arguments), listed.receiver)
    items = (listed and constants.items(listed)) or []
    return [
        {key_of(target): value for target, value in _shared(constants, targets, each)} for each in items[:MAX_TURNS]
    ]


def _shared(constants: Constants, targets: list[Expression], item: Expression) -> list[tuple[Expression, Expression]]:
    """Several targets take a key and a value, or the parts of an item, or a position and an item."""
    if len(targets) > 1 and item.kind == "pair":
        return list(zip(targets, item.parts, strict=False))
    if len(targets) > 1 and dialect_of(item.file).bare_calls and (parts := constants.items(item)):
        return list(zip(targets, parts, strict=False))
    is_loop = bool(targets[0].parent and targets[0].parent.kind == "loop")
    return [(targets[-1] if is_loop else targets[0], item)]
