"""What C# and C++ share: a name is looked for in the namespaces around it, and then in those that are opened."""

from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.resolution import Place, Resolution, certainly
from vera.graph.languages.dialect import Dialect
from vera.lookup.names import split_name
from vera.records import FileEntry
from vera.syntax.expressions import Expression

Name = tuple[str, ...]


class Namespaced(Dialect):
    has_overloads = True
    converts_implicitly = True

    def meaning(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution | None:
        is_of_a_value = not name.receiver or evaluator.value(name.receiver).is_instance
        return None if is_of_a_value else self.qualified(evaluator, name.whole)

    def at_top(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution:
        return _found(evaluator, name, _unaliased(evaluator, name.file, word)) or super().at_top(evaluator, name, word)

    def qualified(self, evaluator: Evaluation, path: Expression) -> Resolution | None:
        if any(each.kind not in ("name", "member") for each in path.chain):
            return None
        first, *rest = (each.name for each in path.chain)
        return (
            _found(evaluator, path, (*_unaliased(evaluator, path.file, first), *rest))
            if first != "global"
            else _found(evaluator, path, tuple(rest))
        )


def _unaliased(evaluator: Evaluation, file: FileEntry, word: str) -> Name:
    entries = evaluator.scopes.bindings(file).get(word, ())
    return next((tuple(split_name(f"{each.module}.{each.name}")) for each in entries), (word,))


def _opened(evaluator: Evaluation, file: FileEntry) -> list[Name]:
    """By the file itself, or by C#'s `global using` in any."""
    files = (
        [
            file,
            *(
                each
                for each in evaluator.table.holding(b"global using")
                if b"global using" in evaluator.table.code(each).source
            ),
        ]
        if file.language == "csharp"
        else [file]
    )
    return [tuple(split_name(each.module)) for user in files for each in evaluator.scopes.bindings(user).get("*", ())]


def _found(evaluator: Evaluation, user: Expression, path: Name) -> Resolution | None:
    """None where the namespaces decide nothing: without any."""
    by_name: dict[Name, list[Place]] = {}
    for place in evaluator.table.free(path[-1], user.file):
        by_name.setdefault((*_namespace(evaluator, place), path[-1]), []).append(place)
    if not any(len(each) > 1 for each in by_name):
        return None
    code = evaluator.table.code(user.file)
    symbol = code.symbol_at(user.start)
    own = (*_declared(evaluator, user.file), *(split_name(symbol.qualified_name) if symbol else ()))
    opened = _opened(evaluator, user.file)
    outwards = [own[:count] for count in reversed(range(len(own) + 1))]
    for spaces in (*([each] for each in outwards), [(*outer, *each) for each in opened for outer in outwards]):
        if places := [place for space in dict.fromkeys(spaces) for place in by_name.get((*space, *path), ())]:
            return certainly(
                [each for each in places if each.file == user.file and user.language.static_modules] or places
            )
    return None


def _namespace(evaluator: Evaluation, place: Place) -> Name:
    return *_declared(evaluator, place.file), *(split_name(place.symbol.owner) if place.symbol.owner else ())


def _declared(evaluator: Evaluation, file: FileEntry) -> Name:
    return evaluator.scopes.modules(file).declared.of_file.get(file.path, ())
