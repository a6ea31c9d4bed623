"""What C# and C++ share: a name is looked for in the namespaces around it, and then in those that are opened."""

from vera.graph.evaluator.evaluation import Dialect, Evaluation
from vera.graph.evaluator.resolution import Resolution, certainly
from vera.lookup.names import split_name
from vera.records import FileEntry, Symbol
from vera.syntax.expressions import Expression
from vera.syntax.nesting import grouped

Name = tuple[str, ...]
_GLOBAL_USING = b"global using"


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
        start = () if first == "global" else _unaliased(evaluator, path.file, first)
        return _found(evaluator, path, (*start, *rest)) if start or rest else None


def _unaliased(evaluator: Evaluation, file: FileEntry, word: str) -> Name:
    entries = evaluator.scopes.bindings(file).get(word, ())
    return next((tuple(split_name(f"{each.module}.{each.name}")) for each in entries), (word,))


def _opened(evaluator: Evaluation, file: FileEntry) -> list[Name]:
    """By the file itself, or by C#'s `global using` in any."""
    holding = evaluator.table.holding(_GLOBAL_USING) if file.language == "csharp" else []
    users = [file, *(each for each in holding if _GLOBAL_USING in evaluator.table.code(each).source)]
    return [tuple(split_name(each.module)) for user in users for each in evaluator.scopes.bindings(user).get("*", ())]


def _found(evaluator: Evaluation, user: Expression, path: Name) -> Resolution | None:
    """None where the namespaces decide nothing: without any."""
    by_name = grouped(evaluator.table.free(path[-1], user.file), lambda each: _name_of(each.symbol))
    if not any(len(each) > 1 for each in by_name):
        return None
    symbol = evaluator.table.code(user.file).symbol_at(user.start)
    own = _name_of(symbol) if symbol else evaluator.table.modules(user.file).declared.of_file.get(user.file.path, ())
    outwards = [own[:count] for count in reversed(range(len(own) + 1))]
    opened = [(*outer, *each) for each in _opened(evaluator, user.file) for outer in outwards]
    for spaces in (*([each] for each in outwards), opened):
        if places := [place for space in dict.fromkeys(spaces) for place in by_name.get((*space, *path), ())]:
            here = [each for each in places if each.file == user.file and user.language.static_modules]
            return certainly(here or places)
    return None


def _name_of(symbol: Symbol) -> Name:
    return tuple(split_name(symbol.qualified_name))
