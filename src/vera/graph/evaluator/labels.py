"""Words that name a member of the type that their place expects: keyword arguments, keys, props and unpacked names."""

from collections.abc import Iterator

from vera.graph.code import Code
from vera.graph.evaluator.conventions import mapper
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.expected import built_by, props_of_tag
from vera.graph.evaluator.libraries import call_around, queried
from vera.graph.evaluator.resolution import NOTHING, Place, Resolution, element_of
from vera.syntax.expressions import Expression

# What joins the steps of a path through relations, as in Django's `author__name__startswith`.
STEP = "__"
_REFLECTING = ("getattr", "setattr", "hasattr", "delattr")


def labels_in(evaluator: Evaluation, code: Code, word: str) -> Iterator[tuple[int, Expression]]:
    """The keys, strings and shorthands that spell a word, alone or as a step."""
    for offset in code.occurrences(spelt := word.encode()):
        if not _may_be_a_label(code, offset, offset + len(spelt)):
            continue
        found = code.at(offset)
        found = found.parent if found.kind == "text" and found.parent else found
        if found.kind == "string":
            is_label = found.role in ("key", "item", "argument") or bool(found.parent and found.parent.kind == "choice")
        else:
            is_label = found.kind in ("name", "symbol") and (
                (found.role == "key" and code.is_inert(offset)) or is_shorthand(found)
            )
        may_name = is_label or (found.role == "name" and found.parent and found.parent.role == "item")
        if may_name and word in found.content.lstrip("-").split(STEP) and not _declares(evaluator, code, offset, word):
            yield offset, found


def _may_be_a_label(code: Code, start: int, end: int) -> bool:
    """A file is not parsed for a part of a longer word, a word of a sentence, or plain code without shorthands."""
    before, after = code.source[max(0, start - 1) : start], code.source[end : end + 1]
    if before.isalnum() or after.isalnum():
        return False
    if code.is_inert(start):
        return not (before.isspace() and code.is_inert(start - 1))
    return code.language.object_literals or code.language.typed_literals


def is_shorthand(name: Expression) -> bool:
    """Whether a name is its own key, as in `{ a, b = 1 }`."""
    item = name.parent if name.role == "target" and name.parent else name
    outer = item.parent.kind if item.parent and name.kind == "name" else ""
    if outer == "object":
        return name.language.object_literals and item.role == "item"
    return outer == "new" and item.role == "argument" and name.language.typed_literals and name.language.separate_fields


def label(evaluator: Evaluation, key: Expression, word: str) -> Resolution:
    is_quoted = key.kind == "string"
    if is_quoted and key.role != "key" and (own := _by_its_call(evaluator, key, word)) is not None:
        return own
    owner = _owner(evaluator, key, word)
    steps = key.content.lstrip("-").split(STEP)
    for step in steps[: steps.index(word)] if owner.places and word in steps else ():
        owner = element_of(evaluator.of(evaluator.member(owner, step, key.file)))
    if owner == NOTHING or owner.foreign:
        return NOTHING
    resolved = evaluator.member(owner, word, key.file)
    if not resolved.places and owner.is_certain and not key.language.object_literals:
        return NOTHING
    return resolved._replace(is_certain=resolved.is_certain and not is_quoted, receivers=owner.places)


def _by_its_call(evaluator: Evaluation, string: Expression, word: str) -> Resolution | None:
    """`row["id"]`, `getattr(row, "id")`, `row.get("id")` and `Pick<Row, "id">`."""
    argument = string
    while argument.parent and argument.parent.kind == "choice":
        argument = argument.parent
    outer = argument.parent if argument.role == "argument" else None
    if outer and outer.kind == "index" and (receiver := outer.part("receiver")):
        if receiver.name in ("Pick", "Omit"):
            return evaluator.member(evaluator.stated(outer.arguments[0]), word, string.file)
        resolved = evaluator.member(evaluator.value(receiver), word, string.file)
        return resolved if resolved.is_certain else NOTHING
    if outer and outer.name in _REFLECTING:
        resolved = evaluator.member(evaluator.value(outer.arguments[0]), word, string.file)
        return NOTHING if resolved.foreign == "name" else resolved
    if outer and outer.name == "get" and outer.receiver and outer.arguments[0] is argument:
        resolved = evaluator.member(evaluator.value(outer.receiver), word, string.file)
        return resolved._replace(is_certain=False) if resolved.is_certain and resolved.places else NOTHING
    return NOTHING if string.language.object_literals else None


def _owner(evaluator: Evaluation, key: Expression, word: str) -> Resolution:
    """The type whose member a label names."""
    holder = key.parent
    while holder and holder.kind in ("pair", "bind", "function"):
        holder = holder.parent
    if holder is None:
        return NOTHING
    if key.kind == "string" and not key.language.object_literals:
        typed = evaluator.expected(holder) if key.role == "key" and holder.kind == "object" else NOTHING
        return typed if typed.is_certain and typed.places else _queried_around(evaluator, key)
    if holder.kind == "tag":
        return props_of_tag(evaluator, holder)
    if holder.kind in ("call", "new"):
        return built_by(evaluator, holder, word)
    is_typed = key.language.object_literals or key.language.typed_literals
    return element_of(evaluator.expected(holder)) if is_typed else _queried_around(evaluator, key)


def _queried_around(evaluator: Evaluation, key: Expression) -> Resolution:
    """The model of the nearest call, if that is a query, or else the one that a class is about."""
    code, members = evaluator.table.code(key.file), mapper(key.language.family)
    if (call := call_around(key)) and (model := queried(evaluator, call)):
        return model
    own = evaluator.types.enclosing_type(code, key.start)
    if not own.places or key.enclosing("function") or not (members.lists_own_fields or members.model_field):
        return NOTHING
    if members.lists_own_fields:
        return own
    found = evaluator.member(own, members.model_field, key.file)
    return evaluator.of(found) if found.places else _described_by(evaluator, code, own.places[0])


def _described_by(evaluator: Evaluation, code: Code, place: Place) -> Resolution:
    """The class that another is nested in, as a model's `Meta` is, or is registered for."""
    for decorator in code.decorators(place.symbol):
        if decorator.name == "register" and decorator.positional:
            return evaluator.value(decorator.positional[0])
    return evaluator.types.owner(place) if place.symbol.owner else NOTHING


def _declares(evaluator: Evaluation, code: Code, offset: int, word: str) -> bool:
    """A function in an object literal is a definition and a label."""
    symbols = [each.symbol for each in evaluator.table.on_line(word, code.file, code.line(offset))]
    return any(
        each.role not in ("override", "callback") and offset - 1 <= code.name_offset(each) <= offset for each in symbols
    )
