"""The calls of a helper, which give its parameters their values."""

from collections.abc import Iterator

from vera.graph.edges import Edge
from vera.graph.evaluator.constants import Constants, bindings_of
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.occurrences import Occurrences
from vera.lookup.names import spelling
from vera.syntax.expressions import Expression
from vera.terms import split_identifier

MAX_WRAPPER_DEPTH = 4
MANY_NAMESAKES = 5
MANY_FILES, MAX_FILES = 8, 20


class Callers:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._uses: dict[Place, list[Expression]] = {}

    def uses_of(self, place: Place) -> list[Expression]:
        """The certain ones, and all where nothing else has the name."""
        if place not in self._uses:
            table, name = self._evaluator.table, spelling(*place)
            namesakes, owner = len(table.named(name, place.file)), split_identifier(place.symbol.owner)[-1:]
            is_distinct = namesakes == 1 and len(name) > len("get")
            # Of the many files that call some `get`, only those that speak of its type can certainly mean this one.
            near = set(table.mentioning(owner[0])) if owner and namesakes > MANY_NAMESAKES else None
            edges = Occurrences(self._evaluator, name, [place]).everywhere(near)
            kept = (each for each in edges if each.kind != "import" and (each.is_certain or is_distinct))
            self._uses[place] = [table.code(each.file).name_at(each.offset, name) for each in kept]
        return self._uses[place]

    def near(self, place: Place) -> list[Edge]:
        """The uses in a bounded number of source files. Of the many that spell some `run`, those that name its type."""

        def find() -> list[Edge]:
            table, types = self._evaluator.table, self._evaluator.types
            search = Occurrences(self._evaluator, spelling(*place), [place])
            files = [each for each in search.files() if each.scope == place.file.scope and not each.is_bundle]
            if len(files) > MANY_FILES and place.symbol.owner:
                lineage = (each for owner in types.owner(place).places for each in types.ancestors(owner).types)
                naming = {file for each in lineage for file in table.using(each.symbol.name)}
                is_distinct = len(table.named(place.symbol.name, place.file)) == 1 and place.symbol.kind != "field"
                files = [each for each in files if is_distinct or each in naming or each == place.file]
            found = search.everywhere(set(sorted(files, key=lambda file: file != place.file)[:MAX_FILES]))
            return [each for each in table.deadline.gather(found) if each.kind != "import"]

        return self._evaluator.table.remembered((Callers, place), find)

    def sure_uses_near(self, place: Place) -> list[Expression]:
        edges = (each for each in self.near(place) if each.is_certain or each.kind == "call" or each.file == place.file)
        return [self._evaluator.table.code(each.file).at(each.offset) for each in edges]

    def calls_of(self, function: Place) -> list[Expression]:
        return [each.call for each in self.uses_of(function) if each.call]

    def giving(
        self, constants: Constants, expression: Expression, depth: int = 0
    ) -> Iterator[tuple[Expression, Constants]]:
        """Where a string is made of a function's parameter: the calls that give it a value, each with what it binds."""
        constants.text(expression)
        for function in constants.open_functions[:1] if depth < MAX_WRAPPER_DEPTH else ():
            for call in self.calls_of(function):
                bound = constants.given(bindings_of(self._evaluator, function, call))
                bound.text(expression)
                if not bound.open_functions:
                    yield call, bound
                elif function not in bound.open_functions:
                    yield from self.giving(bound, expression, depth + 1)
