"""A project's subclass of a framework's router or route attribute is one too. Its constructors give the options."""

import re

from vera.graph.evaluator.constants import Constants, bindings_of
from vera.graph.evaluator.definitions import assigned, definition, named_at
from vera.graph.evaluator.overloads import fitting
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import CONSTRUCTORS, function_of
from vera.graph.frameworks.declarations import Declaration
from vera.graph.frameworks.rows import rules
from vera.syntax.expressions import CALL_KINDS, Expression
from vera.syntax.marks import Mark


def router_made_by(constants: Constants, call: Expression) -> Declaration | None:
    named = definition(constants.evaluator, call) if call.kind in CALL_KINDS and call.name[:1].isupper() else None
    if not named or not named.place or not _bases(constants, named.place, rules().router_bases):
        return None
    constants, last = _through_constructors(constants, call, named.place)
    mark = Mark("route.router", *call.span, {"options": [each.span for each in call.arguments]}, {"mountable": "true"})
    made = Declaration(constants, call.file, mark)
    made.take_options_of(last)
    return made


def by_its_attribute(declared: Declaration) -> Declaration | None:
    """The route or the group that an attribute of the project's own declares, if it does."""
    evaluator, call = declared.constants.evaluator, declared.part("options")
    if call is None:
        return None
    places = evaluator.table.free(f"{call.name.removesuffix('Attribute')}Attribute", call.file)
    if not places or not (bases := _bases(declared.constants, places[0], rules().attribute_bases)):
        return None
    constants, last = _through_constructors(declared.constants, call, places[0])
    made = Declaration(constants, declared.file, declared.mark._replace(settings={"method": " ".join(bases).upper()}))
    made.given["path"] = last.positional[:1]
    for meaning, name in rules().attribute_members.items():
        for member in evaluator.types.member_of(places[0], name).places:
            made.given[meaning] = list(filter(None, [assigned(evaluator, named_at(evaluator, member))]))
    return made


def _bases(constants: Constants, place: Place, pattern: str) -> list[str]:
    return [each for each in constants.evaluator.types.base_names(place) if re.fullmatch(pattern, each)]


def _through_constructors(constants: Constants, call: Expression, place: Place) -> tuple[Constants, Expression]:
    """The last call by which one constructor hands on to the next, with what the parameters were given on the way."""
    evaluator = constants.evaluator
    for owner in evaluator.types.ancestors(place).types:
        names = (*CONSTRUCTORS, owner.symbol.name)
        own = [each for name in names for each in evaluator.table.owned(name, owner.symbol.name, owner.file)]
        own = [each for each in own if each.file == owner.file]
        for constructor in (fitting(evaluator, own, call) or own)[:1]:
            constants = constants.given(bindings_of(evaluator, constructor, call))
            function = function_of(evaluator.table, constructor)
            calls = (each for each in (function.walk() if function else ()) if each.kind == "call" and each.arguments)
            call = next((each for each in calls if each.path.partition(".")[0] in each.language.super_names), call)
    return constants, call
