"""Values that no longer suit their type: a literal that lacks a new member, and the functions of a function type."""

from collections.abc import Iterable, Iterator

from vera.graph.code import Code
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import function_of, parameters_of
from vera.impact.breaks.fit import Callee, misfit
from vera.impact.breaks.sides import Break, Sides, edge_at, subject_of
from vera.syntax.expressions import Expression

GIVEN = ("argument", "value", "item", "body")  # the roles in which something is passed, assigned or returned
Unsuited = tuple[Expression, str, bool]  # with the problem, and whether that is certain
_WITH_WHOLE_LITERALS = ("typescript", "tsx", "rust")  # which must give every member


def unsuited_values(sides: Sides) -> Iterator[Break]:
    evaluator = sides.after.evaluator
    for file, edit in sides.edits("added", "removed", "renamed", "modified"):
        if not file.entry or file.status == "added":
            continue
        place = Place(file.entry, edit.symbol)
        found: Iterable[Unsuited] = ()
        if edit.kind == "modified" and edit.symbol.kind == "type_alias" and _function_type(evaluator, place):
            old = sides.old_place(file, edit)
            found = _of_a_function_type(evaluator, place, _function_type(sides.before.evaluator, old) if old else None)
        elif file.language == "go" and edit.symbol.kind == "field" and edit.kind in ("added", "removed"):
            found = _literals_without_keys(evaluator, place)
        elif edit.kind in ("added", "renamed") and edit.symbol.owner and file.language in _WITH_WHOLE_LITERALS:
            is_of_a_new_type = any(
                each.symbol.qualified_name == edit.symbol.owner and each.kind == "added"
                for each in file.comparison.edits
            )
            found = found if is_of_a_new_type else _literals_lacking(evaluator, place)
        for value, problem, is_certain in found:
            code = sides.after.table.code(value.file)
            if sides.stood_before(code, *value.span):
                yield Break(edge_at(code, value.start, is_certain), subject_of(file, edit), problem)


def _literals_lacking(evaluator: Evaluator, member: Place) -> Iterator[Unsuited]:
    definition, name = evaluator.table.code(member.file).definition(member.symbol), member.symbol.name
    owners = [
        each
        for each in evaluator.types.owner(member).places
        if each.symbol.kind in ("interface", "type_alias", "struct")
    ]
    is_declared = member.symbol.kind == "field" or (member.symbol.kind == "method" and member.file.language != "rust")
    if not owners or not is_declared or not definition or "?" in definition.words:
        return
    for value in expressions_near(evaluator, owners[0]):
        is_a_literal = value.kind == ("new" if value.language.typed_literals else "object") and value.text.endswith("}")
        if not is_a_literal or value.role == "target" or ".." in value.text or name in value.text:
            continue
        wanted = evaluator.value(value) if value.kind == "new" else evaluator.expected(value)
        is_asserted = value.parent is not None and value.parent.kind == "cast"
        if value.role in GIVEN and wanted.is_certain and wanted.places == (owners[0],) and not is_asserted:
            yield value, f"lacks `{name}`", value.kind == "new" or _is_typed_plainly(value, owners[0])


def _literals_without_keys(evaluator: Evaluator, field: Place) -> Iterator[Unsuited]:
    """Go's must give a value for each field."""
    for owner in evaluator.types.owner(field).places[:1]:
        definition = evaluator.table.code(owner.file).definition(owner.symbol) if owner.symbol.line else None
        declared = body.each("item") if definition and (body := definition.part("value")) else []
        count = sum(len(each.each("target")) or 1 for each in declared)
        for code in map(evaluator.table.code, evaluator.table.using(owner.symbol.name)):
            for value in filter(None, (code.at(at).call for at in code.uses(owner.symbol.name))):
                is_miscounted = value.kind == "new" and len(value.positional) not in (0, count)
                if is_miscounted and evaluator.value(value).places == (owner,):
                    yield value, f"gives {len(value.positional)} values for {count} fields", True


def _is_typed_plainly(literal: Expression, owner: Place) -> bool:
    """Rather than through `Partial<>` or another type that may leave members out."""
    stated = literal.parent.part("type") if literal.parent and literal.parent.kind == "bind" else None
    return stated is not None and stated.text == owner.symbol.name and literal.file.language in _WITH_WHOLE_LITERALS


def _function_type(evaluator: Evaluator, alias: Place) -> Callee | None:
    definition = evaluator.table.code(alias.file).definition(alias.symbol)
    function = definition.part("value") if definition else None
    return Callee(alias, function, frozenset()) if function and function.kind == "function" else None


def _of_a_function_type(evaluator: Evaluator, alias: Place, old: Callee | None) -> Iterator[Unsuited]:
    """Its calls, and the functions that are given as one. TypeScript's may take fewer arguments than they get."""
    new = _function_type(evaluator, alias)
    if not new or not old or (count := len(parameters_of(new.function))) == len(parameters_of(old.function)):
        return
    for value in expressions_near(evaluator, alias):
        is_run = value.kind == "call" and value.head and value.name != alias.symbol.name
        if is_run and alias in evaluator.value(value.callee).places and not misfit(evaluator, old, value):
            named = evaluator.meaning(value.head) if value.head else None
            if (
                named
                and not any(each.symbol.kind == "function" for each in named.places)
                and (problem := misfit(evaluator, new, value))
            ):
                yield value, problem, False
        elif (
            value.role in GIVEN
            and (function := _function_given(evaluator, value))
            and alias in evaluator.expected(value).places
        ):
            own = parameters_of(function)
            if sum(each.is_required for each in own) > count or (len(own) < count and value.language.family == "go"):
                yield value, f"no longer has the parameters of `{alias.symbol.name}`", False


def _function_given(evaluator: Evaluator, value: Expression) -> Expression | None:
    if value.kind not in ("name", "member") or not value.head:
        return value if value.kind == "function" else None
    functions = (each for each in evaluator.meaning(value.head).places if each.symbol.kind in ("function", "method"))
    return next((function_of(evaluator.table, each) for each in functions), None)


def expressions_near(evaluator: Evaluator, place: Place) -> Iterator[Expression]:
    """In the definitions that name a type, and in those that use a function, field or variable that does."""
    table, name = evaluator.table, place.symbol.name
    names, spans = {name}, dict[tuple[Code, tuple[int, int]], None]()
    for code in map(table.code, table.using(name)):
        lines = set(map(code.line, code.uses(name)))
        names |= {each.name for each in code.outline if not lines.isdisjoint(each.signature)}
    for word in sorted(names):
        for code in map(table.code, table.using(word)):
            for offset in (at for at in code.occurrences(word.encode()) if code.is_whole(at, word.encode())):
                symbol, line = code.symbol_at(offset), code.line(offset)
                spans[code, code.span(symbol) if symbol else (code.line_start(line), code.line_start(line + 1))] = None
    for code, span in table.deadline.checked(spans):
        yield from code.within(*span)
