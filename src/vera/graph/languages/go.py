"""Go: embedded types, interfaces that are met by signatures, type switches and `range`."""

from vera.graph.evaluator.evaluation import Dialect, Evaluation
from vera.graph.evaluator.resolution import INHERITED, UNKNOWN, Place, Resolution, element_of, values_of
from vera.graph.evaluator.signatures import function_of, parameters_of
from vera.graph.evaluator.variables import Source, source_of
from vera.syntax.expressions import Expression

_SYNONYMS = {"interface{}": "any", "uint8": "byte", "int32": "rune"}
_ANY_TYPE = "?"


class Go(Dialect):
    has_implicit_interfaces = True

    def member(self, evaluator: Evaluation, owner: Place, name: str, is_found: bool) -> Resolution | None:
        """An embedded type is a field of its name too."""
        lineage = () if is_found else evaluator.types.ancestors(owner).types
        sites = (pair for each in lineage for pair in evaluator.types.stated_supertypes(each) if pair[1].value == name)
        sites = (pair for pair in sites if not evaluator.types.is_only_asserted(*pair))
        return next((found for pair in sites if (found := evaluator.types.supertype(*pair)).places), None)

    def value(self, evaluator: Evaluation, expression: Expression) -> Resolution | None:
        if expression.kind == "call" and expression.path in ("new", "make") and expression.arguments:
            return evaluator.stated(expression.arguments[0])
        if expression.kind == "call" and expression.path == "append" and expression.arguments:
            return evaluator.value(expression.arguments[0])
        variable = evaluator.meaning(expression).variable if expression.kind == "name" else None
        switch = variable and (source := source_of(variable.declared)) and source.holder
        if not switch or not switch.part("condition"):
            return None
        case = next((each for each in expression.ancestors() if each.parent is switch), None)
        return evaluator.stated(types[0]) if len(types := case.each("type") if case else []) == 1 else UNKNOWN

    def stated(self, evaluator: Evaluation, annotation: Expression) -> Resolution | None:
        """Only an interface may stand for the project's type, and nothing points to one."""
        is_pointer = annotation.kind == "operation" and annotation.words == ["*"]
        target = evaluator.stated(annotation.parts[0]) if is_pointer and annotation.parts else UNKNOWN
        return INHERITED if target.foreign else None

    def given(self, evaluator: Evaluation, source: Source) -> Resolution | None:
        if source.holder.kind != "loop":
            return None
        ranged = values_of(evaluator.value(source.value))
        return element_of(ranged) if source.position == 1 and ranged.is_collection else UNKNOWN

    def may_override(self, evaluator: Evaluation, first: Place, second: Place) -> bool:
        if not first.symbol.name[0].isupper() and first.file.folder != second.file.folder:
            return False
        ours, theirs = (_signature(evaluator, function_of(evaluator.table, each)) for each in (first, second))
        return len(ours) == len(theirs) and all(a == b or _ANY_TYPE in a + b for a, b in zip(ours, theirs, strict=True))


def _signature(evaluator: Evaluation, function: Expression | None) -> list[str]:
    """The types of its parameters, an arrow, and those of its results."""
    parameters = ["..." * each.is_variadic + _spelling(evaluator, each.type) for each in parameters_of(function)]
    stated = function.each("type") if function else []
    results = [result for result in stated for _ in result.each("target") or [result]]
    types = (each.part("type") if each.kind == "bind" else each for each in results)
    return [*parameters, "->", *(_spelling(evaluator, each) for each in types)]


def _spelling(evaluator: Evaluation, stated: Expression | None) -> str:
    """One that is the same in every package."""
    if stated is None or stated.kind == "function":
        return f"func({' '.join(_signature(evaluator, stated))})"
    if stated.kind not in ("name", "member"):
        inner = ",".join(_spelling(evaluator, each) for each in stated.parts)
        return f"{stated.kind}({inner})" if inner else _SYNONYMS.get(text := "".join(stated.text.split()), text)
    found = evaluator.stated(stated)
    if found.places and found.is_certain:
        definition = evaluator.table.code(found.places[0].file).definition(found.places[0].symbol)
        return _ANY_TYPE if definition and "=" in definition.words else f"{found.places[0].file.folder}.{stated.name}"
    return _ANY_TYPE if stated.name[0].isupper() and not found.foreign else _SYNONYMS.get(stated.name, stated.name)
