"""Python: a test's parameters ask pytest for fixtures."""

import re

from vera.graph.evaluator.evaluation import Dialect, Evaluation
from vera.graph.evaluator.modules import is_within
from vera.graph.evaluator.resolution import FOREIGN_VALUE, Place, Resolution, certainly
from vera.graph.evaluator.variables import Source, source_of
from vera.syntax.expressions import Expression


class Python(Dialect):
    def meaning(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution | None:
        call = name.enclosing("call") if name.file.scope == "tests" else None
        if call and call.name == "usefixtures" and name.enclosing("string"):
            return certainly([fixture]) if (fixture := _fixture(evaluator, name)) else None
        is_parameter = name.file.scope == "tests" and (source := source_of(name)) and source.parameter
        return certainly([fixture]) if is_parameter and (fixture := _fixture(evaluator, name)) else None

    def value(self, evaluator: Evaluation, expression: Expression) -> Resolution | None:
        return FOREIGN_VALUE if expression.kind == "object" and not evaluator.expected(expression).places else None

    def given(self, evaluator: Evaluation, source: Source) -> Resolution | None:
        if source.holder.words == ["as"] and source.value and source.value.kind in ("name", "member"):  # an exception
            return evaluator.value(source.value)._replace(is_instance=True)
        is_asked = source.parameter and not source.annotation and source.target.file.scope == "tests"
        if not is_asked or not (fixture := _fixture(evaluator, source.target)):
            return None
        function = evaluator.table.code(fixture.file).definition(fixture.symbol)
        yielded = [each.part("value") for each in function.walk() if "yield" in each.words] if function else []
        return evaluator.value(yielded[0]) if yielded else evaluator.result(fixture)


def _fixture(evaluator: Evaluation, parameter: Expression) -> Place | None:
    """The nearest: in the class or the file, then in a `conftest.py` above, or else the only one, as a plugin's is."""
    table, file = evaluator.table, parameter.file
    asker = table.code(file).function_at(parameter.start)
    fixtures = [
        each for each in table.named(parameter.text, file) if each.symbol != asker and _is_fixture(evaluator, each)
    ]
    if not fixtures or not asker or not (asker.role == "test" or _is_fixture(evaluator, Place(file, asker))):
        return None
    marks = (each for each in table.code(file).decorators(asker) if each.name == "parametrize")
    given = (names for each in marks for names in each.arguments[:1])
    if any(parameter.text in re.findall(r"\w+", each.text) for each in given):
        return None
    own = [each for each in fixtures if each.file == file and asker.owner.startswith(each.symbol.owner)]
    shared = [
        each for each in fixtures if each.file.path.endswith("conftest.py") and is_within(file.path, each.file.folder)
    ]
    plugins = [each for each in fixtures if not each.file.path.endswith("conftest.py") and not each.symbol.owner]
    imported = [each for each in fixtures if each in evaluator.scopes.at_top(file, parameter.text).places]
    plugins = [each for each in plugins if not each.file.path.rpartition("/")[2].startswith("test_")]
    found = own or imported or shared or plugins[: len(plugins) == 1]
    return max(found, key=lambda each: len(each.file.folder) + len(each.symbol.owner), default=None)


def _is_fixture(evaluator: Evaluation, place: Place) -> bool:
    is_decorated = place.symbol.role == "decorated"
    return is_decorated and any(
        each.name == "fixture" for each in evaluator.table.code(place.file).decorators(place.symbol)
    )
