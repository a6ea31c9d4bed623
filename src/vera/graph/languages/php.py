"""PHP: namespaces, variables with a sigil, and the names that a class gives its traits' methods."""

from vera.graph.evaluator.evaluation import Dialect, Evaluation
from vera.graph.evaluator.modules import Module, Modules
from vera.graph.evaluator.resolution import FOREIGN_NAME, NOTHING, Place, Resolution, certainly
from vera.graph.evaluator.variables import variable_at
from vera.syntax.expressions import Expression
from vera.syntax.languages import Language

SEPARATOR = "\\"


class Namespaces(Modules):
    def _by_parts(self, folder: str, written: str, module: str, parts: list[str], language: Language) -> Module:
        if files := self.declared.files(tuple(parts)):
            return Module(files)
        if self.declared.is_foreign(tuple(parts)):
            return Module(is_foreign=True)
        return self._by_ending(folder, module, parts, language)


class Php(Dialect):
    modules = Namespaces

    def meaning(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution | None:
        if name.text.startswith("$") and not name.is_member_name:
            if variable := variable_at(evaluator.table.code(name.file), name, name.text):
                return Resolution(is_certain=True, variable=variable)
            return None if name.language.component_folders and word == name.text else NOTHING
        return self.qualified(evaluator, name.whole)

    def at_top(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution:
        return self.qualified(evaluator, name) or super().at_top(evaluator, name, word)

    def qualified(self, evaluator: Evaluation, path: Expression) -> Resolution | None:
        """It starts at the root, at a name that the file imports, or in the file's own namespace."""
        is_rooted = path.origin.source.endswith(SEPARATOR.encode(), 0, path.start)
        if not (is_rooted or SEPARATOR in path.text) or not all(map(str.isidentifier, path.text.split(SEPARATOR))):
            return None
        *steps, name = path.text.split(SEPARATOR)
        file, declared = path.file, evaluator.scopes.modules(path.file).declared.of_file
        if not is_rooted and (entries := evaluator.scopes.bindings(file).get(steps[0])):
            steps[:1] = entries[0].module, entries[0].name
        elif not is_rooted:
            steps[: steps[0] == "namespace"] = declared.get(file.path, ())
        if namespace := SEPARATOR.join(filter(None, steps)):
            return evaluator.scopes.by_path(file, namespace, name)
        places = [each for each in evaluator.table.free(name, file) if each.file.path not in declared]
        return certainly(places) if places else FOREIGN_NAME

    def value(self, evaluator: Evaluation, expression: Expression) -> Resolution | None:
        return (
            evaluator.value(expression.receiver) if expression.kind == "member" and expression.name == "class" else None
        )

    def member(self, evaluator: Evaluation, owner: Place, name: str, is_found: bool) -> Resolution | None:
        """By `as` or `insteadof`."""
        for entry in evaluator.scopes.bindings(owner.file).get(name, ()):
            code = evaluator.table.code(owner.file)
            if not entry.module and owner.symbol.start <= code.line(entry.offset) <= owner.symbol.end:
                trait = code.at(entry.offset).receiver
                return evaluator.types.member(
                    evaluator.stated(trait) if trait else evaluator.types.inherited_by(owner), entry.name, owner.file
                )
        return None
